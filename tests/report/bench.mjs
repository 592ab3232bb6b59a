// SPDX-License-Identifier: BSD-2-Clause
// Times `oomward report` against jq, and the opening of its page. Run it as `make report-bench`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync } from 'node:fs';

import { launch, makeReport, nextFrame, OOMWARD, OUT, visit } from './browser.mjs';

const RUNS = 3;
const LOG = `${OUT}/bench.jsonl`;

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
const megabytes = (path) => Math.round(statSync(path).size / 1e6);

function writeLog(...sizes) {
  execFileSync('sh', ['-c', 'node tests/report/fleet-log.mjs "$@" >"$0"', LOG, ...sizes]);
}

function measure(...command) {
  const runs = Array.from({ length: RUNS }, () => {
    execFileSync('time', ['-f', '%U %S %M', '-o', `${OUT}/time`, ...command], { stdio: 'ignore' });
    return readFileSync(`${OUT}/time`, 'utf8').split(' ').map(Number);
  });
  return {
    seconds: median(runs.map(([user, system]) => user + system)),
    mebibytes: Math.round(median(runs.map(([, , kibibytes]) => kibibytes)) / 1024),
  };
}

function compareWithJq(incidents, records, form) {
  writeLog(1000, incidents, records, form);
  const ours = measure(OOMWARD, 'report', '--json', LOG);
  const jq = measure('jq', '-c', 'select(.event == "kernel_kill")', LOG);
  const ratio = jq.seconds / ours.seconds;
  const times = [ours, jq].map(({ seconds }) => `${seconds.toFixed(2)} s`).join(' | ');
  console.log(
    `| ${records} ${form} | ${incidents} | ${megabytes(LOG)} MB | ${times} | ${ratio.toFixed(1)} | ${ours.mebibytes} MiB |`,
  );
  assert.ok(ratio >= 2, 'the report should be twice as fast as jq');
  return ours;
}

async function timeOpening(address) {
  const browser = await launch();
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    await visit(browser, address, async (page) => {
      await nextFrame(page);
      times.push(await page.evaluate(() => performance.now()));
      assert.equal(await page.locator('a.node').count(), 1000);
    });
  }
  await browser.close();
  return Math.round(median(times));
}

console.log(
  '| Records | Incidents | Size | oomward | jq | Ratio | Memory |\n|---|---|---|---|---|---|---|',
);
const few = compareWithJq(1000, 250000, 'terse');
const many = compareWithJq(1000, 1000000, 'terse');
assert.ok(many.mebibytes <= few.mebibytes + 2, 'memory should not grow with the lines');
compareWithJq(50000, 1000000, 'terse');
compareWithJq(50000, 1000000, 'full');

const openingMs = await timeOpening(makeReport('bench', [LOG]));
console.log(
  `\nThe last log's page, of ${megabytes(`${OUT}/bench.html`)} MB, opens in ${openingMs} ms.`,
);
rmSync(LOG);
assert.ok(openingMs <= 2000, 'the page should open in 2 s');
