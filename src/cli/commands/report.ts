import { writeReport } from '../../publish/report/write.js';
import { defineCommand } from '../command.js';
import { emit, warn } from '../output.js';
import { reportFlags, reportOptionsOf } from '../report-options.js';
import { reportJson, reportView } from '../views/report.js';
import { withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .options(reportFlags)
      .example('$0 report', 'Write reports/<audit>/')
      .example('$0 report --split language', "Split the scores by the task's language only"),
  async (args) => {
    const report = await withAudit(args, (audit) => writeReport(audit, reportOptionsOf(args)));
    warn(report.warnings);
    emit(args, reportJson(report), () => reportView(report));
  },
);
