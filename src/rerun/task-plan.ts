import type { Receipt } from '../audit/run.js';
import type { Finding } from '../corrections/finding.js';
import type { TagBook } from '../review/tag-book.js';
import type { Bench } from './bench.js';
import { assessPlanned, type Correction } from './corrections.js';
import { planCorrections } from './plan.js';
import { type Preview, previewOf } from './preview.js';
import { assessReplays, type Replay } from './replays.js';
import { flakyInArchive } from './rules/flaky.js';
import type { Demand } from './rules/ledger.js';

export interface TaskStanding {
  corrections: Correction[];
  replays: Replay[];
  previews: Preview[];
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
  { replayAll, preview }: { replayAll: boolean; preview: boolean },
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
      if (preview) {
        const previewed = corrections.map(previewOf);
        const demands = distinct(previewed.flatMap((one) => one.demands));
        return {
          corrections,
          replays: [],
          previews: previewed.flatMap((one) => one.previews),
          demands,
          laterDemands: [],
        };
      }
      const replayed = replayCase ? assessReplays(replayCase) : { replays: [], demands: [] };
      const demands = distinct([...corrections.flatMap(demandsWorthMeeting), ...replayed.demands]);
      const now = new Set(demands.map(({ id }) => id));
      const later = distinct(corrections.flatMap((correction) => correction.laterDemands));
      const laterDemands = later.filter(({ id }) => !now.has(id));
      return { corrections, replays: replayed.replays, previews: [], demands, laterDemands };
    },
  };
}

/** Once a trial has rejected a correction, its other trials are not run. Its controls all are, to tell what is at fault. */
function demandsWorthMeeting({ state, controls, demands }: Correction): Demand[] {
  const rejectedByTrial = state === 'rejected' && controls.every((control) => control.state === 'held');
  return rejectedByTrial ? demands.filter((demand) => demand.state === 'done') : demands;
}

function distinct(demands: readonly Demand[]): Demand[] {
  return [...new Map(demands.map((demand) => [demand.id, demand])).values()];
}
