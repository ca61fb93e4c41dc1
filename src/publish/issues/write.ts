import fs from 'node:fs';
import path from 'node:path';
import type { TrialSummary } from '../../audit/trial.js';
import { ALL_TASKS, type Finding, nameOf, ownNameOf } from '../../corrections/finding.js';
import type { FindingState } from '../../planning/finding-states.js';
import type { AuditState } from '../../scoring/state.js';
import { counts } from '../../scoring/tally.js';
import type { Audit } from '../../store/audit.js';
import { listFolder, writeIfChanged } from '../../support/disk.js';
import { toByteString } from '../../support/text.js';
import { markdownText } from '../escape.js';
import { sensitiveKinds } from '../mask.js';
import type { Repositories } from '../upstream.js';
import { type IssueText, issueText } from './body.js';
import { type DraftOptions, draftIssue, type IssueDraft } from './draft.js';

export interface WrittenIssue extends IssueText {
  task: string;
  id: string;
  addressedTo?: IssueDraft['addressedTo'];
  file: string;
  patch?: string;
  /** Why it must not be filed as it stands. */
  blocker?: string;
}

/** Accepted findings, and a defect with steps only once it is verified. One for many tasks is given for the task that it changes most. */
export function findingsToReport({ findings, findingStates, tagged, scored }: AuditState): Finding[] {
  const isChanged = (trial: TrialSummary): boolean =>
    Object.values(scored(trial).standings).some(({ reason }) => reason === 'changed');
  const changed = new Set(tagged.filter(isChanged).map(({ id }) => id));
  const changesOf = ({ wouldChange }: FindingState): number => wouldChange.filter((id) => changed.has(id)).length;
  const counted = findingStates.filter(counts).sort((a, b) => changesOf(a) - changesOf(b));
  const chosen = new Set(new Map(counted.map((state) => [ownNameOf(state), nameOf(state)])).values());
  return findings.filter((finding) => chosen.has(nameOf(finding)));
}

/** Writes one issue for each finding that counts, with its patch and a submission that shows it. Nothing is run. */
export async function writeIssues(
  audit: Audit,
  state: AuditState,
  folder: string,
  options: DraftOptions = {},
): Promise<{ files: string[]; issues: WrittenIssue[]; warnings: string[] }> {
  const files: string[] = [];
  const issues: WrittenIssue[] = [];
  const warnings: string[] = [];
  const write = (name: string, content: Buffer | string): string => {
    const file = path.join(folder, name);
    const kinds = sensitiveKinds(toByteString(content));
    if (kinds.length > 0) warnings.push(`${file} holds ${kinds.join(' and ')}.`);
    writeIfChanged(file, content, { flush: false });
    files.push(file);
    return file;
  };
  fs.mkdirSync(folder, { recursive: true });
  const repositories: Repositories = new Map();
  for (const finding of findingsToReport(state)) {
    const draft = await draftIssue(audit, state, finding, options, repositories);
    const text = issueText(draft);
    const file = write(`${draft.name}.md`, `# ${markdownText(text.title)}\n\n${text.body}`);
    const patch = draft.patch && write(`${draft.name}.patch`, draft.patch);
    if (draft.example) write(`${draft.name}.submission.patch`, draft.example.content);
    if (draft.blocker) warnings.push(`${ownNameOf(finding)} is not ready to file: ${draft.blocker}`);
    const task = finding.tasks ? ALL_TASKS : finding.task;
    issues.push({ task, id: finding.id, addressedTo: draft.addressedTo, ...text, file, patch, blocker: draft.blocker });
  }
  // The issue of a finding that no longer counts must not be sent by mistake.
  const written = new Set(files);
  for (const { name } of listFolder(folder)) {
    if (/--.*\.(md|patch)$/.test(name) && !written.has(path.join(folder, name))) fs.rmSync(path.join(folder, name));
  }
  return { files, issues, warnings };
}
