// SPDX-License-Identifier: BSD-2-Clause
// Headless Chromium and the command under test. CHROMIUM and OOMWARD name other ones.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

import { chromium } from '../../web/node_modules/playwright-core/index.mjs';

export const OOMWARD = process.env.OOMWARD ?? 'build/bin/oomward';
export const OUT = process.env.OUT ?? 'build/report';
mkdirSync(OUT, { recursive: true });

export function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

export function fleetLog(...sizes) {
  const options = { maxBuffer: 2 ** 28 };
  return execFileSync(process.execPath, ['tests/report/fleet-log.mjs', ...sizes], options);
}

/** Runs `report --html`, and returns the page's address. */
export function makeReport(name, options, input) {
  const path = `${OUT}/${name}.html`;
  execFileSync(OOMWARD, ['report', '--html', path, ...options], { input });
  return pathToFileURL(path).href;
}

/** Fails on any console message, dialog or exception, and on a request that is not allowed. */
export async function visit(browser, address, use, { alsoAllowed = [], ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, ...options });
  const troubles = [];
  page.on('console', (message) => troubles.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => troubles.push(error.stack));
  page.on('dialog', (dialog) => troubles.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => {
    if (![address, ...alsoAllowed].includes(request.url()))
      troubles.push(`request: ${request.url()}`);
  });
  try {
    await page.goto(address);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(troubles, []);
  }
}

/** The page draws once a frame. */
export function nextFrame(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
}

export async function textOf(page, selector) {
  await page.waitForSelector(selector);
  await nextFrame(page);
  return (await page.locator(selector).allTextContents()).join('\n').replaceAll('\u00a0', ' ');
}

/** `place` is from 0 to 1000. */
export async function slideTo(page, place) {
  await page.getByRole('slider').fill(String(place));
  await nextFrame(page);
}

/** Follows a link, and waits for the view that it leads to. */
export async function follow(page, link) {
  const heading = await page.waitForSelector('h1');
  await link.click();
  await heading.waitForElementState('hidden');
}
