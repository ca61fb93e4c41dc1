import { assessReplays, type Replay } from '../../assessment/replays.js';
import type { TrialComparison } from '../../assessment/trials.js';
import type { Correction } from '../../planning/corrections.js';
import { replayInputsOf } from '../../planning/plan.js';
import { withFullInputs } from '../../running/receipts.js';
import { type AuditState, gateOf } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { groupBy, unique } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { compareText } from '../../support/text.js';
import { loadedTaskOf } from '../loaded-task-of.js';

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
    const gate = gateOf(state, task);
    const stored = gate?.receipts ?? audit.receiptStore.receipts(task);
    if (stored.length === 0) continue;
    try {
      const loaded = await loadedTaskOf(audit, state, task);
      const receipts = gate?.receipts ?? withFullInputs(audit, stored, loaded.environment?.request);
      for (const kind of unique(receipts.map(({ inputs }) => inputs.kind))) {
        const trials = gate?.setting.kind === kind ? gate.trials : undefined;
        found.push(...assessReplays(await replayInputsOf(loaded, kind, state.tags, receipts, trials)).replays);
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warnings.push(`The replays of ${task} are left out: ${error.message}`);
    }
  }
  const faulty = new Set(state.corrections.flatMap(faultyInArchive));
  const sound = found.filter(({ trial }) => !faulty.has(trial));
  const replays = [...groupBy(sound, ({ trial }) => trial).values()].flatMap((own) =>
    WORST_FIRST.flatMap((wanted) => own.filter((replay) => replay.state === wanted)).slice(0, 1),
  );
  return { replays, warnings };
}

/** The trials whose archived results a verified finding with a cause sets aside. No replay should repeat those. */
function faultyInArchive({ purpose, state, trials }: Correction): string[] {
  const isFaulty = (one: TrialComparison): boolean =>
    purpose === 'environment' ? one.state !== 'no-signature' : purpose === 'harness' && one.state === 'would-change';
  return state === 'verified' ? trials.filter(isFaulty).map(({ trial }) => trial) : [];
}
