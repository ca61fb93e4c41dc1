import { locateAudit } from '../../audit/workspace.js';
import { executorNames } from '../../executors/index.js';
import { ingest } from '../../ingest/ingest.js';
import { checkPatches } from '../../publish/issues/index.js';
import { writeReport } from '../../publish/report/write.js';
import { rerun } from '../../rerun/rerun.js';
import { Audit } from '../../store/audit.js';
import { UserError } from '../../support/errors.js';
import { defineCommand, textOption } from '../command.js';
import { emit, heading, note, warn } from '../output.js';
import { showingProgress } from '../progress.js';
import { reportFlags, reportOptionsOf } from '../report-options.js';
import { ingestView } from '../views/ingest.js';
import { reportJson, reportView } from '../views/report.js';
import { rerunView } from '../views/rerun.js';
import { interruptible } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .option('executor', { ...textOption, choices: executorNames, describe: 'Default: policy.executor, or docker' })
      .option('jobs', { type: 'number', requiresArg: true, alias: 'j', describe: 'Runs at once, as for rerun' })
      .option('replay-all', { type: 'boolean', describe: 'Also replay every scored trial' })
      .options(reportFlags)
      .example('$0 run --jobs 4', 'Ingest the sources of audit.toml, verify the corrections and write the report'),
  async (args) => {
    // Ingest brings the index up to date itself.
    const audit = new Audit(locateAudit(args));
    try {
      if (audit.settings.sources.length === 0)
        throw new UserError(`${audit.paths.settings} lists no sources. Add one with "rescore ingest PATH".`);
      note('Reading the archives.');
      const ingested = await ingest(audit);

      note('Verifying the corrections.');
      const { executor, jobs, replayAll } = args;
      const runs = await interruptible((signal) =>
        showingProgress((onProgress) => rerun(audit, { executor, jobs, replayAll, onProgress, signal })),
      );
      for (const problem of runs.problems) note(`rescore: ${problem}`);
      if (runs.errors.length > 0) throw new UserError(runs.errors.join('\n'));

      const onCheck = (finding: string): void => note(`Checking the patch of ${finding} alone.`);
      warn(await interruptible((signal) => checkPatches(audit, { executor, onCheck, signal })));

      // A correction that is not verified changes nothing, so the report is still true, and it says what is unsettled.
      note('Writing the report.');
      const report = await writeReport(audit, reportOptionsOf(args));
      warn(report.warnings);
      emit(args, { ingest: ingested, rerun: runs, ...reportJson(report) }, () => [
        ...ingestView(ingested),
        heading('Corrections'),
        ...rerunView(runs),
        heading('Scores'),
        ...reportView(report),
      ]);
      return runs.problems.length === 0 && runs.findings.every(({ state }) => ['verified', 'no-steps'].includes(state));
    } finally {
      audit.close();
    }
  },
);
