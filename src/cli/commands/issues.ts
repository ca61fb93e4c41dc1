import path from 'node:path';
import { createInterface } from 'node:readline';
import { findFinding, nameOf, ownNameOf } from '../../corrections/finding.js';
import { executorNames } from '../../executors/index.js';
import { type Filing, fileIssues, isWrite } from '../../publish/issues/filing.js';
import { issues } from '../../publish/issues/index.js';
import { compareWithVersion } from '../../publish/issues/next-version.js';
import { UserError } from '../../support/errors.js';
import { count, printableLine, sample } from '../../support/text.js';
import { defineCommand, listOption, textOption } from '../command.js';
import { emit, note, warn } from '../output.js';
import { textTable } from '../table.js';
import { interruptible, withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .option('run', {
        type: 'boolean',
        default: true,
        describe: 'Run the reference and an empty submission with each patch alone (--no-run)',
      })
      .option('executor', { ...textOption, choices: executorNames, describe: 'For those runs' })
      .option('tasks-folder', {
        ...textOption,
        describe: "Where the benchmark's repository keeps its tasks (default: found through git)",
      })
      .option('github', { ...textOption, describe: 'OWNER/REPO; the token is read from GITHUB_TOKEN or GH_TOKEN' })
      .option('submit', { type: 'boolean', implies: 'github', describe: 'File the issues, after a confirmation' })
      .option('yes', { type: 'boolean', implies: 'submit', describe: 'Do not ask' })
      .option('finding', { ...listOption, implies: 'github', describe: 'File only this finding' })
      .option('api-url', {
        ...textOption,
        implies: 'github',
        describe: 'For GitHub Enterprise (default: GITHUB_API_URL, or github.com)',
      })
      .option('against', {
        ...textOption,
        conflicts: 'github',
        describe: "Say what another version of the benchmark's tasks did about each finding",
      })
      .example('$0 issues', 'Write the issues as files')
      .example('$0 issues --github owner/benchmark --submit', 'File them')
      .example('$0 issues --against ../benchmark-v2/tasks', 'See which were adopted'),
  (args) =>
    withAudit(args, async (audit) => {
      if (args.against) {
        const states = await compareWithVersion(audit, args.against);
        const rows = states.map((one) => [nameOf(one), one.state.replaceAll('-', ' '), one.detail ?? '']);
        return emit(args, states, () => [textTable(['Finding', 'In that version', 'Detail'], rows)]);
      }
      const token = process.env.GITHUB_TOKEN || process.env.GH_TOKEN;
      if (args.submit && !token) throw new UserError('Filing needs a token that may write issues. Set GITHUB_TOKEN.');
      const onCheck = (finding: string): void => note(`Checking the patch of ${finding} alone.`);
      const { executor, tasksFolder, run } = args;
      const written = await interruptible((signal) =>
        issues(audit, { tasksFolder, check: run ? { executor, onCheck, signal } : undefined }),
      );
      warn(written.warnings);
      if (!args.github || !args.submit || !token) {
        if (args.github) note('Nothing was filed. Read the files, then add --submit.');
        const rows = written.issues.map((issue) => [
          nameOf(issue),
          path.relative('.', issue.file),
          issue.blocker ? 'no' : 'yes',
        ]);
        return emit(args, written.issues, () => [
          rows.length > 0
            ? textTable(['Finding', 'Issue', 'Ready'], rows)
            : 'No finding counts yet, so there are no issues.',
        ]);
      }

      const chosen = args.finding?.map((name) => ownNameOf(findFinding(audit, name)));
      const lacking = chosen?.find((name) => !written.issues.some((issue) => nameOf(issue) === name));
      if (lacking) throw new UserError(`${lacking} has no issue: it is a draft, or is not verified.`);
      const repository = args.github;
      const forHarness = chosen ? [] : written.issues.filter(({ addressedTo }) => addressedTo === 'harness');
      if (forHarness.length > 0)
        note(
          printableLine(
            `Left out, as faults of the harness: ${sample(forHarness.map(nameOf))}. File them in its repository with --finding.`,
          ),
        );
      const result = await fileIssues(
        audit,
        written.issues.filter((issue) => chosen?.includes(nameOf(issue)) ?? !forHarness.includes(issue)),
        {
          repository,
          token,
          apiUrl: args.apiUrl ?? process.env.GITHUB_API_URL,
          onWait: (seconds) => note(`Waiting ${seconds} s before asking GitHub again.`),
          confirm: async (plan) => args.yes || confirm(plan, repository),
        },
      );
      emit(args, result, () => [result.filed ? planTable(result.plan) : 'Nothing was filed.']);
      return result.filed;
    }),
);

function planTable(plan: readonly Filing[]): string {
  return textTable(
    ['Finding', 'Action', 'Address'],
    plan.map(({ finding, action, url, why }) => [finding, why ? `${action}: ${why}` : action, url ?? '']),
  );
}

async function confirm(plan: Filing[], repository: string): Promise<boolean> {
  const writes = plan.filter(isWrite).length;
  process.stderr.write(`${planTable(plan)}\nWrite ${count(writes, 'issue')} to ${repository}, in your name? [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(String(value).trim());
}
