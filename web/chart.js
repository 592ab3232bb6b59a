// SPDX-License-Identifier: BSD-2-Clause
// Each job's memory, stacked up towards the limit, with the moments that matter marked.
import { now, seek } from './clock.js';
import { countUpTo } from './data.js';
import { h } from './dom.js';
import { durationText, jobText, sizeText, sizeUnit } from './format.js';

const CHART = { width: 1120, height: 340, left: 68, right: 880, top: 58, bottom: 312 };
const MOST_LAYERS = 7;
const LABEL_GAP = 19;
const OTHER_PID = -1;

/** @typedef {{time: number, text: string, look: string}} Moment */
/** @typedef {{pid: number, text: string, look: string}} Layer */

/** The victim lies on top, where its growth meets the limit.
 * @type {(samples: Sample[], victimPid: number) => Layer[]} */
function chooseLayers(samples, victimPid) {
  const peaks = d3.rollup(
    samples.flatMap(({ jobs }) => jobs),
    (seen) => d3.greatest(seen, ({ size }) => size) ?? seen[0],
    ({ pid }) => pid,
  );
  const victim = peaks.get(victimPid);
  peaks.delete(victimPid);
  const others = d3.sort(peaks.values(), ({ size }) => -size).slice(0, MOST_LAYERS - 1);
  const layers = others.map((job, i) => ({ pid: job.pid, text: jobText(job), look: `layer${i}` }));
  if (victim) layers.push({ pid: victimPid, text: jobText(victim), look: 'victim' });
  const rest = { pid: OTHER_PID, text: 'other', look: 'other' };
  const hasRest = samples.some(
    (sample) => sizesIn(sample, [rest, ...layers])[0] > sample.used / 200,
  );
  return hasRest ? [rest, ...layers] : layers;
}

/** @type {(sample: Sample, layers: Layer[]) => number[]} */
function sizesIn({ jobs, used }, layers) {
  const sizes = layers.map(({ pid }) => jobs.find((job) => job.pid === pid)?.size ?? 0);
  return sizes.map((size, i) =>
    layers[i].pid === OTHER_PID ? Math.max(0, used - d3.sum(sizes)) : size,
  );
}

/** Moves labels apart, from the lowest up and then back under the top. @param {number[]} wanted */
function spreadLabels(wanted) {
  const places = [...wanted];
  for (let i = 1; i < places.length; i++)
    places[i] = Math.min(places[i], places[i - 1] - LABEL_GAP);
  return places.map((y, i) => Math.max(y, CHART.top + (places.length - 1 - i) * LABEL_GAP));
}

/** @typedef {import('d3-scale').ScaleLinear<number, number>} Scale */

/** @type {(x: Scale, y: Scale, zero: number) => Shape[]} */
function chartAxes(x, y, zero) {
  const top = y.domain()[1];
  const sizeStep = top / sizeUnit(top) < 2 ? Math.max(1, sizeUnit(top) / 1024) : sizeUnit(top);
  const sizes = d3.ticks(0, top / sizeStep, 4).map((tick) => tick * sizeStep);
  const [from, to] = x.domain().map((time) => time - zero);
  const timeStep = [86400e3, 3600e3, 60e3].find((unit) => to - from > 10 * unit) ?? 1;
  const offsets = d3.ticks(from / timeStep, to / timeStep, 7).map((tick) => tick * timeStep);
  const offsetText = (/** @type {number} */ ms) =>
    `${ms < 0 ? '−' : ms ? '+' : ''}${durationText(Math.abs(ms))}`;
  return [
    ...sizes.flatMap((size) => [
      h('line', { class: 'grid', x1: CHART.left, x2: CHART.right, y1: y(size), y2: y(size) }),
      h('text', { class: 'axis end', x: CHART.left - 8, y: y(size) + 4 }, sizeText(size)),
    ]),
    ...offsets.map((ms) =>
      h('text', { class: 'axis middle', x: x(zero + ms), y: CHART.bottom + 20 }, offsetText(ms)),
    ),
  ];
}

