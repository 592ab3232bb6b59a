// SPDX-License-Identifier: BSD-2-Clause
// Usage: node fleet-log.mjs NODES INCIDENTS RECORDS [terse]
// Prints a made-up fleet's week, the same each time. Warnings fill it up to RECORDS.
// A terse log has only the members that the statistics need.
import { once } from 'node:events';

const [nodeCount, incidentCount, recordCount] = process.argv.slice(2, 5).map(Number);
const isTerse = process.argv[5] === 'terse';

const MIB = 2 ** 20;
const START_MS = Date.UTC(2026, 2, 2);
const WEEK_MS = 7 * 86400e3;
const PROGRAMS = ['python3', 'root.exe', 'java', 'gmx_mpi', 'cmsRun', 'R', 'blastn', 'julia'];

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const below = (count) => Math.floor(random() * count);

const nodes = Array.from({ length: nodeCount }, (_, index) => {
  const rack = Math.floor(index / Math.min(40, Math.ceil(nodeCount / 6)));
  const site = ['east', 'north', 'west'][
    Math.floor(rack / Math.ceil(Math.max(nodeCount / 120, 2)))
  ];
  const pool = index % 5 === 0 ? 'gpu' : index % 5 === 1 && rack % 2 ? 'himem' : 'batch';
  return {
    node: `wn${String(index + 1).padStart(4, '0')}`,
    boot_id: `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`,
    site,
    ...(isTerse ? {} : { groups: [`rack:${rack + 1}`, `pool:${pool}`] }),
    dry_run: site !== 'west',
  };
});

let lines = [];
let written = 0;

function record(node, atMs, event, members) {
  const time = new Date(START_MS + atMs).toISOString();
  const mono_ns = Math.round((atMs + 60e3) * 1e6);
  lines.push(JSON.stringify({ v: 1, time, mono_ns, event, ...node, ...members }));
  written++;
}

function job(domain, step, freed_bytes, growth_bytes) {
  const identity = {
    pid: 1000 + below(4e6),
    comm: PROGRAMS[below(PROGRAMS.length)],
    cgroup: `${domain}/step_${step}/user`,
  };
  if (isTerse) return identity;
  return {
    ...identity,
    ...{ uid: 1000, oom_score_adj: 0, unit: 'tree', tier: 'normal', shield: 'none' },
    ...{ priority: 'normal', processes: 1, dependants: 0, faults_per_s: growth_bytes >> 12 },
    ...{ freed_bytes, growth_bytes, kernel_size_bytes: freed_bytes, share_bytes: 0 },
    ...{ age_ms: 1000 + below(9e6), cpu_ms: below(1e6), badness: growth_bytes / MIB },
  };
}

function place(incident) {
  const limit_bytes = 2 ** (2 + below(3)) * 1024 * MIB;
  const domain = `/system.slice/slurmstepd.scope/job_${100 + below(6)}`;
  return { incident, domain, limit_bytes };
}

function warn(node, atMs, where, suspect) {
  const unreclaimable_bytes = Math.round(where.limit_bytes * 0.8);
  record(node, atMs, 'warn', { ...where, unreclaimable_bytes, ...(isTerse ? {} : { suspect }) });
}

function samplesUpTo(atMs, leakMs, victim, others) {
  return Array.from({ length: 12 }, (_, step) => {
    const jobs = [victim, ...others].map(({ pid, comm, freed_bytes }) => ({
      pid,
      comm,
      freed_bytes: Math.round(pid === victim.pid ? (freed_bytes * step) / 11 : freed_bytes),
    }));
    return {
      mono_ns: Math.round((atMs + 60e3 - leakMs * (1 - step / 11)) * 1e6),
      unreclaimable_bytes: jobs.reduce((sum, { freed_bytes }) => sum + freed_bytes, 0),
      jobs,
    };
  });
}

function addIncident(node, atMs, number) {
  const where = place(number);
  const { domain, limit_bytes } = where;
  const victim = job(domain, 0, limit_bytes * 0.375, (50 + below(400)) * MIB);
  const others = [0.375, 0.125, 0.125].map((part, i) => job(domain, i + 1, limit_bytes * part, 0));
  const leakMs = 2000 + below(60e3);
  const luck = random();

  warn(node, atMs - leakMs * 0.53, where, victim);
  if (luck > 0.004) {
    record(node, atMs, node.dry_run ? 'would_preempt' : 'preempt', {
      ...{ ...where, unreclaimable_bytes: limit_bytes, trigger: 'wall', policy: 'growth' },
      ...{ reaction_us: 200 + below(3000), co_runners: others.length, victim },
      ...(isTerse ? {} : { runners_up: others }),
    });
  }
  if (!isTerse)
    record(node, atMs, 'history', { ...where, samples: samplesUpTo(atMs, leakMs, victim, others) });
  if (luck <= 0.004 || (node.dry_run && luck < 0.99))
    record(node, atMs + 2 + below(30), 'kernel_kill', {
      ...where,
      oom_id: number,
      victim: luck < 0.3 ? victim : others[0],
    });
}

for (const node of nodes) record(node, 0, 'start', { degraded: [] });
for (let number = 1; number <= incidentCount; number++) {
  const atMs = 120e3 + (WEEK_MS * (number - random())) / incidentCount;
  // Trouble is uneven: a few nodes have most of it.
  addIncident(nodes[(Math.floor(random() ** 2.5 * nodeCount) * 7919) % nodeCount], atMs, number);
  while (written < (recordCount * number) / incidentCount) {
    const where = place(incidentCount + written);
    warn(nodes[below(nodeCount)], atMs, where, job(where.domain, 1, 900 * MIB, MIB));
  }
  if (lines.length > 1000 || number === incidentCount) {
    if (!process.stdout.write(lines.join('\n') + '\n')) await once(process.stdout, 'drain');
    lines = [];
  }
}
