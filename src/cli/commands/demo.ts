import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { initAudit } from '../../audit/workspace.js';
import { writeReport } from '../../publish/report/write.js';
import { rerun } from '../../rerun/rerun.js';
import { listFolder } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import { packageRoot } from '../../support/package-root.js';
import { printableLine, shellQuote } from '../../support/text.js';
import { defineCommand } from '../command.js';
import { emit, heading, note } from '../output.js';
import { showingProgress } from '../progress.js';
import { pageLine, reportJson } from '../views/report.js';
import { scoresView } from '../views/scores.js';
import { interruptible, withAudit } from '../with-audit.js';

const EXAMPLE = ['archives/example', 'audits/example/audit.toml', 'audits/example/tags', 'corrections/example'];

export default defineCommand(
  (parser) =>
    parser
      .positional('dir', { type: 'string', describe: 'A new or empty folder (default: a temporary one)' })
      .example('$0 demo my-example', 'Run it, and keep the copy to explore'),
  async (args) => {
    const workspace = path.resolve(
      args.dir ?? args.workspace ?? fs.mkdtempSync(path.join(os.tmpdir(), 'rescore-demo-')),
    );
    // It runs without isolation, so it must never pick up files that it did not ship.
    if (listFolder(workspace).length > 0) throw new UserError(`${workspace} is not empty. Name a new or empty folder.`);
    for (const part of EXAMPLE)
      fs.cpSync(path.join(packageRoot, part), path.join(workspace, part), { recursive: true });
    initAudit(workspace, 'example');
    note(`Running the example, a synthetic benchmark, in ${workspace}`);

    await withAudit({ workspace }, async (audit) => {
      const jobs = Math.min(8, os.availableParallelism());
      const { errors, problems, findings } = await interruptible((signal) =>
        showingProgress((onProgress) => rerun(audit, { executor: 'process', jobs, onProgress, signal })),
      );
      const faults = [
        ...errors,
        ...problems,
        ...findings.flatMap(({ state, problems }) => (state === 'unverified' ? problems : [])),
      ];
      if (faults.length > 0)
        throw new UserError(`The example could not run. It needs bash and git.\n${faults.join('\n')}`);
      const report = await writeReport(audit);
      emit(args, { workspace, ...reportJson(report) }, () => [
        '',
        ...scoresView(report.scores),
        heading('Look around'),
        printableLine(`  cd ${shellQuote(workspace)}`),
        '  rescore status',
        '  rescore rerun --executor process',
        '  rescore verify reports/example/bundle',
        '',
        pageLine(report.page),
      ]);
    });
  },
);
