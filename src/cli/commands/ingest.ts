import { locateAudit } from '../../audit/workspace.js';
import { ingest } from '../../ingest/ingest.js';
import { Audit } from '../../store/audit.js';
import { UserError } from '../../support/errors.js';
import { defineCommand, keysAndValues, listOption, textOption } from '../command.js';
import { emit } from '../output.js';
import { ingestView } from '../views/ingest.js';

export default defineCommand(
  (parser) =>
    parser
      .positional('paths', {
        type: 'string',
        array: true,
        describe: 'Folders, files or URLs; tar and zip files are unpacked (default: every recorded source)',
      })
      .option('tasks', { ...textOption, describe: "The benchmark's tasks, if they are not inside the archive" })
      .option('format', { ...textOption, describe: 'The format (default: detected)' })
      .option('option', { ...listOption, describe: 'KEY=VALUE, for a format that takes settings' })
      .option('refresh', { type: 'boolean', describe: "Fetch a URL again, in place of the audit's copy" })
      .option('verbose', { type: 'boolean', describe: 'List everything that was skipped' })
      .example('$0 ingest archives/run-1 --tasks archives/tasks', 'Record a source and read it'),
  async (args) => {
    const options = keysAndValues('--option', args.option);
    // Ingest brings the index up to date itself.
    const audit = new Audit(locateAudit(args));
    try {
      if (!args.paths?.length && (audit.settings.sources.length === 0 || args.tasks || args.format || args.option)) {
        throw new UserError('Name the folder or file to read: rescore ingest PATH [--tasks FOLDER]');
      }
      const report = await ingest(audit, args.paths, {
        tasks: args.tasks,
        format: args.format,
        options,
        refresh: args.refresh,
      });
      emit(args, report, () => ingestView(report, args));
    } finally {
      audit.close();
    }
  },
);
