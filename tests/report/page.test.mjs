// SPDX-License-Identifier: BSD-2-Clause
// The page, on made-up logs.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import {
  fleetLog,
  follow,
  launch,
  makeReport,
  nextFrame,
  slideTo,
  textOf,
  visit,
} from './browser.mjs';

const fleet = makeReport('fleet', ['-'], fleetLog(240, 5000, 0));

function logOf(records) {
  const line = (record, second) => {
    const time = new Date(Date.UTC(2026, 2, 1, 12, 0, second)).toISOString();
    return JSON.stringify({
      v: 1,
      time,
      mono_ns: second * 1e9,
      boot_id: 'b',
      node: 'n',
      ...record,
    });
  };
  return records.map(line).join('\n');
}

const focused = (page) => page.evaluate(() => document.activeElement.getAttribute('aria-label'));

async function countsOnMap(page) {
  const counts = await page
    .locator('a.node')
    .evaluateAll((cells) => cells.map(({ title }) => title));
  return counts.reduce(
    (sum, title) => sum + Number(/: ([\d,]+)/.exec(title)[1].replace(',', '')),
    0,
  );
}

async function nodesLieWhereTheirGroupsCross(page) {
  assert.equal(await page.locator('a.node').count(), 240);
  const cell = page.locator('tr:has(th:text-is("rack:2")) td').nth(1);
  assert.equal(await textOf(page, '.map thead th'), 'pool:batch\npool:gpu\npool:himem');
  assert.equal(await cell.locator('a[title$="east, rack:2, pool:gpu"]').count(), 8);
  assert.equal(await cell.locator('a').count(), 8);
  assert.ok(await page.locator('a.node.missed').count());
  await page.getByLabel('Columns').selectOption('none');
  await page.waitForSelector('.map thead', { state: 'detached' });
  await page.getByLabel('Outcome').selectOption('lost_race');
  assert.match(await textOf(page, 'td .badge'), /^(▲lost race\n?)+$/);
}

async function timeGoesBothWays(page) {
  assert.equal(await countsOnMap(page), 5000);
  await slideTo(page, 500);
  assert.ok(Math.abs((await countsOnMap(page)) - 2500) < 5);
  await slideTo(page, 0);
  assert.equal(await countsOnMap(page), 0);

  await page.getByRole('button', { name: 'Play' }).click();
  await page.waitForSelector('a.node b');
  await page.getByRole('button', { name: 'Pause' }).click();
  const paused = await textOf(page, 'time');
  await page.waitForTimeout(200);
  assert.equal(await textOf(page, 'time'), paused);

  // At its first speed, the rest would take a minute.
  await page.getByLabel('Speed').selectOption('64');
  await page.getByRole('button', { name: 'Play' }).click();
  await page.waitForFunction(() => document.querySelector('[type=range]').value === '1000');
  assert.equal(await countsOnMap(page), 5000);
}

async function theKeyboardIsEnough(page) {
  for (let tabs = 0; !(await focused(page))?.startsWith('wn0001'); tabs++) {
    assert.ok(tabs < 10);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('ArrowRight');
  assert.match(await focused(page), /^wn0006/);
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.press('ArrowDown');
  assert.match(await focused(page), /pool:gpu$/);
  await page.getByLabel('Find a node').fill('WN0001');
  await page.keyboard.press('Enter');
  await page.waitForSelector('h1:has-text("wn0001")');

  await page.keyboard.press('j');
  const earlier = await textOf(page, 'time');
  await page.keyboard.press('l');
  assert.ok((await textOf(page, 'time')) > earlier);
  await page.keyboard.press('Escape');
  await page.waitForSelector('.map');
}

async function marksFadeAndOldDetailsAreSaidToBeGone(page) {
  await follow(page, page.locator('a.node[title^="wn0001:"]'));
  await page.keyboard.press('j');
  await nextFrame(page);
  const opacities = await page
    .locator('.marks .badge')
    .evaluateAll((marks) => marks.map(({ style }) => Number(style.opacity)));
  assert.ok(opacities.includes(1) && Math.min(...opacities) < 1, `${opacities}`);
  await slideTo(page, 100);
  await follow(page, page.locator('td a').first());
  assert.match(await textOf(page, '.note'), /report on fewer logs/);
}

async function followsTheTheme(page) {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), 'rgb(17, 20, 26)');
  await page.getByRole('button', { name: 'Light' }).click();
  assert.equal(await background(), 'rgb(244, 245, 247)');
}

// Each name, and how it must be shown.
const NAMES = [
  ...[
    'a) Z 1 (',
    `"'\\`,
    '%n/%',
    '$(x)',
    '</script>',
    '<img src=x onerror=alert(1)>',
    '<!--',
    '__proto__',
  ].map((name) => [name, name]),
  ['cut\ufffd', 'cut\ufffd'],
  ['a\nb', 'a\\x0ab'],
  ['\x1b[2J', '\\x1b[2J'],
  ['a\u202eb', 'a\\u{202e}b'],
  ['', '(no name)'],
];

