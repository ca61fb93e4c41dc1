import { executorNames } from '../../executors/index.js';
import { rerun } from '../../rerun/rerun.js';
import { UserError } from '../../support/errors.js';
import { defineCommand, listOption, textOption } from '../command.js';
import { emit, note } from '../output.js';
import { showingProgress } from '../progress.js';
import { planView, previewView, rerunView } from '../views/rerun.js';
import { interruptible, withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .option('executor', { ...textOption, choices: executorNames, describe: 'Default: policy.executor, or docker' })
      .option('jobs', {
        type: 'number',
        requiresArg: true,
        alias: 'j',
        describe: 'Runs at once (default: as many as keep the processors busy)',
      })
      .option('task', { ...listOption, describe: 'Only this task; * is a wildcard' })
      .option('dry-run', { type: 'boolean', describe: 'Show the plan and the images needed, and run nothing' })
      .option('replay-all', { type: 'boolean', describe: 'Also replay every scored trial, to see how much reproduces' })
      .option('preview', { type: 'boolean', describe: 'Only run the suspected trials, once each; changes no score' })
      .option('cold', { type: 'boolean', describe: 'Use no warm compile cache' })
      .option('remove-images', { type: 'boolean', describe: 'Remove each image that was fetched, after its task' })
      .option('retry', {
        type: 'boolean',
        default: true,
        describe: 'Try runs that ended in an error again (--no-retry)',
      })
      .example('$0 rerun --jobs 4', 'Verify the corrections')
      .example('$0 rerun --preview --task csv-export', 'See quickly whether a correction helps'),
  (args) =>
    withAudit(args, async (audit) => {
      const { executor, jobs, task: tasks, dryRun, replayAll, preview, cold, removeImages, retry: retryErrors } = args;
      const options = { executor, jobs, tasks, dryRun, replayAll, preview, cold, removeImages, retryErrors };
      const report = await interruptible((signal) =>
        showingProgress((onProgress) => rerun(audit, { ...options, onProgress, signal })),
      );
      emit(args, report, () => (dryRun ? planView(report) : preview ? previewView(report) : rerunView(report)));
      for (const problem of report.problems) note(`rescore: ${problem}`);
      if (report.errors.length > 0) throw new UserError(report.errors.join('\n'));
      const settled = report.findings.every(({ state }) => state === 'verified' || state === 'no-steps');
      return dryRun || ((settled || !!preview) && report.problems.length === 0);
    }),
);
