// SPDX-License-Identifier: BSD-2-Clause
import { memoryChart } from './chart.js';
import { evenTrack } from './clock.js';
import { countUpTo, FLEET_LINK, incidentLink, nodeLink, unpackDomains } from './data.js';
import { card, h, note, table } from './dom.js';
import {
  counted,
  domainText,
  durationText,
  jobText,
  nameText,
  sizeText,
  timeText,
} from './format.js';
import { sampleOfIncident } from './node.js';
import { isPreemption, outcomeBadge } from './outcomes.js';
import { placedJob, rankingCard } from './ranking.js';

/** @type {Record<string, string>} */
const SHORTAGES = {
  wall: 'ran out of memory',
  stall: 'was stalled',
  limit: 'passed its declared limit',
};

/** @param {Incident} incident */
function kernelDeed({ details, killCount }) {
  const first = details?.kills[0];
  if (!first) return `killed ${counted(killCount, 'process')}`;
  return `killed ${jobText(first)}${killCount > 1 ? ` and ${counted(killCount - 1, 'other process')}` : ''}`;
}

/** @type {(incident: Incident, windowMs: number) => string} */
function tellOutcome(incident, windowMs) {
  const { details, kernelMsAfter } = incident;
  const victim = jobText(incident);
  const spared = details?.co_runners
    ? ` and spared ${counted(details.co_runners, 'other job')}`
    : '';
  const would = `oomward would have killed ${victim}${spared}.`;
  const kernel = kernelDeed(incident);
  const later =
    kernelMsAfter === null ? '' : ` The kernel ${kernel} ${durationText(kernelMsAfter)} later.`;
  return {
    killed: `oomward killed ${victim}${spared}.`,
    anticipated: would + later,
    misterminated: `${would} The kernel killed nothing in the next ${durationText(windowMs)}, so this was a false alarm.`,
    pending: `${would} The logs end too soon to tell whether the kernel killed.`,
    deferred: `There was nobody to save, so oomward stood aside.${later}`,
    no_victim: `No permitted kill would have helped${details?.reason ? `: ${nameText(details.reason)}` : ''}.`,
    unforeseen: `The kernel ${kernel}, and oomward had not foreseen it.`,
    lost_race: `The kernel ${kernel} before oomward could act.`,
    unwatched: `The kernel ${kernel}. No agent was watching.`,
    forced: `SysRq was pressed, and the kernel ${kernel}.`,
  }[incident.outcome];
}

/** @type {(incident: Incident) => import('./chart.js').Moment[]} */
function momentsOf(incident) {
  const { time, outcome, warnedMsBefore, kernelMsAfter } = incident;
  const moments = [];
  const deed = isPreemption(incident)
    ? `oomward ${outcome === 'killed' ? 'killed' : 'would have killed'}`
    : incident.details?.policy !== undefined && 'oomward stood aside';
  if (warnedMsBefore !== null)
    moments.push({
      time: time - warnedMsBefore,
      look: 'warn',
      text: `△ warned ${durationText(warnedMsBefore)} before`,
    });
  if (deed) moments.push({ time, look: 'acted', text: `● ${deed}` });
  if (kernelMsAfter !== null) {
    const later = deed ? ` ${durationText(kernelMsAfter)} later` : '';
    moments.push({ time: time + kernelMsAfter, look: 'bad', text: `✕ the kernel killed${later}` });
  }
  return moments;
}

/** A domain at rest has no samples, and a line across that gap would show a slow leak. So each rest
 * is taken to last until the victim started, or until a climb at the next pace must have begun.
 * @type {(samples: Sample[], incident: Incident) => Sample[]} */
function withRests(samples, { time, pid, details }) {
  const bornAt = time - (details?.jobs.find((job) => job.pid === pid)?.age_ms || Infinity);
  return samples.flatMap((before, i) => {
    const [after, next] = samples.slice(i + 1, i + 3);
    if (!after || after.used <= before.used) return [before];
    const pace = next ? (next.used - after.used) / (next.time - after.time) : 0;
    const climbAt = pace > 0 ? after.time - (after.used - before.used) / pace : -Infinity;
    const end = bornAt > before.time && bornAt < after.time ? bornAt : climbAt;
    return end > (before.time + after.time) / 2 ? [before, { ...before, time: end }] : [before];
  });
}

/** The samples since the domain's previous incident, less most of a flat start.
 * @type {(domain: Domain, incident: Incident) => Sample[]} */