/** Moments can be a millisecond apart, so each has a line of text to itself.
 * @type {(moments: Moment[], x: Scale) => Shape[]} */
function momentFlags(moments, x) {
  return moments.map(({ time, text, look }, i) => {
    const y = CHART.top - 10 - 17 * i;
    const isLast = i === moments.length - 1 && x(time) > CHART.right - 100;
    const toRight = isLast || x(time) < CHART.left + 200;
    return h(
      'g',
      { class: `moment ${look}` },
      h('line', { x1: x(time), x2: x(time), y1: y - 11, y2: CHART.bottom }),
      h('text', { class: !toRight && 'end', x: x(time) + (toRight ? 7 : -7), y }, text),
    );
  });
}

const HATCH = h(
  'pattern',
  {
    id: 'hatch',
    width: 7,
    height: 7,
    patternUnits: 'userSpaceOnUse',
    patternTransform: 'rotate(45)',
  },
  h('rect', { width: 7, height: 7 }),
  h('line', { x1: 0, x2: 0, y1: 0, y2: 7 }),
);

/** @type {(incident: Incident, samples: Sample[], moments: Moment[], span: number[]) => () => Shape} */
export function memoryChart(incident, samples, moments, span) {
  const layers = chooseLayers(samples, incident.pid);
  const stacks = samples.map((sample) => [0, ...d3.cumsum(sizesIn(sample, layers))]);
  const last = stacks[stacks.length - 1];
  const limit = incident.limit || samples[samples.length - 1].limit;
  const x = d3.scaleLinear().domain(span).range([CHART.left, CHART.right]);
  const y = d3
    .scaleLinear()
    .domain([0, 1.02 * (d3.max([1, limit, ...stacks.flat()]) ?? 1)])
    .range([CHART.bottom, CHART.top]);
  const areas = layers.map(({ look }, i) => {
    const area = d3
      .area()
      .x((_, at) => x(samples[at].time))
      .y0(([low]) => y(low))
      .y1(([, high]) => y(high));
    return h('path', {
      class: `layer ${look}`,
      d: area(stacks.map((stack) => [stack[i], stack[i + 1]])),
    });
  });
  const still = h(
    'g',
    null,
    HATCH,
    chartAxes(x, y, incident.time),
    areas,
    limit > 0 && [
      h('line', { class: 'limit', x1: CHART.left, x2: CHART.right, y1: y(limit), y2: y(limit) }),
      h(
        'text',
        { class: 'limit', x: CHART.left + 6, y: y(limit) + 16 },
        `limit ${sizeText(limit)}`,
      ),
    ],
    momentFlags(moments, x),
  );
  const labelYs = spreadLabels(
    layers.map((_, i) => Math.min(y((last[i] + last[i + 1]) / 2), CHART.bottom - 6)),
  );
  const onclick = (/** @type {MouseEvent} */ event) => {
    const box = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    seek(x.invert(((event.clientX - box.left) / box.width) * CHART.width));
  };

  return () => {
    const sizes = sizesIn(samples[Math.max(0, countUpTo(samples, now()) - 1)], layers);
    const labels = layers.map(({ text, look }, i) =>
      h(
        'g',
        { transform: `translate(${CHART.right + 12} ${labelYs[i]})` },
        h('rect', { class: `layer ${look}`, y: -6, width: 12, height: 12, rx: 2 }),
        h('text', { x: 18, y: 4 }, text, h('tspan', { class: 'axis', dx: 6 }, sizeText(sizes[i]))),
      ),
    );
    const future = h('rect', {
      class: 'future',
      x: x(now()),
      width: CHART.right - x(now()),
      y: CHART.top,
      height: CHART.bottom - CHART.top,
    });
    const summary = layers.map(({ text }, i) => `${text} ${sizeText(sizes[i])}`).join(', ');
    const props = {
      class: 'chart',
      viewBox: `0 0 ${CHART.width} ${CHART.height}`,
      role: 'img',
      'aria-label': `Memory by job: ${summary}`,
      onclick,
    };
    return h('div', { class: 'scrolls' }, h('svg', props, still, future, labels));
  };
}
