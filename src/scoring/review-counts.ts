import { outcomeOf } from '../audit/trial.js';
import { reviewStateOf } from '../review/progress.js';
import type { ScoreState } from './state.js';

/** Of the population. */
export interface ReviewCounts {
  /** Failures that are neither tagged nor void. */
  unreviewed: number;
  /** Trials on whose tag or void reviewers differ. */
  disputed: number;
  /** Passes with a judgement that counts, disputed ones among them. */
  passesRead: number;
}

export function reviewCounts({ byTask, selected, tags }: ScoreState): ReviewCounts {
  const failures = byTask.reduce((sum, { trial, count }) => sum + (outcomeOf(trial) === 'fail' ? count : 0), 0);
  const counts = { unreviewed: failures, disputed: 0, passesRead: 0 };
  for (const trial of selected.withIds(tags.judgedIds()).toArray()) {
    const outcome = outcomeOf(trial);
    const state = reviewStateOf({ outcome, tag: tags.judgement(trial), void: tags.voidOf(trial) });
    if (state === 'unreviewed') continue;
    if (state === 'disputed') counts.disputed++;
    if (outcome === 'fail') counts.unreviewed--;
    if (outcome === 'pass') counts.passesRead++;
  }
  return counts;
}
