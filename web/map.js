// SPDX-License-Identifier: BSD-2-Clause
// Nodes inside their groups. One kind of group runs across the page and another down it, so a node
// that is in both lies where the two bands cross.
import { freshness, now } from './clock.js';
import { countUpTo, nodeLink } from './data.js';
import { card, choice, h } from './dom.js';
import { counted, nameText } from './format.js';
import { choose, chosen } from './state.js';

const MOST_NAMED_NODES = 60;
const MOST_COLUMNS = 6;
const naturalOrder = new Intl.Collator('en', { numeric: true }).compare;

/** "rack:7" is of the kind "rack". @param {string} group */
function kindOf(group) {
  return /^([^:]+):/.exec(group)?.[1] ?? 'group';
}

/** @type {(node: FleetNode, kind: string) => string} */
function bandOf(node, kind) {
  const groups = node.groups.filter((group) => kindOf(group) === kind).sort(naturalOrder);
  return groups.map(nameText).join(' + ') || (kind && `no ${nameText(kind)}`);
}

/** @type {(nodes: FleetNode[], key: (node: FleetNode) => string) => [string, FleetNode[]][]} */
function sortedGroups(nodes, key) {
  return d3.groups(nodes, key).sort(([a], [b]) => naturalOrder(a, b));
}

/** @type {(nodes: FleetNode[], rowKind: string, columnKind: string) => (cell: (node: FleetNode) => Shape) => Shape} */
function layOut(nodes, rowKind, columnKind) {
  const columns = sortedGroups(nodes, (node) => bandOf(node, columnKind));
  const sites = sortedGroups(nodes, (node) => node.site).map(([site, members]) => ({
    site,
    members,
    rows: sortedGroups(members, (node) => bandOf(node, rowKind)).map(([band, inRow]) => {
      const crossings = d3.group(inRow, (node) => bandOf(node, columnKind));
      return { band, cells: columns.map(([column]) => crossings.get(column) ?? []) };
    }),
  }));
  const allRows = sites.flatMap(({ rows }) => rows);
  const widths = columns.map((_, i) => 1 + (d3.max(allRows, ({ cells }) => cells[i].length) ?? 0));
  const head = columns.map(([band], i) => {
    const style = { width: `${(100 * widths[i]) / d3.sum(widths)}%` };
    return h('th', { scope: 'col', class: `band${i}`, style }, band);
  });
  const hasSites = sites.some(({ site }) => site);

  return (cell) => {
    const bodies = sites.map(({ site, members, rows }) => {
      const name = [
        site ? nameText(site) : 'no site',
        h('small', null, counted(members.length, 'node')),
      ];
      const lines = rows.map(({ band, cells }, index) =>
        h(
          'tr',
          null,
          hasSites &&
            !index &&
            h('th', { scope: 'rowgroup', rowspan: rows.length, class: 'site' }, name),
          rowKind && h('th', { scope: 'row' }, band),
          cells.map((inside, i) =>
            h('td', { class: columnKind && `band${i}` }, h('div', null, inside.map(cell))),
          ),
        ),
      );
      return h('tbody', null, lines);
    });
    const corner = [hasSites && h('td'), rowKind && h('td')];
    return h(
      'table',
      { class: 'map', onkeydown: moveFocus },
      columnKind && h('thead', null, h('tr', null, corner, head)),
      bodies,
    );
  };
}

/** The map is one stop for Tab; the arrows move within it. @param {KeyboardEvent} event */
function moveFocus(event) {
  const cells = [.../** @type {HTMLElement} */ (event.currentTarget).querySelectorAll('a')];
  const from = /** @type {HTMLAnchorElement} */ (event.target);
  const along = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const down = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!along && !down) return;
  event.preventDefault();
  const here = from.getBoundingClientRect();
  const distance = (/** @type {Element} */ cell) => {
    const { x, y } = cell.getBoundingClientRect();
    const ahead = (y - here.y) * (down ?? 0);
    return ahead > here.height / 2 ? 100 * ahead + Math.abs(x - here.x) : NaN;
  };
  (along ? cells[cells.indexOf(from) + along] : d3.least(cells, distance))?.focus();
}

/** @type {(nodes: FleetNode[]) => {heatOf: (count: number) => number, legend: Shape}} */
function heatScale(nodes) {
  const most = d3.max(nodes, (node) => node.incidents.length) ?? 0;
  const floors = most > 300 ? [1, 10, 100, 300] : most > 30 ? [1, 3, 10, 30] : [1, 3, 6, 10];
  const swatch = (/** @type {string} */ look, /** @type {string} */ text) =>
    h('span', null, h('i', { class: `node ${look}` }), text);
  return {
    heatOf: (count) => d3.bisectRight(floors, count),
    legend: h(
      'p',
      { class: 'legend' },
      'Incidents so far:',
      swatch('heat0', 'none'),
      floors.map((floor, i) => swatch(`heat${i + 1}`, `${floor}+`)),
      swatch('heat0 missed', 'a lost race or a miss'),
      swatch('heat0 fresh', 'just now'),
    ),
  };
}

