// SPDX-License-Identifier: BSD-2-Clause
// Why the victim outranked the runners-up, from the terms of the agent's own ranking function.
import { card, h, note, table } from './dom.js';
import { durationText, jobText, nameText, realText, sizeText } from './format.js';

/** @type {Record<string, string>} */
const TERM_MEANINGS = {
  cause: 'it had lately taken more memory',
  growth: 'it had lately taken more memory',
  relief: 'killing it frees more',
  memory: 'killing it frees more',
  size: 'killing it frees more',
  work: 'less work would be lost',
  cpu: 'it had used less CPU time',
  age: 'it was younger',
  dependants: 'fewer processes depend on it',
  faults: 'it was faulting faster',
  overuse: 'it was further over its share',
  oom_score: 'the kernel scores it higher',
  oom_score_adj: 'its oom_score_adj is higher',
  priority: 'its priority is lower',
};

/** Terms are worked out now, so they explain the logged scores only if they multiply to those.
 * @param {Candidate[]} jobs */
function explainingTerms(jobs) {
  const agrees = (/** @type {Candidate} */ { terms, badness }) => {
    const product = Object.values(terms).reduce((a, b) => a * b, 1);
    return Math.abs(product - badness) <= Math.abs(badness) / 100;
  };
  return jobs.every(agrees) ? Object.keys(jobs[0].terms) : [];
}

/** @type {(jobs: Candidate[], terms: string[]) => string} */
function explainRank([victim, next], terms) {
  if (!next) return `${jobText(victim)} was the only candidate recorded.`;
  const start = `${jobText(victim)} ranked above ${jobText(next)}`;
  if (next.tier && next.tier !== 'normal' && next.tier !== victim.tier)
    return `${start}, which is ${next.tier === 'never' ? 'never killed' : 'killed only as a last resort'} (${next.shield}).`;
  const ratio = (/** @type {string} */ term) => victim.terms[term] / next.terms[term] || 1;
  const ahead = terms.filter((term) => ratio(term) > 1);
  const term = d3.greatest(ahead, ratio);
  if (!term)
    return victim.badness > next.badness
      ? `${start} on badness.`
      : `${start}; in a tie, the larger goes first.`;
  const meaning =
    term === 'cause' && victim.growth <= next.growth ? TERM_MEANINGS.size : TERM_MEANINGS[term];
  return `${start} chiefly because ${meaning ?? `of ${term}`}: ${term} ${realText(victim.terms[term])} against ${realText(next.terms[term])}.`;
}

/** @type {(names: string[], job: PlacedJob) => Shape[]} */
export function placedJob(names, job) {
  const place = names[job.workload] || names[job.cgroup];
  return [
    h('b', { class: 'whole' }, jobText(job)),
    h('small', { title: nameText(names[job.cgroup]) }, place && nameText(place)),
  ];
}

/** @type {(names: string[], details: Details) => Shape} */
export function rankingCard(names, { jobs, policy }) {
  const terms = explainingTerms(jobs);
  const most = d3.max(jobs, ({ badness }) => badness) || 1;
  const rows = jobs.map((job, i) => [
    i + 1,
    [
      ...placedJob(names, job),
      job.tier &&
        job.tier !== 'normal' &&
        h('small', null, `${job.tier.replace('_', ' ')}: ${job.shield}`),
    ],
    sizeText(job.size),
    sizeText(job.growth),
    durationText(job.age_ms),
    ...terms.map((term, place) => `${place ? '×\u00a0' : ''}${realText(job.terms[term])}`),
    h('b', null, realText(job.badness)),
    h(
      'div',
      { class: 'meter' },
      h('i', { style: { width: `${Math.max(0, (100 * job.badness) / most)}%` } }),
    ),
  ]);
  const headings = [
    '>#',
    'Job',
    '>Frees',
    '>Grew',
    '>Age',
    ...terms.map((term) => `>${term}`),
    '>Badness',
    '',
  ];
  return card(
    'Why this job',
    null,
    h('p', null, explainRank(jobs, terms)),
    table(headings, rows),
    terms.length > 0 &&
      note(`Under the policy “${policy}”, badness is the product of the terms to its left.`),
  );
}
