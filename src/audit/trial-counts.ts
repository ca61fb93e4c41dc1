import { outcomeOf, type TrialSummary } from './trial.js';

export interface TrialCounts {
  tasks: number;
  trials: number;
  passes: number;
  failures: number;
  excluded: number;
}

export function countTrials(trials: readonly TrialSummary[]): TrialCounts {
  return countBunches(trials.map((trial) => ({ trial, count: 1 })));
}

/** Each trial stands for `count` of its task and outcome. */
export function countBunches(bunches: readonly { trial: TrialSummary; count: number }[]): TrialCounts {
  const totals = { pass: 0, fail: 0, excluded: 0 };
  const tasks = new Set<string>();
  for (const { trial, count } of bunches) {
    totals[outcomeOf(trial)] += count;
    tasks.add(trial.task);
  }
  return {
    tasks: tasks.size,
    trials: totals.pass + totals.fail + totals.excluded,
    passes: totals.pass,
    failures: totals.fail,
    excluded: totals.excluded,
  };
}
