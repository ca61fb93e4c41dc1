import { Bench } from '../../rerun/bench.js';
import { assessReplays, type Replay } from '../../rerun/replays.js';
import { flakyInArchive } from '../../rerun/rules/flaky.js';
import type { AuditState } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { groupBy, unique } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { compareText } from '../../support/text.js';

/** A trial may have been both run and regraded. The report gives the result that is least favourable to the audit. */
const WORST_FIRST: Replay['state'][] = ['not-reproduced', 'error', 'reproduced'];

/** Every replay that has a receipt, whether a correction or `rerun --replay-all` asked for it. */
export async function recordedReplays(
  audit: Audit,
  state: AuditState,
): Promise<{ replays: Replay[]; warnings: string[] }> {
  const found: Replay[] = [];
  const warnings: string[] = [];
  for (const task of unique(state.trials.map((trial) => trial.task)).sort(compareText)) {
    const receipts = audit.evidence.receipts(task);
    if (receipts.length === 0) continue;
    try {
      const bench = await Bench.open(audit, task);
      const given = {
        receipts,
        original: bench.original,
        trials: bench.caseTrials(state.tags),
        archivedFlaky: flakyInArchive(bench.trials),
      };
      for (const kind of unique(receipts.map(({ inputs }) => inputs.kind))) {
        found.push(...assessReplays({ ...given, setting: bench.setting(kind) }).replays);
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warnings.push(`The replays of ${task} are left out: ${error.message}`);
    }
  }
  const replays = [...groupBy(found, ({ trial }) => trial).values()].flatMap((own) =>
    WORST_FIRST.flatMap((wanted) => own.filter((replay) => replay.state === wanted)).slice(0, 1),
  );
  return { replays, warnings };
}
