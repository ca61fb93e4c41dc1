import type { Receipt } from '../audit/run.js';
import type { Finding } from '../corrections/finding.js';
import type { TagBook } from '../review/tag-book.js';
import type { Bench } from './bench.js';
import { assessPlanned, type Correction } from './corrections.js';
import { planCorrections } from './plan.js';
import { assessReplays, type Replay } from './replays.js';
import { flakyInArchive } from './rules/flaky.js';
import type { Demand } from './rules/ledger.js';

export interface TaskStanding {
  corrections: Correction[];
  replays: Replay[];
  demands: Demand[];
  /** Those that wait for controls. */
  laterDemands: Demand[];
}

/** All that a rerun wants of one task. */
export interface TaskPlan {
  bench: Bench;
  /** Add each new receipt here. */
  receipts: Receipt[];
  /** What the receipts so far show, and which runs they call for. */
  standing(): TaskStanding;
}

export async function planTask(
  bench: Bench,
  findings: readonly Finding[],
  tags: TagBook,
  replayAll: boolean,
): Promise<TaskPlan> {
  const receipts = bench.audit.evidence.receipts(bench.task.id);
  const planned = await planCorrections(bench, findings, tags, receipts);
  const replayCase = replayAll && {
    setting: bench.setting('run'),
    original: bench.original,
    trials: bench.caseTrials(tags),
    archivedFlaky: flakyInArchive(bench.trials),
    receipts,
  };
  return {
    bench,
    receipts,
    standing() {
      const corrections = planned.map((correction) => assessPlanned(correction, bench.environment?.resolved));
      const replayed = replayCase ? assessReplays(replayCase) : { replays: [], demands: [] };
      const demands = distinct([...corrections.flatMap((correction) => correction.demands), ...replayed.demands]);
      const now = new Set(demands.map(({ id }) => id));
      const later = distinct(corrections.flatMap((correction) => correction.laterDemands));
      return { corrections, replays: replayed.replays, demands, laterDemands: later.filter(({ id }) => !now.has(id)) };
    },
  };
}

function distinct(demands: readonly Demand[]): Demand[] {
  return [...new Map(demands.map((demand) => [demand.id, demand])).values()];
}
