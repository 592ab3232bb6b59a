// SPDX-License-Identifier: BSD-2-Clause
// Times are milliseconds since 1970, or -Infinity where a log has none. Sizes are KiB.

declare const d3: typeof import('d3-array') & typeof import('d3-scale') & typeof import('d3-shape');

type Shape = import('./dom.js').Shape;
type Outcome = keyof typeof import('./outcomes.js').OUTCOMES;

type Spread = { count: number } & Record<'min' | 'p50' | 'p90' | 'p99' | 'max', number>;

/** As in `oomward report --json`. */
interface Statistics extends Record<Outcome, number> {
  preemptions: number;
  missed: number;
  kernel_events: number;
  saved_co_runners: number;
  co_runners_killed: number;
  saved_jobs_percent: number | null;
  precision: number | null;
  recall: number | null;
  victim_agreement: number | null;
  lead_ms: { from_decision: Spread; from_warning: Spread };
  reaction_us: Spread;
}

/** What user/report/page_data.c writes. */
interface PageData extends Statistics {
  verdict: string;
  window_ms: number;
  input: { records: number; kernel_lines: number };
  sites: (Statistics & { name: string })[];
  nodes: (Statistics & { name: string })[];
  node_sites: number[][];
  node_groups: number[][];
  origin_ms: number;
  end: number;
  incidents: any[][];
  warnings: number[][];
  samples: number[][];
  outcomes: Outcome[];
  names: string[];
}

interface Job {
  pid: number;
  comm: string;
  size: number;
}

/** `cgroup` and `workload` are places in `names`. */
interface PlacedJob extends Job {
  cgroup: number;
  workload: number;
}

interface Candidate extends PlacedJob {
  growth: number;
  age_ms: number;
  badness: number;
  shield?: string;
  tier?: string;
  terms: Record<string, number>;
}

interface Details {
  policy?: string;
  reason?: string;
  reaction_us?: number;
  co_runners?: number;
  same_victim?: boolean;
  uptime_ms: number;
  jobs: Candidate[];
  kills: PlacedJob[];
}

interface Incident {
  key: string;
  time: number;
  node: FleetNode;
  domain: string;
  outcome: Outcome;
  trigger: string;
  pid: number;
  comm: string;
  limit: number;
  used: number;
  warnedMsBefore: number | null;
  kernelMsAfter: number | null;
  killCount: number;
  loopSize: number;
  details?: Details;
}

interface Sample {
  time: number;
  limit: number;
  used: number;
  jobs: Job[];
}

/** Every list is oldest first. */
interface Domain {
  path: string;
  samples: Sample[];
  warnings: Sample[];
  incidents: Incident[];
}

interface FleetNode {
  name: string;
  site: string;
  groups: string[];
  statistics: Statistics;
  incidents: Incident[];
  misses: Incident[];
  warningRows: number[][];
  sampleRows: number[][];
}

interface Fleet {
  data: PageData;
  start: number;
  end: number;
  nodes: Map<string, FleetNode>;
  incidents: Incident[];
}

/** A view is made once for its data, and rendered for each frame. */
interface View {
  title: string;
  trail: [text: string, link: string][];
  /** Pairs of a time and the milliseconds of playing that lead up to it. */
  track: [time: number, playedMs: number][];
  incidents: Incident[];
  render(): import('./dom.js').Part[];
}
