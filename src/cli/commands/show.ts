import { trialDetail } from '../../scoring/trial-detail.js';
import { readInside } from '../../support/disk.js';
import { printable } from '../../support/text.js';
import { defineCommand } from '../command.js';
import { emit, heading, warn } from '../output.js';
import { evidenceView, summaryView } from '../views/trial.js';
import { withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .positional('trial', {
        type: 'string',
        demandOption: true,
        describe: 'Its id, or the end of it after the last _',
      })
      .option('why', { type: 'boolean', describe: 'Only say why its outcome did or did not change' })
      .option('log', { type: 'boolean', describe: "Also print the verifier's archived log" })
      .option('full', { type: 'boolean', describe: 'Cut nothing short' })
      .example('$0 show 26fZrCP', 'Read one failure'),
  (args) =>
    withAudit(args, async (audit) => {
      const detail = await trialDetail(audit, args.trial);
      const log =
        args.log && detail.files.log ? readInside(audit.rootOf(detail), detail.files.log)?.toString() : undefined;
      warn(detail.warnings);
      emit(args, { ...detail, log }, () => [
        ...summaryView(detail),
        ...(args.why ? [] : evidenceView(detail, args.full ?? false)),
        ...(args.log ? [heading('Log'), printable(log ?? '  Not at hand.')] : []),
      ]);
    }),
);
