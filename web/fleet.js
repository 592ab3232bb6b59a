// SPDX-License-Identifier: BSD-2-Clause
import { evenTrack } from './clock.js';
import { FLEET_LINK, nodeLink } from './data.js';
import { card, h, note, table } from './dom.js';
import { incidentList, statisticsTiles } from './figures.js';
import { counted, countText, durationText, nameText, percentText, timeText } from './format.js';
import { nodeMap } from './map.js';

const BUSIEST_NODES = 8;

/** @param {PageData} data */
function anticipationCard(data) {
  const all = data.sites.length > 1 ? [{ ...data, name: 'All' }] : [];
  const rows = [...data.sites, ...all].map((site) => [
    h('span', { class: 'whole' }, nameText(site.name)),
    ...[site.preemptions, site.anticipated, site.saved_co_runners, site.misterminated].map(
      countText,
    ),
    percentText(site.saved_jobs_percent === null ? null : site.saved_jobs_percent / 100),
  ]);
  return card(
    'Anticipation',
    null,
    table(
      [
        'Site',
        '>Preemptions',
        '>Anticipated',
        '>Saved co-executors',
        '>Misterminated',
        '>Saved jobs',
      ],
      rows,
    ),
    note(
      `A dry-run decision is anticipated if the kernel killed in its domain within ${durationText(data.window_ms)}.`,
    ),
  );
}

/** @param {PageData} data */
function leadCard({ lead_ms, reaction_us }) {
  const spreads = [
    { label: 'Warning to kernel kill', spread: lead_ms.from_warning, unitMs: 1 },
    { label: 'Decision to kernel kill', spread: lead_ms.from_decision, unitMs: 1 },
    { label: 'Wall to decision', spread: reaction_us, unitMs: 1e-3 },
  ]
    .filter(({ spread }) => spread.count)
    .map(({ label, spread, unitMs }) => ({
      label,
      times: [spread.min, spread.p50, spread.p90, spread.max].map((value) => value * unitMs),
    }));
  const positive = spreads.flatMap(({ times }) => times).filter((ms) => ms > 0);
  const place = d3
    .scaleLog()
    .domain([Math.min(1, ...positive), Math.max(10, ...positive)])
    .range([0, 100]);
  const rows = spreads.map(({ label, times }) => {
    const [least, median, , most] = times.map((ms) => (ms > 0 ? place(ms) : 0));
    const range = h('i', { style: { left: `${least}%`, width: `${most - least}%` } });
    const plot = h('div', { class: 'spread' }, range, h('b', { style: { left: `${median}%` } }));
    return [label, plot, ...times.map(durationText)];
  });
  return (
    rows.length > 0 &&
    card(
      'Lead times',
      null,
      table(['From', 'Log scale', '>Least', '>Median', '>p90', '>Most'], rows),
    )
  );
}

/** @param {Fleet} fleet */
function busiestCard(fleet) {
  const busy = d3
    .sort(fleet.nodes.values(), (node) => -node.incidents.length)
    .filter((node) => node.incidents.length);
  const rows = busy
    .slice(0, BUSIEST_NODES)
    .map((node) => [
      h('a', { href: nodeLink(node) }, nameText(node.name)),
      [node.site, ...node.groups].filter(Boolean).map(nameText).join(', '),
      ...[node.incidents.length, node.statistics.kernel_events, node.misses.length].map(countText),
      percentText(node.statistics.precision),
      percentText(node.statistics.recall),
    ]);
  const headings = [
    'Node',
    'In',
    '>Incidents',
    '>Kernel OOM events',
    '>Lost or missed',
    '>Precision',
    '>Recall',
  ];
  return busy.length > BUSIEST_NODES && card('Busiest nodes', null, table(headings, rows));
}

/** @type {(fleet: Fleet) => View} */
export function fleetView(fleet) {
  const { data, start, end } = fleet;
  const span = start ? `, from ${timeText(start)} to ${timeText(end)} UTC` : '';
  const top = [
    h(
      'h1',
      { tabindex: -1 },
      'Fleet',
      h(
        'small',
        null,
        `${counted(fleet.nodes.size, 'node')}, ${counted(fleet.incidents.length, 'incident')}${span}`,
      ),
    ),
    h('p', { class: 'verdict' }, data.verdict),
    statisticsTiles(data, data.input.records > 0),
  ];
  const tables = h(
    'div',
    { class: 'pair' },
    data.preemptions > 0 && anticipationCard(data),
    leadCard(data),
  );
  const busiest = busiestCard(fleet);
  const renderMap = nodeMap(fleet);
  const renderList = incidentList(fleet.incidents, true);
  return {
    title: 'Fleet',
    trail: [['Fleet', FLEET_LINK]],
    track: evenTrack(start, end, 5e3, 60e3),
    incidents: fleet.incidents,
    render: () => [...top, renderMap(), tables, renderList(), busiest],
  };
}
