import type { Verdict } from '../audit/trial.js';
import type { Judgement } from '../review/judgement.js';
import type { GateContext } from './context.js';
import type { Comparison, ComparisonRule } from './would-change.js';

export interface TrialComparison extends Comparison {
  trial: string;
  metric: string;
  archived: Verdict;
  tag: Judgement;
  /** Whether its tags are about other tests than those that its change would rest on. */
  otherTestsTagged: boolean;
}

/** Each metric of each trial is judged by itself. */
export function compareTrials(context: GateContext, compare: ComparisonRule): TrialComparison[] {
  return context.gate.trials.flatMap((trial) =>
    Object.entries(trial.verdicts).map(([metric, archived]) => {
      const comparison = compare(context, trial, metric);
      const named = trial.taggedTests?.[metric];
      // A loss needs one failing test, and a gain every test that failed.
      const otherTestsTagged =
        !!named && !comparison.tests[archived === 'pass' ? 'some' : 'every']((id) => named.includes(id));
      return { trial: trial.id, metric, archived, tag: trial.tags[metric] ?? null, otherTestsTagged, ...comparison };
    }),
  );
}
