import { exportTasks } from '../../publish/export.js';
import { count, printableLine, sample } from '../../support/text.js';
import { defineCommand } from '../command.js';
import { emit, warn } from '../output.js';
import { textTable } from '../table.js';
import { withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .positional('dir', { type: 'string', demandOption: true, describe: 'A new or empty folder' })
      .option('clarify', {
        type: 'boolean',
        describe: "Also add each accepted ambiguity's sentence to its instruction",
      })
      .example('$0 export corrected-tasks', 'Write the tasks that have a verified correction'),
  async (args) => {
    const report = await withAudit(args, (audit) => exportTasks(audit, args.dir, args));
    const rows = report.exported.map(({ task, findings, changed }) => [task, findings.join(', '), sample(changed)]);
    warn(report.skipped.map(({ task, reason }) => `${task} is left uncorrected: ${reason}.`));
    emit(args, report, () => [
      rows.length > 0 && textTable(['Task', 'Findings', 'Changed files'], rows),
      printableLine(`Wrote ${count(rows.length, 'task')} to ${args.dir}.`),
    ]);
  },
);