function namesReport() {
  const records = NAMES.flatMap(([name], i) => {
    const where = { node: `n${name}`, site: name, groups: [name], domain: `/${name}`, incident: 1 };
    const victim = { pid: i + 1, comm: name, cgroup: `/${name}`, freed_bytes: 9e8 };
    const samples = [0, 1].map((at) => ({
      mono_ns: 1 + at,
      unreclaimable_bytes: 9e8,
      jobs: [victim],
    }));
    return [
      { event: 'history', ...where, limit_bytes: 1e9, samples },
      { event: 'would_preempt', ...where, limit_bytes: 1e9, victim, runners_up: [victim] },
      { event: 'kernel_kill', ...where, oom_id: 1, victim },
    ];
  });
  return makeReport('names', ['-'], logOf(records));
}

async function namesStayText(page) {
  for (const [i, [name, shown]] of NAMES.entries()) {
    await follow(page, page.locator(`a.node[href="#/node/${encodeURIComponent(`n${name}`)}"]`));
    assert.ok((await textOf(page, '.bar b')).includes(shown), shown);
    await follow(page, page.locator('td a'));
    for (const place of ['.verdict', '.chart', '[aria-label="Why this job"]'])
      assert.ok(
        (await textOf(page, place)).includes(`${shown} (${i + 1})`),
        `${shown} in ${place}`,
      );
    assert.equal(await page.locator('img').count(), 0);
    await follow(page, page.getByRole('link', { name: 'Fleet' }));
  }
}

async function everyViewOfASparseLog(page, verdict) {
  await follow(page, page.locator('a.node'));
  assert.doesNotMatch(await textOf(page, '#view'), /NaN|undefined|null|Infinity/);
  await follow(page, page.locator('td a').first());
  assert.match(await textOf(page, '.verdict'), verdict);
  assert.doesNotMatch(await textOf(page, '#view'), /NaN|undefined|null|Infinity/);
}

/** An hour at rest, and then a leak of ten seconds. */
function restReport() {
  const where = { domain: '/slot', incident: 1, limit_bytes: 1e9, mono_ns: 3700e9 };
  const sample = (second, bytes) => ({
    mono_ns: second * 1e9,
    unreclaimable_bytes: bytes,
    jobs: [{ pid: 7, comm: 'hog', freed_bytes: bytes }],
  });
  const samples = [sample(90, 5e8), sample(3692, 6e8), sample(3696, 8e8), sample(3700, 1e9)];
  const time = '2026-03-01T12:00:00Z';
  const records = [
    { event: 'preempt', ...where, time, victim: { pid: 7, comm: 'hog' } },
    { event: 'history', ...where, time, samples },
  ];
  return makeReport('rest', ['-'], logOf(records));
}

async function aRestIsNoSlowLeak(page) {
  await follow(page, page.locator('td a.whole'));
  assert.match(await textOf(page, '.chart .axis.middle'), /^−1[0-2] s\n/);
}

const cases = {
  'nodes lie where their groups cross': [fleet, nodesLieWhereTheirGroupsCross],
  'time plays, pauses and goes both ways': [fleet, timeGoesBothWays],
  'the keyboard is enough': [fleet, theKeyboardIsEnough],
  'marks fade, and missing details are explained': [fleet, marksFadeAndOldDetailsAreSaidToBeGone],
  'it follows the theme': [fleet, followsTheTheme, { colorScheme: 'dark' }],
  'names stay text': [namesReport(), namesStayText],
  'a rest before a leak is drawn flat': [restReport(), aRestIsNoSlowLeak],
  'a kernel log without dates': [
    makeReport('dmesg', ['--kernel-log', '-'], '[ 90.5] Out of memory: Killed process 7 (hog)'),
    (page) => everyViewOfASparseLog(page, /killed hog \(7\)\. No agent was watching/),
  ],
  'a log with only the required members': [
    makeReport(
      'terse',
      ['-'],
      logOf([
        { event: 'start' },
        { event: 'preempt', domain: '/', victim: { pid: 7, comm: 'hog' } },
      ]),
    ),
    (page) => everyViewOfASparseLog(page, /oomward killed hog \(7\)/),
  ],
  'an empty log': [
    makeReport('empty', ['-'], ''),
    async (page) => assert.match(await textOf(page, '.verdict'), /no OOM kill/),
  ],
};

test('the page', async (t) => {
  const browser = await launch();
  t.after(() => browser.close());
  for (const [name, [address, use, options]] of Object.entries(cases))
    await t.test(name, () => visit(browser, address, use, options));
});
