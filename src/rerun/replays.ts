import type { Case } from './rules/case.js';
import { flakyTests } from './rules/flaky.js';
import { type Demand, Ledger } from './rules/ledger.js';
import { replayMismatch, subjectOf } from './rules/would-change.js';

export interface Replay {
  trial: string;
  task: string;
  state: 'reproduced' | 'not-reproduced' | 'error' | 'not-tried' | 'no-submission';
  detail?: string;
}

export type ReplayCase = Pick<Case, 'setting' | 'original' | 'trials' | 'receipts' | 'archivedFlaky'>;

/** Whether each scored trial of a task gives its archived result under the original evaluator. */
export function assessReplays({ setting, original, trials, receipts, archivedFlaky }: ReplayCase): {
  replays: Replay[];
  demands: Demand[];
} {
  const ledger = new Ledger(setting, receipts);
  const flaky = flakyTests(receipts, archivedFlaky, []);
  const replays = trials
    .filter(({ outcome }) => outcome !== 'excluded')
    .map((trial): Replay => {
      const names = { trial: trial.id, task: setting.task };
      const subject = subjectOf(trial);
      if (!subject) return { ...names, state: 'no-submission' };
      const { pending, error, results } = ledger.observe(original, subject);
      if (pending) return { ...names, state: 'not-tried' };
      if (error !== undefined) return { ...names, state: 'error', detail: error };
      // A metric that cannot be graded again, such as a model's judgement, has nothing to reproduce.
      const metrics = Object.keys(trial.verdicts).filter((metric) => results.some(({ verdicts }) => verdicts[metric]));
      if (metrics.length === 0) return { ...names, state: 'error', detail: 'the evaluator grades none of its metrics' };
      const detail = results
        .flatMap((result) => metrics.map((metric) => replayMismatch(trial, result, metric, flaky)))
        .find(Boolean);
      return { ...names, state: detail ? 'not-reproduced' : 'reproduced', detail };
    });
  return { replays, demands: ledger.takeDemands() };
}
