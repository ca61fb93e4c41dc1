import type { ArgumentsCamelCase, InferredOptionTypes } from 'yargs';
import type { ReportOptions } from '../publish/report/write.js';
import { listOption, textOption } from './command.js';

/** What `report` and `run` both take. */
export const reportFlags = {
  metric: { ...textOption, describe: 'The metric to rank and draw (default: report.metric, or the first)' },
  split: { ...listOption, describe: 'Split scores by this fact of a task (default: origin, language, difficulty)' },
  'shared-tasks': {
    type: 'boolean',
    describe: 'Also rank systems that are not comparable, on the tasks that all share',
  },
  'include-tests': { type: 'boolean', describe: 'Put whole hidden tests in the bundle' },
  'include-trajectories': { type: 'boolean', describe: "Put the agents' trajectories in the bundle" },
} as const;

export function reportOptionsOf(args: ArgumentsCamelCase<InferredOptionTypes<typeof reportFlags>>): ReportOptions {
  const { metric, split, sharedTasks, includeTests, includeTrajectories } = args;
  return { settings: { metric, split, shared_tasks: sharedTasks }, includeTests, includeTrajectories };
}
