import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { TrialSummary } from '../../audit/trial.js';
import { ALL_TASKS, type Finding, nameOf, ownNameOf } from '../../corrections/finding.js';
import type { FindingState } from '../../planning/finding-states.js';
import type { ScoreState } from '../../scoring/state.js';
import { counts } from '../../scoring/tally.js';
import type { Audit } from '../../store/audit.js';
import { listFolder, writeIfChanged } from '../../support/disk.js';
import { fromByteString, toByteString } from '../../support/text.js';
import { markdownText } from '../escape.js';
import { sensitiveKinds } from '../mask.js';
import { inOrderOfFindings, type PartMaker, partsOf } from '../parts.js';
import { type Repository, type RepositoryFinder, repositoryFinder } from '../upstream.js';
import { type IssueText, issueText } from './body.js';
import { type DraftOptions, draftIssue, hasOwnPatch, type IssueDraft } from './draft.js';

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
export function findingsToReport({ findings, findingStates, tagged, scored }: ScoreState): Finding[] {
  const isChanged = (trial: TrialSummary): boolean =>
    Object.values(scored(trial).standings).some(({ reason }) => reason === 'changed');
  const changed = new Set(tagged.filter(isChanged).map(({ id }) => id));
  const changesOf = ({ wouldChange }: FindingState): number => wouldChange.filter((id) => changed.has(id)).length;
  const counted = findingStates.filter(counts).sort((a, b) => changesOf(a) - changesOf(b));
  const chosen = new Set(new Map(counted.map((state) => [ownNameOf(state), nameOf(state)])).values());
  return findings.filter((finding) => chosen.has(nameOf(finding)));
}

/** An issue before it is written. */
export interface DraftedIssue
  extends Pick<IssueDraft, 'name' | 'addressedTo' | 'blocker'>,
    Pick<Finding, 'task' | 'id' | 'tasks'> {
  text: IssueText;
  /** These two are bytes, one for each character. */
  patch?: string;
  example?: string;
  /** Whether runs of its patch alone are lacking. */
  unchecked: boolean;
}

export interface IssuesPart {
  issues: DraftedIssue[];
  /** What git said of each folder. */
  repositories: [string, Repository][];
}

/** Drafts one issue for each finding that counts. Nothing is run. */
export function issueMaker(
  audit: Audit,
  { tasksFolder }: DraftOptions = {},
): Required<Omit<PartMaker<IssuesPart>, 'tasks'>> {
  const repositoryOf = repositoryFinder();
  return {
    name: 'issues',
    inputsOf: () => tasksFolder,
    holds: ({ repositories }) => repositories.every(([folder, said]) => isDeepStrictEqual(said, repositoryOf(folder))),
    async make(state) {
      const part: IssuesPart = { issues: [], repositories: [] };
      const noting: RepositoryFinder = (folder) => {
        part.repositories.push([folder, repositoryOf(folder)]);
        return repositoryOf(folder);
      };
      for (const finding of findingsToReport(state))
        part.issues.push(drafted(await draftIssue(audit, state, finding, { tasksFolder }, noting)));
      return part;
    },
  };
}

export function issuesIn(state: ScoreState, parts: readonly IssuesPart[]): DraftedIssue[] {
  return inOrderOfFindings(
    state,
    parts.flatMap(({ issues }) => issues),
  );
}

export async function draftIssues(
  audit: Audit,
  state: ScoreState,
  options: DraftOptions = {},
): Promise<DraftedIssue[]> {
  return issuesIn(state, await partsOf(audit, state, issueMaker(audit, options)));
}

function drafted(draft: IssueDraft): DraftedIssue {
  const { finding, name, addressedTo, blocker, patch, example, alone } = draft;
  const { task, id, tasks } = finding;
  return {
    ...{ task, id, tasks, name, addressedTo, blocker },
    text: issueText(draft),
    patch: patch && toByteString(patch),
    example: example && toByteString(example.content),
    unchecked: hasOwnPatch(finding) && alone?.due.length !== 0,
  };
}

/** Writes each with its patch and a submission that shows it. */
export function writeIssues(
  drafts: readonly DraftedIssue[],
  folder: string,
): { files: string[]; issues: WrittenIssue[]; warnings: string[] } {
  const files: string[] = [];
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
  const issues = drafts.map((draft): WrittenIssue => {
    const { name, id, addressedTo, text, blocker } = draft;
    const file = write(`${name}.md`, `# ${markdownText(text.title)}\n\n${text.body}`);
    const patch = draft.patch && write(`${name}.patch`, fromByteString(draft.patch));
    if (draft.example) write(`${name}.submission.patch`, fromByteString(draft.example));
    if (blocker) warnings.push(`${ownNameOf(draft)} is not ready to file: ${blocker}`);
    return { task: draft.tasks ? ALL_TASKS : draft.task, id, addressedTo, ...text, file, patch, blocker };
  });
  // The issue of a finding that no longer counts must not be sent by mistake.
  const written = new Set(files);
  for (const { name } of listFolder(folder)) {
    if (/--.*\.(md|patch)$/.test(name) && !written.has(path.join(folder, name))) fs.rmSync(path.join(folder, name));
  }
  return { files, issues, warnings };
}
