// SPDX-License-Identifier: BSD-2-Clause
// The page, on a real kernel: live while a guest runs watched.sh, and then that guest's report.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { follow, launch, OUT, slideTo, textOf, visit } from './browser.mjs';

async function unusedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

function startGuest(port) {
  const options = ['--out', OUT, '--forward', port, '--script', 'tests/report/watched.sh'];
  const guest = spawn('tests/guest/run', ['--untimed', ...options], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(guest, 'close');
  const isServing = new Promise((tell) => {
    ended.then(() => tell(false));
    createInterface(guest.stdout).on('line', (line) => {
      console.log(line);
      if (line === 'The page is served') tell(true);
    });
  });
  return { isServing, ended };
}

async function seesAnIncidentHappen(page) {
  assert.match(await textOf(page, '[role=status] .badge'), /live/);
  await page.waitForSelector('.domain:has(h3:text-is("/slot")) .job:has-text("service")');
  const rows = page.locator('[aria-label=Incidents] tbody tr');
  const before = await rows.count();
  await page.waitForSelector('.bar .job:has-text("watched")');
  await page.screenshot({ path: `${OUT}/live.png` });
  await rows.nth(before).waitFor();
  await follow(page, rows.first().getByRole('link'));
  assert.match(await textOf(page, '.chart'), /watched \(\d+\)/);
}

async function leakerMebibytes(page) {
  return Number(/leaker \(\d+\)([\d.]+)(?: MiB)?/.exec(await textOf(page, '.chart'))[1]);
}

async function goesFromFleetToIncident(page) {
  assert.match(await textOf(page, '.verdict'), /headed off 1 of 1 .*killed 1 job and lost no race/);
  await page.screenshot({ path: `${OUT}/fleet.png` });

  await follow(page, page.locator('a.node'));
  assert.match(await textOf(page, '.bar .dead'), /^✕ <\/script>/);
  await page.screenshot({ path: `${OUT}/node.png` });
  await slideTo(page, 0);
  assert.equal(await page.locator('.dead').count(), 0);
  await slideTo(page, 1000);

  await follow(page, page.locator('tr:has-text("anticipated") a'));
  assert.match(
    await textOf(page, '.verdict'),
    /would have killed leaker .* kernel killed service .* 3 other/,
  );
  assert.match(
    await textOf(page, '[aria-label="Why this job"]'),
    /leaker .* chiefly because it had lately taken more/,
  );
  assert.match(
    await textOf(page, '.chart'),
    /limit 400 MiB.*oomward would have killed.*the kernel killed/,
  );
  await page.screenshot({ path: `${OUT}/incident.png` });
  const atWall = await leakerMebibytes(page);
  assert.ok(atWall > 140, `${atWall}`);
  await slideTo(page, 700);
  assert.ok((await leakerMebibytes(page)) < atWall);
}

test('the page, from a guest', async (t) => {
  const port = await unusedPort();
  const guest = startGuest(port);
  assert.ok(await guest.isServing, 'the guest served no page');
  const browser = await launch();
  t.after(() => browser.close());

  const address = `http://127.0.0.1:${port}/`;
  const alsoAllowed = [`${address}data.json`];
  await t.test('the live page changes', () =>
    visit(browser, address, seesAnIncidentHappen, { alsoAllowed }),
  );
  assert.deepEqual(await guest.ended, [0, null]);

  const report = pathToFileURL(`${OUT}/6.1-watched/watched/report.html`).href;
  await t.test('the report goes from fleet to incident', () =>
    visit(browser, report, goesFromFleetToIncident),
  );
});
