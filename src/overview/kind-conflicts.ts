import { ownNameOf } from '../corrections/finding.js';
import type { ScoreState } from '../scoring/state.js';
import type { Audit } from '../store/audit.js';
import { sample } from '../support/text.js';

/** An ambiguity whose steps would pass trials that are tagged `defect`. They stay failures in the corrected score. */
export interface KindConflict {
  finding: string;
  task: string;
  trials: string[];
}

export function kindConflicts(audit: Audit, { findingStates, tags, scored }: ScoreState): KindConflict[] {
  const isKeptFailing = (id: string): boolean => {
    const trial = tags.isTagged(id) ? audit.catalog.trial(id) : undefined;
    const standings = trial && trial.exclusion === undefined ? Object.values(scored(trial).standings) : [];
    return standings.some(({ tag, corrected }) => tag === 'defect' && corrected === 'fail');
  };
  return findingStates.flatMap((one) => {
    const trials = one.kind === 'ambiguity' ? one.wouldChange.filter(isKeptFailing) : [];
    return trials.length > 0 ? { finding: ownNameOf(one), task: one.task, trials } : [];
  });
}

export function kindConflictText({ finding, trials }: KindConflict): string {
  return (
    `${finding} is an ambiguity, which corrects no score, yet it passes ${sample(trials)}, tagged defect. ` +
    `If the test is at fault: rescore finding set ${finding} --kind defect`
  );
}
