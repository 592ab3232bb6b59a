// SPDX-License-Identifier: BSD-2-Clause
import { clock, now, seek, seekPlace, togglePlay } from './clock.js';
import { countUpTo } from './data.js';
import { button, choice, h } from './dom.js';
import { timeText } from './format.js';
import { isMiss } from './outcomes.js';
import { redraw } from './state.js';

const SLIDER_STEPS = 1000;
const BIN_COUNT = 160;
const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 16, 64];

/** Incidents along the track, with a mark above those the kernel won. @param {Incident[]} incidents */
export function trackHistogram(incidents) {
  const bins = d3.groups(
    incidents.filter(({ time }) => time >= clock.start && time <= clock.end),
    ({ time }) => Math.round((clock.placeOf(time) / clock.lengthMs) * BIN_COUNT),
  );
  const most = d3.max(bins, ([, inside]) => inside.length) ?? 1;
  const bars = bins.map(([bin, inside]) => {
    const style = {
      left: `${(100 * bin) / BIN_COUNT}%`,
      height: `${20 + (60 * inside.length) / most}%`,
    };
    return h('i', { class: inside.some(isMiss) && 'missed', style });
  });
  return h('div', { class: 'histogram', 'aria-hidden': 'true' }, bars);
}

/** @type {(incidents: Incident[], direction: 1 | -1) => void} */
export function stepToIncident(incidents, direction) {
  const index =
    direction > 0 ? countUpTo(incidents, now()) : countUpTo(incidents, now() - 0.01) - 1;
  clock.isPlaying = false;
  seek(incidents[index]?.time ?? (direction > 0 ? Infinity : clock.start));
}

/** @type {(view: View, histogram: Shape, isLive: boolean) => Shape[]} */
export function renderPlayer(view, histogram, isLive) {
  const moment = `${timeText(now(), clock.end - clock.start < 3600e3 ? 1 : 0)} UTC`;
  const slider = h('input', {
    type: 'range',
    max: SLIDER_STEPS,
    value: Math.round((clock.placeOf(now()) / clock.lengthMs) * SLIDER_STEPS),
    'aria-label': 'Time',
    'aria-valuetext': moment,
    oninput: (/** @type {{target: HTMLInputElement}} */ event) =>
      seekPlace((event.target.valueAsNumber / SLIDER_STEPS) * clock.lengthMs),
  });
  const setSpeed = (/** @type {string} */ speed) => {
    clock.speed = Number(speed);
    redraw();
  };
  return [
    h(
      'button',
      { type: 'button', class: 'play', onclick: togglePlay, title: 'Key: k' },
      clock.isPlaying ? 'Pause' : 'Play',
    ),
    button('‹', () => stepToIncident(view.incidents, -1), 'Back one incident (j)'),
    button('›', () => stepToIncident(view.incidents, 1), 'On one incident (l)'),
    h('div', { class: 'track' }, histogram, slider),
    h('time', null, moment),
    choice(
      'Speed',
      SPEEDS.map((speed) => [`${speed}`, `${speed}×`]),
      `${clock.speed}`,
      setSpeed,
    ),
    ...(isLive ? [button('Now', () => seek(Infinity))] : []),
  ];
}
