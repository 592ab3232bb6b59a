// SPDX-License-Identifier: BSD-2-Clause
// The moment on show. Each view lays its times along a track, which is what plays at an even pace.
import { redraw } from './state.js';

const FADE_MS = 6000;

export const clock = {
  /** Infinity follows the end, also as it moves. */
  time: Infinity,
  isPlaying: false,
  speed: 1,
  start: 0,
  end: 0,
  lengthMs: 0,
  placeOf: d3.scaleLinear(),
};

/** @param {View['track']} track */
export function setTrack(track) {
  clock.placeOf = d3
    .scaleLinear()
    .domain(track.map(([time]) => time))
    .range(track.map(([, playedMs]) => playedMs))
    .clamp(true);
  clock.start = track[0][0];
  [clock.end, clock.lengthMs] = track[track.length - 1];
}

/** A track that plays in real time, as far as the bounds allow.
 * @type {(start: number, end: number, leastMs: number, mostMs: number) => View['track']} */
export function evenTrack(start, end, leastMs, mostMs) {
  const lengthMs = end > start ? Math.min(Math.max(end - start, leastMs), mostMs) : 0;
  return [
    [start, 0],
    [end, lengthMs],
  ];
}

/** A track in real time whose quiet stretches are cut short.
 * @type {(times: number[], longestGapMs: number) => View['track']} */
export function cutTrack(times, longestGapMs) {
  const sorted = d3.sort(new Set(times.filter(Number.isFinite)));
  let playedMs = 0;
  if (sorted.length < 2) return evenTrack(sorted[0], sorted[0], 0, 0);
  return sorted.map((time, i) => {
    playedMs += i ? Math.min(time - sorted[i - 1], longestGapMs) : 0;
    return [time, playedMs];
  });
}

export function now() {
  return Math.min(Math.max(clock.time, clock.start), clock.end);
}

/** 1 for what happens now, down to 0 for what is long past. @param {number} time */
export function freshness(time) {
  if (!Number.isFinite(time) || !clock.lengthMs) return 0;
  return Math.max(0, 1 - (clock.placeOf(now()) - clock.placeOf(time)) / FADE_MS);
}

/** @param {number} time */
export function seek(time) {
  clock.time = time < clock.end ? time : Infinity;
  redraw();
}

/** @param {number} playedMs */
export function seekPlace(playedMs) {
  seek(playedMs < clock.lengthMs ? clock.placeOf.invert(playedMs) : Infinity);
}

export function togglePlay() {
  clock.isPlaying = !clock.isPlaying;
  seek(clock.isPlaying && now() >= clock.end ? clock.start : clock.time);
}

/** @param {number} elapsedMs since the previous frame */
export function advance(elapsedMs) {
  seekPlace(clock.placeOf(now()) + elapsedMs * clock.speed);
  clock.isPlaying = clock.time !== Infinity;
}
