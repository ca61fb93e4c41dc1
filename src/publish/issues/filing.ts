import fs from 'node:fs';
import path from 'node:path';
import type { Static } from 'typebox';
import { nameOf } from '../../corrections/finding.js';
import type { Audit } from '../../store/audit.js';
import { unlessMissing, writeAtomically } from '../../support/disk.js';
import { checkVersion, UserError } from '../../support/errors.js';
import { parseJson, valueAt } from '../../support/json.js';
import { schemaCheck } from '../../support/schema.js';
import type { GitHubOptions } from './github.js';
import type { WrittenIssue } from './write.js';

const FILED_VERSION = 1;

const filedSchema = {
  type: 'object',
  required: ['version', 'issues'],
  properties: {
    version: { type: 'integer' },
    issues: {
      type: 'array',
      items: {
        type: 'object',
        required: ['finding', 'repository', 'number', 'url'],
        properties: {
          finding: { type: 'string' },
          repository: { type: 'string' },
          number: { type: 'integer' },
          url: { type: 'string' },
        },
      },
    },
  },
} as const;

export type FiledIssue = Static<typeof filedSchema>['issues'][number];

const checkFiled = schemaCheck<Static<typeof filedSchema>>(filedSchema);

export interface Filing {
  finding: string;
  title: string;
  action: 'create' | 'update' | 'unchanged';
  url?: string;
}

export interface FilingOptions extends GitHubOptions {
  /** Shown what would be written. Nothing is, unless it resolves to true. */
  confirm(plan: Filing[]): Promise<boolean>;
}

function recordFile(audit: Audit): string {
  return path.join(path.dirname(audit.paths.settings), 'issues.json');
}

/** The addresses of the issues that were filed. */
export function filedIssues(audit: Audit): FiledIssue[] {
  const file = recordFile(audit);
  const content = unlessMissing(() => fs.readFileSync(file));
  const parsed = content ? parseJson(content, file) : { version: FILED_VERSION, issues: [] };
  checkVersion(file, valueAt(parsed, 'version'), FILED_VERSION);
  return checkFiled(parsed, file).issues;
}

/** Files issues on GitHub. One that was filed before is updated, even if the record of it was lost. */
export async function fileIssues(
  audit: Audit,
  issues: readonly WrittenIssue[],
  options: FilingOptions,
): Promise<{ filed: boolean; plan: Filing[] }> {
  const blocked = issues.filter(({ blocker }) => blocker).map((issue) => `${nameOf(issue)}: ${issue.blocker}`);
  if (blocked.length > 0)
    throw new UserError(`${blocked.join('\n')}\nNothing was filed. Mend these, or choose others with --finding.`);
  const github = new (await import('./github.js')).GitHubIssues(options);
  const repository = options.repository.toLowerCase();
  const isOf =
    (finding: string) =>
    (record: FiledIssue): boolean =>
      record.finding === finding && record.repository === repository;

  const own = await github.own();
  const steps = [];
  for (const issue of issues) {
    const finding = nameOf(issue);
    const recorded = filedIssues(audit).find(isOf(finding));
    const remote =
      own.find(({ body }) => body.trimEnd().endsWith(issue.marker)) ??
      (recorded && (await github.get(recorded.number)));
    const same = remote?.title === issue.title && remote.body.trim() === issue.body.trim();
    const filing: Filing = {
      finding,
      title: issue.title,
      action: !remote ? 'create' : same ? 'unchanged' : 'update',
      url: remote?.url,
    };
    steps.push({ issue, remote, filing });
  }
  const plan = steps.map(({ filing }) => filing);
  if (plan.some(({ action }) => action !== 'unchanged') && !(await options.confirm(plan)))
    return { filed: false, plan };

  for (const { issue, remote, filing } of steps) {
    const { number, url } = remote && filing.action === 'unchanged' ? remote : await github.save(issue, remote?.number);
    filing.url = url;
    const others = filedIssues(audit).filter((record) => !isOf(filing.finding)(record));
    const record = {
      version: FILED_VERSION,
      issues: [...others, { finding: filing.finding, repository, number, url }],
    };
    writeAtomically(recordFile(audit), `${JSON.stringify(record, null, 2)}\n`);
  }
  return { filed: true, plan };
}
