// SPDX-License-Identifier: BSD-2-Clause
// The figures and lists that the fleet and a node have in common.
import { now } from './clock.js';
import { countUpTo, incidentLink, nodeLink } from './data.js';
import { button, card, choice, h, note, table } from './dom.js';
import {
  counted,
  countText,
  domainText,
  durationText,
  jobText,
  nameText,
  percentText,
  timeText,
} from './format.js';
import { outcomeBadge, OUTCOMES } from './outcomes.js';
import { choose, chosen } from './state.js';

const FIRST_ROWS = 10;
const MORE_ROWS = 50;

/** @type {(label: string, value: string, meaning: string) => Shape} */
export function tile(label, value, meaning) {
  return h('div', null, h('dt', null, label), h('dd', null, h('b', null, value), meaning));
}

/** @type {(all: Statistics, hasAgent: boolean) => Shape} */
export function statisticsTiles(all, hasAgent) {
  const judged = all.anticipated + all.misterminated;
  const foreseeable = all.anticipated + all.unforeseen;
  /** @type {(whole: number, noun: string) => string} */
  const of = (whole, noun) => `${countText(all.anticipated)} of ${counted(whole, noun)}`;
  return h(
    'dl',
    { class: 'tiles' },
    hasAgent &&
      tile('Preemptions', countText(all.preemptions), `${countText(all.killed)} enforced`),
    tile(
      'Kernel OOM events',
      countText(all.kernel_events),
      hasAgent ? `${countText(all.missed)} missed` : 'no agent was watching',
    ),
    all.killed + all.lost_race > 0 &&
      tile('Lost races', countText(all.lost_race), 'while enforcing'),
    judged > 0 && tile('Precision', percentText(all.precision), of(judged, 'decision')),
    foreseeable > 0 && tile('Recall', percentText(all.recall), of(foreseeable, 'event')),
    all.anticipated > 0 &&
      tile(
        'Jobs it would save',
        countText(all.saved_co_runners),
        `the kernel killed ${countText(all.co_runners_killed)}`,
      ),
    all.reaction_us.count > 0 &&
      tile('Reaction', durationText(all.reaction_us.p50 / 1000), 'at the median'),
  );
}

/** @type {(incident: Incident, showsNode: boolean) => (Shape | string)[]} */
function incidentRow(incident, showsNode) {
  const { node, killCount, loopSize } = incident;
  const victim = incident.pid ? jobText(incident) : '–';
  return [
    h('a', { href: incidentLink(incident), class: 'whole' }, timeText(incident.time)),
    ...(showsNode ? [h('a', { href: nodeLink(node) }, nameText(node.name))] : []),
    domainText(incident.domain),
    outcomeBadge(incident.outcome),
    loopSize > 1 ? `${victim}, in a loop of ${loopSize}` : victim,
    killCount ? counted(killCount, 'process') : '–',
  ];
}

/** The latest incidents up to the clock. @type {(all: Incident[], showsNode: boolean) => () => Shape} */
export function incidentList(all, showsNode) {
  const byOutcome = d3.group(all, ({ outcome }) => outcome);
  /** @type {[string, string][]} */
  const options = [...byOutcome].map(([key, { length }]) => [
    key,
    `${OUTCOMES[key].word} (${countText(length)})`,
  ]);
  const headings = [
    'Time (UTC)',
    ...(showsNode ? ['Node'] : []),
    'Domain',
    'Outcome',
    'Victim',
    '>Kernel killed',
  ];

  return () => {
    const some = byOutcome.get(/** @type {Outcome} */ (chosen.outcome));
    const end = countUpTo(some ?? all, now());
    const start = Math.max(0, end - FIRST_ROWS - chosen.extraRows);
    const rows = (some ?? all).slice(start, end).reverse();
    const showMore = () => choose({ extraRows: chosen.extraRows + MORE_ROWS });
    return card(
      'Incidents',
      options.length > 1 &&
        choice('Outcome', [['', 'any'], ...options], some ? chosen.outcome : '', (outcome) =>
          choose({ outcome }),
        ),
      end
        ? table(
            headings,
            rows.map((incident) => incidentRow(incident, showsNode)),
          )
        : note('None up to this moment.'),
      start > 0 && note(`${countText(start)} earlier. `, button('Show more', showMore)),
    );
  };
}
