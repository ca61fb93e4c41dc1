import type { Correction } from '../planning/corrections.js';
import { type NeededRun, ReceiptLookup } from '../running/lookup.js';

/**
 * The replays of the trials that are tagged as the correction is, and whose first corrected run is due. The rules ask for
 * one as soon as its trial changes. If the trial does not, the replay still serves the finding's next version.
 */
export function likelyReplays({ gate, own, neededRuns }: Correction, due: ReadonlyMap<string, unknown>): NeededRun[] {
  if (gate?.setting.kind !== 'run' || gate.evidence) return [];
  const isSuspect = (tag: unknown): boolean => own.some(({ kind }) => kind === tag);
  const suspects = new Set(gate.trials.filter(({ tags }) => Object.values(tags).some(isSuspect)).map(({ id }) => id));
  const firsts = neededRuns.filter(
    ({ id, repeat, subject }) => repeat === 1 && due.has(id) && suspects.has(subject.name),
  );
  if (firsts.length === 0) return [];
  const lookup = new ReceiptLookup(gate.receipts);
  return firsts.flatMap(({ subject }) => lookup.find(gate.setting, gate.original, subject).runs);
}
