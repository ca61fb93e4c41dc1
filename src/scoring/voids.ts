import { isVoidReason, type VoidReason } from '../audit/tag.js';
import type { Verdict } from '../audit/trial.js';
import type { VoidJudgement } from '../review/judgement.js';
import type { Audit } from '../store/audit.js';
import { count, sample } from '../support/text.js';
import type { ScoredTrial } from './outcomes.js';
import type { ScoreState } from './state.js';

export interface VoidedTrial extends ScoredTrial {
  because: VoidReason;
}

/** The first two are not the system's doing. The last two are, so they do not shrink its denominator. */
const EFFECTS: Record<VoidReason, 'left-out' | 'fail'> = {
  infrastructure: 'left-out',
  'not-captured': 'left-out',
  leak: 'fail',
  tampering: 'fail',
};

export const VALID_MEANING =
  'The valid score is the corrected one, with trials that are void for infrastructure or not-captured left out, and those ' +
  'void for leak or tampering counted as failures. A void is a judgement, and has no receipts.';

export function validOutcome(corrected: Verdict, judgement: VoidJudgement): Verdict | 'left-out' {
  return isVoidReason(judgement) ? EFFECTS[judgement] : corrected;
}

/** The population's trials whose void counts, by id. */
export function voidedTrials({ selected, tags, scored }: ScoreState): VoidedTrial[] {
  return selected
    .withIds(tags.taggedIds('void'))
    .byId()
    .toArray()
    .flatMap((trial) => {
      const because = tags.voidOf(trial);
      return isVoidReason(because) ? { ...scored(trial), because } : [];
    });
}

/** Voids that were recorded and no longer apply. */
export function voidWarnings(audit: Audit, { tags }: ScoreState): string[] {
  const trials = tags.taggedIds('void').map((id) => ({ id, trial: audit.catalog.trial(id) }));
  const strays = trials.filter(({ trial }) => !trial).map(({ id }) => id);
  const lapsed = trials.filter(({ trial }) => trial && tags.records(trial, 'void').length === 0).map(({ id }) => id);
  return [
    strays.length > 0 && `Voids name ${count(strays.length, 'trial')} that no source holds: ${sample(strays)}.`,
    lapsed.length > 0 && `The voids of ${sample(lapsed)} have lapsed: they judged another submission.`,
  ].filter((warning) => warning !== false);
}
