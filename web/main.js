// SPDX-License-Identifier: BSD-2-Clause
// The frame around the views: where the reader is, the player, and fresh data for a live page.
import { advance, clock, seek, setTrack, togglePlay } from './clock.js';
import { unpackFleet } from './data.js';
import { button, draw, h, note } from './dom.js';
import { fleetView } from './fleet.js';
import { incidentView } from './incident.js';
import { nodeView } from './node.js';
import { badge } from './outcomes.js';
import { renderPlayer, stepToIncident, trackHistogram } from './player.js';
import { chosen, redraw, redraws } from './state.js';

const POLL_MS = 1000;
const POLL_TIMEOUT_MS = 5000;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {PageData | null} */
const embedded = JSON.parse(byId('data').textContent ?? 'null');
const isLive = !embedded;

/** @type {{fleet: Fleet, view: View, histogram: Shape} | undefined} */
let shown;
let isConnected = true;
let isDark = false;
let frameRequest = 0;
let lastFrameMs = 0;

/** A link to what the data no longer holds leads to the level above. @type {(fleet: Fleet) => View} */
function viewForLocation(fleet) {
  const [, , name, key] = location.hash.split('/');
  const nodes = [...fleet.nodes.values()];
  const node =
    isLive && !location.hash
      ? nodes[0]
      : nodes.find((each) => encodeURIComponent(each.name) === name);
  const incident = key && node?.incidents.find((each) => each.key === key);
  if (incident) return incidentView(fleet, incident);
  return node ? nodeView(fleet, node) : fleetView(fleet);
}

/** @param {Fleet} fleet */
function show(fleet) {
  const view = viewForLocation(fleet);
  setTrack(view.track);
  shown = { fleet, view, histogram: trackHistogram(view.incidents) };
  document.title = `${view.title} · oomward`;
  render();
}

/** @param {boolean} dark */
function setTheme(dark) {
  isDark = dark;
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  redraw();
}

/** @param {View['trail']} trail */
function renderHeader(trail) {
  const links = trail.map(([text, href], i) =>
    h('a', { href, 'aria-current': i === trail.length - 1 && 'page' }, text),
  );
  const status = isConnected
    ? badge('good', '●', 'live')
    : badge('bad', '✕', 'not connected; trying again');
  return [
    h('b', { class: 'brand' }, 'oomward'),
    h('nav', { 'aria-label': 'Levels' }, links),
    h('span', { role: 'status' }, isLive && status),
    button(isDark ? 'Light' : 'Dark', () => setTheme(!isDark)),
  ];
}

function render() {
  const playable = clock.lengthMs > 0 && shown;
  draw(byId('top'), renderHeader(shown?.view.trail ?? []));
  draw(byId('view'), h('main', null, shown?.view.render() ?? note('Waiting for data…')).children);
  draw(byId('player'), playable ? renderPlayer(playable.view, playable.histogram, isLive) : []);
}

/** @param {number} frameMs */
function drawFrame(frameMs) {
  frameRequest = 0;
  if (clock.isPlaying) advance(lastFrameMs ? Math.min(frameMs - lastFrameMs, 250) : 0);
  lastFrameMs = clock.isPlaying ? frameMs : 0;
  render();
}

function navigate() {
  if (!shown) return;
  const wasIncident = shown.view.trail.length > 2;
  clock.isPlaying = false;
  chosen.extraRows = 0;
  byId('view').replaceChildren();
  show(shown.fleet);
  // An incident opens at its end. The fleet and its nodes share one moment.
  if (shown.view.trail.length > 2 || (wasIncident && isLive)) seek(Infinity);
  scrollTo(0, 0);
  document.querySelector('h1')?.focus();
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const isTyping = /** @type {Element} */ (event.target).matches('select, [type=search]');
  if (!shown || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const { incidents, trail } = shown.view;
  if (event.key === 'k') togglePlay();
  else if (event.key === 'j') stepToIncident(incidents, -1);
  else if (event.key === 'l') stepToIncident(incidents, 1);
  else if (event.key === 'Escape' && trail.length > 1) location.hash = trail[trail.length - 2][1];
}

async function fetchData() {
  try {
    const answer = await fetch('data.json', {
      cache: 'no-store',
      signal: AbortSignal.timeout(POLL_TIMEOUT_MS),
    });
    return answer.ok ? /** @type {PageData} */ (await answer.json()) : null;
  } catch {
    return null;
  }
}

async function poll() {
  if (!document.hidden) {
    const data = await fetchData();
    isConnected = Boolean(data);
    if (data) show(unpackFleet(data));
    else render();
  }
  setTimeout(poll, POLL_MS);
}

redraws.addEventListener('wanted', () => {
  frameRequest ||= requestAnimationFrame(drawFrame);
});
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
prefersDark.addEventListener('change', () => setTheme(prefersDark.matches));
setTheme(prefersDark.matches);
addEventListener('hashchange', navigate);
addEventListener('keydown', handleKey);
if (embedded) show(unpackFleet(embedded));
else poll();
