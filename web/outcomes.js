// SPDX-License-Identifier: BSD-2-Clause
import { h } from './dom.js';

/** Each has a sign and a word, so that its colour is never needed. */
export const OUTCOMES = {
  killed: { sign: '✓', word: 'killed', tone: 'acted' },
  anticipated: { sign: '✓', word: 'anticipated', tone: 'good' },
  misterminated: { sign: '!', word: 'misterminated', tone: 'warn' },
  pending: { sign: '?', word: 'pending', tone: 'plain' },
  deferred: { sign: '→', word: 'deferred', tone: 'plain' },
  no_victim: { sign: '○', word: 'no victim', tone: 'warn' },
  unforeseen: { sign: '▲', word: 'missed', tone: 'bad' },
  lost_race: { sign: '▲', word: 'lost race', tone: 'bad' },
  unwatched: { sign: '✕', word: 'kernel kill', tone: 'bad' },
  forced: { sign: '✕', word: 'SysRq', tone: 'plain' },
};

/** @type {(tone: string, sign: string, text: string, opacity?: number) => Shape} */
export function badge(tone, sign, text, opacity = 1) {
  const props = { class: `badge ${tone}`, style: { opacity } };
  return h('span', props, h('b', { 'aria-hidden': 'true' }, sign), text);
}

/** @param {Outcome} outcome */
export function outcomeBadge(outcome) {
  const { tone, sign, word } = OUTCOMES[outcome];
  return badge(tone, sign, word);
}

/** The kernel got there first, though an agent was watching. @param {Incident} incident */
export function isMiss({ outcome }) {
  return outcome === 'lost_race' || outcome === 'unforeseen';
}

/** @param {Incident} incident */
export function isPreemption({ outcome }) {
  return ['killed', 'anticipated', 'misterminated', 'pending'].includes(outcome);
}

/** The processes that really died. @param {Incident} incident */
export function deadPids(incident) {
  if (incident.outcome === 'killed') return [incident.pid];
  if (incident.details) return incident.details.kills.map(({ pid }) => pid);
  return incident.killCount && !isPreemption(incident) ? [incident.pid] : [];
}
