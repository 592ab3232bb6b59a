// SPDX-License-Identifier: BSD-2-Clause
import { cutTrack, freshness, now } from './clock.js';
import { countUpTo, FLEET_LINK, incidentLink, nodeLink, unpackDomains } from './data.js';
import { button, card, h, note } from './dom.js';
import { incidentList, statisticsTiles } from './figures.js';
import { domainText, durationText, jobText, nameText, sizeText } from './format.js';
import { badge, deadPids, OUTCOMES } from './outcomes.js';
import { choose, chosen } from './state.js';

const FIRST_DOMAINS = 8;
const MOST_MARKS = 3;
const LONGEST_GAP_MS = 1500;
const STALE_MS = 10e3;

/** @type {import('d3-scale').ScaleLinear<string, string>} */
const colourScale = d3.scaleLinear();
const fillColour = colourScale
  .domain([0.5, 0.75, 0.88, 0.98])
  .range(['#7fcf9b', '#e8d86b', '#f5ae5c', '#f58578'])
  .clamp(true);

/** What an incident's own record says of its domain. @type {(incident: Incident) => Sample} */
export function sampleOfIncident({ time, limit, used, details }) {
  const jobs = details?.jobs.length ? details.jobs : (details?.kills ?? []);
  return { time, limit, used: used || limit || d3.sum(jobs, ({ size }) => size), jobs };
}

/** The samples, and between their runs whatever warnings and incidents tell. @param {Domain} domain */
function statesOf({ samples, warnings, incidents }) {
  const lastSample = (/** @type {number} */ time) => samples[countUpTo(samples, time) - 1]?.time;
  const isSampled = (/** @type {Sample} */ { time }) =>
    lastSample(time) > (incidents[countUpTo(incidents, time) - 1]?.time ?? 0);
  const unsampled = incidents.filter(({ time }) => !(time - lastSample(time) < 1000));
  const states = [
    ...samples,
    ...warnings.filter((warning) => !isSampled(warning)),
    ...unsampled.map(sampleOfIncident),
  ];
  return d3.sort(states, ({ time }) => time);
}

/** Warnings and incidents up to the clock. They fade, though the last one stays legible. @param {Domain} domain */
function fadingMarks({ warnings, incidents }) {
  /** @type {<T extends {time: number}>(list: T[]) => T[]} */
  const recent = (list) => {
    const end = countUpTo(list, now());
    return list.slice(Math.max(0, end - MOST_MARKS), end);
  };
  const marks = d3
    .sort([...recent(warnings), ...recent(incidents)], ({ time }) => time)
    .slice(-MOST_MARKS);
  return marks.map((mark, index) => {
    const opacity = Math.max(freshness(mark.time), index === marks.length - 1 ? 0.7 : 0);
    if (!opacity) return null;
    if (!('outcome' in mark)) return badge('warn', '△', 'warned', opacity);
    const { tone, sign, word } = OUTCOMES[mark.outcome];
    const text = mark.pid ? `${word}: ${nameText(mark.comm)}` : word;
    return h('a', { href: incidentLink(mark) }, badge(tone, sign, text, opacity));
  });
}

/** @type {(domain: Domain, state: Sample) => Shape} */
function domainBar({ incidents }, state) {
  const since = incidents.slice(countUpTo(incidents, state.time - 1), countUpTo(incidents, now()));
  const dead = new Set(since.flatMap(deadPids));
  const jobsSize = d3.sum(state.jobs, ({ size }) => size);
  // Jobs can share pages, and so add up to more than the domain holds.
  const shrink = Math.min(1, state.used / jobsSize || 1);
  const whole = Math.max(state.limit, state.used, 1);
  /** @type {(size: number, look: string, name: string, title: string) => Shape} */
  const segment = (size, look, name, title) => {
    const share = (size * shrink) / whole;
    const props = {
      class: look,
      title: `${title}: ${sizeText(size)}`,
      style: { width: `${100 * share}%` },
    };
    return h(
      'li',
      props,
      h('span', { class: share < 0.04 && 'unseen' }, h('b', null, name), ` ${sizeText(size)}`),
    );
  };
  const jobs = d3
    .sort(state.jobs, ({ pid }) => pid)
    .map((job) =>
      dead.has(job.pid)
        ? segment(job.size, 'dead', `✕ ${nameText(job.comm)}`, `${jobText(job)}, killed`)
        : segment(job.size, 'job', nameText(job.comm), jobText(job)),
    );
  const restName = jobs.length ? 'other' : 'in use';
  const rest = state.used > jobsSize && segment(state.used - jobsSize, 'rest', restName, restName);
  return h('ul', { class: 'bar', style: { '--fill': fillColour(state.used / whole) } }, jobs, rest);
}

