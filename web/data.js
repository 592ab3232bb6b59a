// SPDX-License-Identifier: BSD-2-Clause
// Unpacks the rows that user/report/page_data.c writes.
import { isMiss } from './outcomes.js';

/** @type {(data: PageData, microseconds: number | null) => number} */
function timeOf(data, microseconds) {
  return microseconds === null ? -Infinity : data.origin_ms + microseconds / 1000;
}

/** @type {(data: PageData, row: any[], node: FleetNode) => Incident} */
function unpackIncident(data, row, node) {
  const [at, , domain, outcome, trigger, pid, comm, limit, used, warned, kernel] = row;
  const [killCount, loopSize, details] = row.slice(11);
  return {
    // Stays the same when a live page forgets older incidents.
    key: `${at === null ? node.incidents.length : data.origin_ms * 1000 + at}-${pid}`,
    time: timeOf(data, at),
    node,
    domain: data.names[domain],
    outcome: data.outcomes[outcome],
    trigger: data.names[trigger],
    pid,
    comm: data.names[comm],
    limit,
    used,
    warnedMsBefore: warned === null ? null : warned / 1000,
    kernelMsAfter: kernel === null ? null : kernel / 1000,
    killCount,
    loopSize,
    details,
  };
}

/** @type {(data: PageData) => Fleet} */
export function unpackFleet(data) {
  /** @type {Map<string, FleetNode>} */
  const nodes = new Map();
  for (const statistics of data.nodes) {
    const lists = { groups: [], incidents: [], misses: [], warningRows: [], sampleRows: [] };
    nodes.set(statistics.name, { name: statistics.name, site: '', statistics, ...lists });
  }
  const nodeOf = (/** @type {number} */ id) =>
    /** @type {FleetNode} */ (nodes.get(data.names[id] || '(unknown)'));

  for (const [node, site] of data.node_sites) nodeOf(node).site = data.names[site];
  for (const [node, group] of data.node_groups) nodeOf(node).groups.push(data.names[group]);
  for (const row of data.warnings) nodeOf(row[1]).warningRows.push(row);
  for (const row of data.samples) nodeOf(row[1]).sampleRows.push(row);
  const incidents = data.incidents.map((row) => {
    const incident = unpackIncident(data, row, nodeOf(row[1]));
    incident.node.incidents.push(incident);
    if (isMiss(incident)) incident.node.misses.push(incident);
    return incident;
  });
  return { data, start: data.origin_ms, end: timeOf(data, data.end), nodes, incidents };
}

/** @type {(data: PageData, row: number[]) => Sample} */
function unpackSample(data, row) {
  const jobs = d3
    .range(5, row.length, 3)
    .map((i) => ({ pid: row[i], comm: data.names[row[i + 1]], size: row[i + 2] }));
  return { time: timeOf(data, row[0]), limit: row[3], used: row[4], jobs };
}

/** @type {(fleet: Fleet, node: FleetNode) => Map<string, Domain>} */
export function unpackDomains({ data }, node) {
  /** @type {Map<string, Domain>} */
  const domains = new Map();
  const domainOf = (/** @type {string} */ path) => {
    const domain = domains.get(path) ?? { path, samples: [], warnings: [], incidents: [] };
    domains.set(path, domain);
    return domain;
  };
  for (const row of d3.sort(node.sampleRows, ([at]) => at))
    domainOf(data.names[row[2]]).samples.push(unpackSample(data, row));
  for (const row of d3.sort(node.warningRows, ([at]) => at))
    domainOf(data.names[row[2]]).warnings.push(unpackSample(data, row));
  for (const incident of node.incidents) domainOf(incident.domain).incidents.push(incident);
  return domains;
}

/** How many of the items, which are oldest first, have happened by then. */
export const countUpTo = d3.bisector((/** @type {{time: number}} */ item) => item.time).right;

export const FLEET_LINK = '#/fleet';

/** @param {FleetNode} node */
export function nodeLink(node) {
  return `#/node/${encodeURIComponent(node.name)}`;
}

/** @param {Incident} incident */
export function incidentLink(incident) {
  return `${nodeLink(incident.node)}/${incident.key}`;
}
