import { initAudit } from '../../audit/workspace.js';
import { printableLine } from '../../support/text.js';
import { defineCommand } from '../command.js';
import { emit } from '../output.js';

export default defineCommand(
  (parser) =>
    parser
      .positional('name', { type: 'string', describe: 'The name of the audit (default: main)' })
      .example('$0 init', 'Start an audit in this folder'),
  async (args) => {
    const { paths, created } = initAudit(args.workspace ?? '.', args.name ?? args.audit);
    emit(args, { audit: paths.name, workspace: paths.workspace, settings: paths.settings, created }, () => [
      printableLine(created ? `Made ${paths.settings}.` : `${paths.settings} exists already, and is unchanged.`),
      'Next: rescore ingest PATH --tasks FOLDER',
    ]);
  },
);