/** @param {Sample} state */
function fillText({ used, limit }) {
  if (!limit) return 'limit unknown';
  return `${Math.floor((100 * used) / limit)}%, ${sizeText(used)} of ${sizeText(limit)}`;
}

/** @type {(domain: Domain, state: Sample) => Shape} */
function domainRow(domain, state) {
  const ageMs = now() - state.time;
  const age =
    ageMs > STALE_MS &&
    Number.isFinite(ageMs) &&
    h('small', null, `as last seen, ${durationText(ageMs)} before`);
  return h(
    'div',
    { class: 'domain' },
    h(
      'div',
      null,
      h('h3', null, domainText(domain.path)),
      h('span', { class: 'marks' }, fadingMarks(domain)),
      age,
      h('span', { class: 'fill' }, fillText(state)),
    ),
    domainBar(domain, state),
  );
}

/** @param {{domain: Domain, states: Sample[]}[]} histories */
function domainsCard(histories) {
  const known = histories
    .map(({ domain, states }) => ({ domain, state: states[countUpTo(states, now()) - 1] }))
    .filter(({ state }) => state);
  // Of many, those seen last and then the fullest; in a steady order, so that bars do not jump.
  const foremost = d3.sort(
    known,
    ({ state }) => -Math.ceil(state.time / 1000),
    ({ state }) => -state.used / (state.limit || 1),
  );
  const shown = d3.sort(
    chosen.showsEveryDomain ? known : foremost.slice(0, FIRST_DOMAINS),
    ({ domain }) => domain.path,
  );
  const toggle = () => choose({ showsEveryDomain: !chosen.showsEveryDomain });
  return card(
    'Domains',
    known.length > FIRST_DOMAINS &&
      button(chosen.showsEveryDomain ? 'Show fewer' : `Show all ${known.length}`, toggle),
    note(
      shown.length
        ? 'Unreclaimable memory against each limit, by job. The tick is at 80%, and ✕ marks a job that was killed.'
        : 'Nothing is recorded up to this moment.',
    ),
    shown.map(({ domain, state }) => domainRow(domain, state)),
  );
}

/** @type {(fleet: Fleet, node: FleetNode) => View} */
export function nodeView(fleet, node) {
  const histories = [...unpackDomains(fleet, node).values()].map((domain) => ({
    domain,
    states: statesOf(domain),
  }));
  const moments = histories.flatMap(({ domain, states }) => [
    ...states,
    ...domain.warnings,
    ...domain.incidents,
  ]);
  const title = nameText(node.name);
  const places = [node.site, ...node.groups].filter(Boolean).map(nameText).join(', ');
  const top = [
    h('h1', { tabindex: -1 }, title, h('small', null, places)),
    statisticsTiles(node.statistics, fleet.data.input.records > 0),
  ];
  const renderList = incidentList(node.incidents, false);
  return {
    title,
    trail: [
      ['Fleet', FLEET_LINK],
      [title, nodeLink(node)],
    ],
    track: cutTrack([fleet.start, ...moments.map(({ time }) => time), fleet.end], LONGEST_GAP_MS),
    incidents: node.incidents,
    render: () => [...top, domainsCard(histories), renderList()],
  };
}