/** @type {(nodes: FleetNode[], heatOf: (count: number) => number) => (node: FleetNode) => Shape} */
function nodeCells(nodes, heatOf) {
  const isNamed = nodes.length <= MOST_NAMED_NODES;
  /** @type {Map<FleetNode, {look: string, shape: Shape}>} */
  const latest = new Map();

  return (node) => {
    const count = countUpTo(node.incidents, now());
    const misses = countUpTo(node.misses, now());
    // Where everything is recent, only the most recent can stand out.
    const fresh = count ? freshness(node.incidents[count - 1].time) ** (isNamed ? 1 : 200) : 0;
    const isDim = !node.name.toLowerCase().includes(chosen.search);
    const tabindex = node.name === chosen.focusedNode ? 0 : -1;
    const look = [count, misses, fresh.toFixed(1), isDim, tabindex].join();
    const known = latest.get(node);
    if (known?.look === look) return known.shape;

    const places = [node.site, ...node.groups].filter(Boolean).map(nameText).join(', ');
    const title =
      `${nameText(node.name)}: ${counted(count, 'incident')}, ${misses} lost or missed\n${places}`.trim();
    const classes = [
      'node',
      `heat${heatOf(count)}`,
      misses && 'missed',
      fresh >= 0.05 && 'fresh',
      isDim && 'dim',
      isNamed && 'named',
    ];
    const shape = h(
      'a',
      {
        href: nodeLink(node),
        class: classes.filter(Boolean).join(' '),
        style: { '--fresh': fresh.toFixed(1) },
        title,
        'aria-label': title,
        tabindex,
        onfocus: () => choose({ focusedNode: node.name }),
      },
      isNamed && h('span', null, nameText(node.name)),
      count > 0 && h('b', null, count > 999 && !isNamed ? `${Math.floor(count / 1000)}k` : count),
    );
    latest.set(node, { look, shape });
    return shape;
  };
}

/** Enter opens the first node that matches. @param {FleetNode[]} nodes */
function searchBox(nodes) {
  return h('input', {
    type: 'search',
    placeholder: 'Find a node',
    'aria-label': 'Find a node',
    value: chosen.search,
    oninput: (/** @type {{target: HTMLInputElement}} */ event) =>
      choose({ search: event.target.value.toLowerCase() }),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      const found = nodes.find((node) => node.name.toLowerCase().includes(chosen.search));
      if (event.key === 'Enter' && found) location.hash = nodeLink(found);
    },
  });
}

/** @type {(fleet: Fleet) => () => Shape} */
export function nodeMap(fleet) {
  const nodes = [...fleet.nodes.values()];
  const bandCount = (/** @type {string} */ kind) =>
    new Set(nodes.map((node) => bandOf(node, kind))).size;
  const kinds = d3.sort(new Set(nodes.flatMap((node) => node.groups.map(kindOf))), bandCount);
  const narrowKinds = kinds.filter((kind) => bandCount(kind) <= MOST_COLUMNS);
  const { heatOf, legend } = heatScale(nodes);
  const cell = nodeCells(nodes, heatOf);
  /** @type {(list: string[]) => [string, string][]} */
  const options = (list) => ['', ...list].map((kind) => [kind, kind ? nameText(kind) : 'none']);
  /** @type {Map<string, ReturnType<typeof layOut>>} */
  const layouts = new Map();

  if (!fleet.nodes.has(chosen.focusedNode)) chosen.focusedNode = nodes[0]?.name ?? '';
  return () => {
    const rowKind = chosen.rowKind ?? kinds.at(-1) ?? '';
    const columnKind = chosen.columnKind ?? narrowKinds.find((kind) => kind !== rowKind) ?? '';
    const key = JSON.stringify([rowKind, columnKind]);
    const layout = layouts.get(key) ?? layOut(nodes, rowKind, columnKind);
    layouts.set(key, layout);
    const tools = [
      kinds.length > 1 &&
        choice('Rows', options(kinds), rowKind, (kind) => choose({ rowKind: kind })),
      kinds.length > 1 &&
        choice('Columns', options(narrowKinds), columnKind, (kind) => choose({ columnKind: kind })),
      nodes.length > MOST_NAMED_NODES && searchBox(nodes),
    ];
    return card('Nodes', tools, h('div', { class: 'scrolls' }, layout(cell)), legend);
  };
}
