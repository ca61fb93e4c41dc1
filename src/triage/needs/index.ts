import { isEmpty, oncePer, type TrialView } from '../rule.js';
import { choiceGapsOf } from './choice-gaps.js';
import { attemptOf, type Gap } from './gap.js';
import { nameGapsOf } from './name-gaps.js';
import { wordingGapsOf } from './wording-gaps.js';

export type { Gap } from './gap.js';

/** What a trial's failing tests need and its submission lacks, each with the sentence that settles it, if any does. */
export const gapsOf = oncePer(find);

/** A submission that is empty, or was never applied, lacks everything. */
export const wasTested = oncePer((view: TrialView) => !view.trial.facts.applyFailed && !isEmpty(view));

async function find(view: TrialView): Promise<Gap[]> {
  if (!view.instruction || !wasTested(view)) return [];
  const attempt = attemptOf(view);
  const gaps = [...(await nameGapsOf(attempt)), ...wordingGapsOf(attempt), ...choiceGapsOf(attempt)];
  // Without the submission, only what an error or an assertion itself reports can be told.
  return view.trial.submission ? gaps : gaps.filter(({ evidence }) => evidence.test !== undefined);
}
