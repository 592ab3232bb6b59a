// SPDX-License-Identifier: BSD-2-Clause
const UNKNOWN = '–';
const wholeNumbers = new Intl.NumberFormat('en');
const threeDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** Spells out what could hide or reorder text. @param {string} name */
export function nameText(name) {
  const spell = (/** @type {string} */ character) => {
    const code = character.codePointAt(0) ?? 0;
    return code < 256 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u{${code.toString(16)}}`;
  };
  return name.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, spell) || '(no name)';
}

/** @param {string} path */
export function domainText(path) {
  if (path === '/') return '/ (the machine)';
  return path ? nameText(path) : '(unknown cgroup)';
}

/** @param {{comm: string, pid: number}} job */
export function jobText({ comm, pid }) {
  return `${nameText(comm)} (${pid})`;
}

/** @param {number} count */
export function countText(count) {
  return wholeNumbers.format(count);
}

/** @type {(count: number, noun: string) => string} */
export function counted(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}

/** @param {number | null} value */
export function realText(value) {
  if (value === null) return UNKNOWN;
  return value && Math.abs(value) < 1e-4 ? value.toExponential(1) : threeDigits.format(value);
}

/** @param {number | null} share from 0 to 1 */
export function percentText(share) {
  return share === null ? UNKNOWN : `${(100 * share).toFixed(1).replace(/^100\.0$/, '100')}%`;
}

/** How many KiB the unit for this size holds. @param {number} kib */
export function sizeUnit(kib) {
  return 1024 ** Math.min(3, Math.floor(Math.log2(Math.max(kib, 1)) / 10));
}

/** @param {number} kib */
export function sizeText(kib) {
  const unit = sizeUnit(kib);
  const number = kib / unit >= 100 ? countText(Math.round(kib / unit)) : realText(kib / unit);
  return kib ? `${number}\u00a0${'KMGT'[Math.log2(unit) / 10]}iB` : '0';
}

/** @type {[number, string][]} */
const TIME_UNITS = [
  [86400e3, 'days'],
  [3600e3, 'h'],
  [60e3, 'min'],
  [1e3, 's'],
  [1, 'ms'],
];

/** @param {number | null} ms */
export function durationText(ms) {
  if (ms === null) return UNKNOWN;
  const fits = (/** @type {[number, string]} */ [unit]) => ms >= unit * (unit > 1e3 ? 2 : 1);
  const [unit, name] = TIME_UNITS.find(fits) ?? [1e-3, 'µs'];
  const value = ms / unit;
  return ms ? `${value < 10 ? Number(value.toFixed(1)) : Math.round(value)}\u00a0${name}` : '0';
}

/** In UTC. @type {(ms: number, decimals?: number) => string} */
export function timeText(ms, decimals = 0) {
  if (!Number.isFinite(ms)) return 'undated';
  const end = decimals ? 20 + decimals : 19;
  return new Date(ms).toISOString().slice(0, end).replace('T', ' ');
}