function samplesBefore({ samples, incidents }, incident) {
  const previous = incidents[incidents.indexOf(incident) - 1];
  const since = previous
    ? countUpTo(samples, previous.time + (previous.kernelMsAfter ?? 0) + 0.01)
    : 0;
  const found = withRests(samples.slice(since, countUpTo(samples, incident.time + 0.01)), incident);
  if (!found.length) return [];
  const floor = (d3.min(found, ({ used }) => used) ?? 0) + found[0].limit / 50;
  const rise = found.filter(({ used }) => used <= floor).at(-1) ?? found[0];
  const risingMs = Math.max(incident.time - rise.time, incident.warnedMsBefore ?? 0);
  const from = rise === found.at(-1) ? -Infinity : incident.time - 1.2 * risingMs;
  const start = countUpTo(found, from);
  const kept = [...(start ? [{ ...found[start - 1], time: from }] : []), ...found.slice(start)];
  const isCurrent = incident.time - kept[kept.length - 1].time < 1;
  return isCurrent || !incident.details?.jobs.length ? kept : [...kept, sampleOfIncident(incident)];
}

/** @type {(names: string[], incident: Incident) => Shape | false} */
function killsCard(names, { details, killCount }) {
  const kills = details?.kills ?? [];
  const rows = kills.map((job) => [placedJob(names, job), job.size ? sizeText(job.size) : '–']);
  return (
    kills.length > 0 &&
    card(
      'Killed by the kernel',
      null,
      table(['Process', '>Size'], rows),
      killCount > kills.length && note(`And ${killCount - kills.length} more.`),
    )
  );
}

/** @param {Incident} incident */
function incidentHeading(incident) {
  const { incidents } = incident.node;
  const index = incidents.indexOf(incident);
  const link = (/** @type {Incident | undefined} */ other, /** @type {string} */ text) =>
    other && h('a', { href: incidentLink(other) }, text);
  const uptimeMs = incident.details?.uptime_ms;
  const undated = uptimeMs ? `${durationText(uptimeMs)} after boot` : 'undated';
  const when = Number.isFinite(incident.time) ? `${timeText(incident.time, 3)} UTC` : undated;
  const shortage =
    incident.outcome === 'forced'
      ? 'had a forced kill'
      : (SHORTAGES[incident.trigger] ?? SHORTAGES.wall);
  return h(
    'div',
    { class: 'heading' },
    h('h1', { tabindex: -1 }, `${domainText(incident.domain)} ${shortage}`, h('small', null, when)),
    h(
      'nav',
      { 'aria-label': "This node's incidents" },
      link(incidents[index - 1], '‹ Earlier'),
      link(incidents[index + 1], 'Later ›'),
    ),
  );
}

/** @type {(fleet: Fleet, incident: Incident) => View} */
export function incidentView(fleet, incident) {
  const { node, details } = incident;
  const { names, window_ms } = fleet.data;
  const domain = /** @type {Domain} */ (unpackDomains(fleet, node).get(incident.domain));
  const samples = details ? samplesBefore(domain, incident) : [];
  const moments = momentsOf(incident);
  const times = [...samples, ...moments].map(({ time }) => time);
  const span = samples.length > 1 ? [Math.min(...times), Math.max(...times)] : [0, 0];
  const renderChart = span[1] > span[0] ? memoryChart(incident, samples, moments, span) : null;
  const whyNoChart = details
    ? 'The logs hold no samples from before this incident.'
    : `Only each node's latest incidents keep their details here. For this one, report on fewer logs.`;
  const reaction = details?.reaction_us
    ? note(`From the wall to the decision: ${durationText(details.reaction_us / 1000)}`)
    : null;
  const top = [
    incidentHeading(incident),
    h(
      'p',
      { class: 'verdict' },
      outcomeBadge(incident.outcome),
      ' ',
      tellOutcome(incident, window_ms),
    ),
  ];
  const bottom = [
    details?.jobs[0]?.size && isPreemption(incident) ? rankingCard(names, details) : null,
    killsCard(names, incident),
  ];
  return {
    title: `Incident on ${nameText(node.name)}`,
    trail: [
      ['Fleet', FLEET_LINK],
      [nameText(node.name), nodeLink(node)],
      ['Incident', incidentLink(incident)],
    ],
    track: evenTrack(span[0], span[1], 4e3, 15e3),
    incidents: [incident],
    render: () => [
      ...top,
      card('Memory by job', reaction, renderChart ? renderChart() : note(whyNoChart)),
      ...bottom,
    ],
  };
}
