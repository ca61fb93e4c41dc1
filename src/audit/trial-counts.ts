import { outcomeOf, type TrialSummary } from './trial.js';

export interface TrialCounts {
  tasks: number;
  trials: number;
  passes: number;
  failures: number;
  excluded: number;
}

export function countTrials(trials: readonly TrialSummary[]): TrialCounts {
  const totals = { pass: 0, fail: 0, excluded: 0 };
  const tasks = new Set<string>();
  for (const trial of trials) {
    totals[outcomeOf(trial)]++;
    tasks.add(trial.task);
  }
  return {
    tasks: tasks.size,
    trials: trials.length,
    passes: totals.pass,
    failures: totals.fail,
    excluded: totals.excluded,
  };
}
