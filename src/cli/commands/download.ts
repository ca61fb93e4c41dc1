import { createLogUpdate } from 'log-update';
import { download } from '../../ingest/download/download.js';
import { UserError } from '../../support/errors.js';
import { defineCommand, listOption, textOption } from '../command.js';
import { emit, note, warn } from '../output.js';
import { downloadView, megabytes } from '../views/download.js';
import { interruptible, withAudit } from '../with-audit.js';

const SECONDS_BETWEEN_LINES = 5;

export default defineCommand(
  (parser) =>
    parser
      .option('outcome', { ...listOption, choices: ['fail', 'pass', 'excluded'] as const, describe: 'Default: all' })
      .option('task', { ...listOption, describe: 'Only this task; * is a wildcard' })
      .option('system', { ...listOption, describe: 'Only this system or model' })
      .option('trajectories', { type: 'boolean', describe: "Also the agents' trajectories" })
      .option('jobs', { ...textOption, default: '8', describe: 'Transfers at a time' })
      .option('retries', { ...textOption, default: '4', describe: 'Further attempts after a fault that may pass' })
      .option('dry-run', { type: 'boolean', describe: 'Only count the files' })
      .option('verbose', { type: 'boolean', describe: 'List everything that could not be had' })
      .example('$0 download --outcome fail', 'Fetch enough to start reviewing')
      .example('$0 download', 'Fetch the rest, or carry on after an interruption'),
  async (args) => {
    const options = {
      jobs: wholeNumber('jobs', args.jobs, 1, 64),
      retries: wholeNumber('retries', args.retries, 0, 20),
      outcomes: args.outcome,
      tasks: args.task,
      systems: args.system,
      trajectories: args.trajectories,
      dryRun: args.dryRun,
    };
    const progress = progressLine();
    const report = await withAudit(args, (audit) =>
      interruptible((signal) =>
        download(audit, {
          ...options,
          signal,
          onProgress: ({ done, total, bytes }) => progress.show(`${done}/${total} files, ${megabytes(bytes)}`),
          onWait: (seconds) => progress.show(`Waiting ${Math.ceil(seconds)} s, as the server asks`, seconds > 10),
        }),
      ),
    ).finally(progress.clear);
    warn(report.warnings);
    emit(args, report, () => downloadView(report, args));
    // A few refusals are to be expected, and asking again will not lift them.
    const allRefused = report.missing.length > 0 && report.present + report.fetched === 0;
    return !allRefused && !report.missing.some(({ transient }) => transient);
  },
);

function wholeNumber(name: string, text: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new UserError(`--${name} takes a whole number from ${least} to ${most}, not "${text}".`);
}

function progressLine(): { show(line: string, urgent?: boolean): void; clear(): void } {
  const redraw = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  let printedAt = -Infinity;
  return {
    show(line, urgent = false) {
      if (redraw) return redraw(line);
      if (!urgent && performance.now() - printedAt < SECONDS_BETWEEN_LINES * 1000) return;
      printedAt = performance.now();
      note(line);
    },
    clear: () => redraw?.clear(),
  };
}
