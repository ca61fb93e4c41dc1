import { outcomeOf, type Verdict } from '../../audit/trial.js';
import { correctedFiles } from '../../corrections/editing.js';
import { ALL_TASKS, type Finding } from '../../corrections/finding.js';
import type { AuditState } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import type { Digest } from '../../support/digest.js';
import { fileNameFor } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import { diffTrees } from '../../support/patch.js';
import { shellQuote } from '../../support/text.js';
import { type FileTree, prefixed } from '../../support/tree.js';
import { environmentOf } from '../../tasks/environments.js';
import type { LoadedTask } from '../../tasks/loaded-task.js';
import { type FindingReport, findingReportOf } from '../finding-report.js';
import { loadedTaskOf } from '../loaded-task-of.js';
import { clarified, placeInRepository, type RepositoryFinder, repositoryFinder, upstreamChange } from '../upstream.js';
import { checkPatch, type PatchCheck } from './patch-check.js';

/** The facts of one issue. */
export interface IssueDraft extends FindingReport {
  /** The stem of its files. */
  name: string;
  /** The harness has maintainers, and often a repository, of its own. */
  addressedTo: 'benchmark' | 'harness';
  modelLabelled: boolean;
  /** The task's other findings that its trials were rerun with. */
  together: string[];
  commit?: string;
  evaluator?: Digest;
  /** For the benchmark's own repository. */
  patch?: Buffer;
  alone?: PatchCheck;
  /** A submission that shows the fault, and a command that grades it. */
  example?: { trial: string; archived: Verdict; digest: Digest; content: Buffer; command?: string };
  /** Why it must not be filed as it stands. */
  blocker?: string;
}

export interface DraftOptions {
  /** The folder of the benchmark's repository that holds its tasks. Found through git by default. */
  tasksFolder?: string;
}

export function hasOwnPatch(finding: Finding): boolean {
  return finding.kind === 'defect' && finding.steps.length > 0;
}

/** What the issue asks for: a defect's steps, or an ambiguity's sentence. */
export async function proposedFiles(loaded: LoadedTask, finding: Finding): Promise<FileTree> {
  return finding.kind === 'defect' ? correctedFiles(loaded, finding) : clarified(loaded.files, [finding]);
}

export async function draftIssue(
  audit: Audit,
  state: AuditState,
  finding: Finding,
  options: DraftOptions = {},
  repositoryOf: RepositoryFinder = repositoryFinder(),
): Promise<IssueDraft> {
  const findingReport = await findingReportOf(audit, state, finding);
  const trials = findingReport.occurrences.flatMap((occurrence) => occurrence.trials).map((id) => audit.trial(id));
  const draft: IssueDraft = {
    ...findingReport,
    name: fileNameFor(`${finding.tasks ? ALL_TASKS : finding.task}--${finding.id}`),
    addressedTo: finding.tasks || finding.cause === 'harness' ? 'harness' : 'benchmark',
    together: (state.correctionsOf(finding.task).find(({ own }) => own.includes(finding))?.applied ?? []).flatMap(
      ({ id }) => (id === finding.id ? [] : id),
    ),
    modelLabelled: trials.some((trial) => state.tags.counted(trial).some(({ kind }) => kind === 'model')),
  };
  if (!audit.catalog.task(finding.task)) return draft;
  try {
    const loaded = await loadedTaskOf(audit, state, finding.task);
    const change = upstreamChange(loaded, await proposedFiles(loaded, finding));
    const place = change && placeInRepository(loaded.task, change.folder, audit.paths.workspace, repositoryOf);
    const folder =
      place && options.tasksFolder !== undefined
        ? [options.tasksFolder.replace(/^\.?\/*$|\/+$/, ''), place.path.split('/').at(-1)].filter(Boolean).join('/')
        : place?.path;
    const prefix = folder ? `${folder}/` : '';
    const patch = change && diffTrees(prefixed(change.before, prefix), prefixed(change.after, prefix));
    Object.assign(draft, {
      commit: place?.commit,
      evaluator: loaded.original,
      patch: patch?.length ? patch : undefined,
    });
    draft.example = exampleOf(loaded, draft, folder || '.');
    if (hasOwnPatch(finding)) draft.alone = await checkPatch(loaded, finding, state);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...draft, blocker: `its patch does not stand alone: ${error.message}` };
  }
  if (draft.alone?.state === 'broken')
    draft.blocker = 'with its patch alone, the reference fails or an empty submission passes';
  if (draft.alone?.state === 'not-run' && !draft.regraded)
    draft.blocker = 'its patch has not been checked alone; run "rescore issues" where its environment is at hand';
  return draft;
}

/** The smallest patch among the trials that changed, or else among those affected. */
function exampleOf(
  loaded: LoadedTask,
  { changed, occurrences, name }: IssueDraft,
  task: string,
): IssueDraft['example'] {
  const ids = changed.length > 0 ? changed.map(({ trial }) => trial) : occurrences.flatMap(({ trials }) => trials);
  const [trial] = loaded.trials
    .filter(({ id, submission }) => ids.includes(id) && submission?.kind === 'patch' && submission.bytes > 0)
    .sort((a, b) => (a.submission?.bytes ?? 0) - (b.submission?.bytes ?? 0));
  const submission = trial?.submission && loaded.submission(trial.submission);
  if (!trial?.submission || submission?.kind !== 'patch') return undefined;
  const grader = loaded.sandboxGrader;
  const image = grader && (grader.environment.image ?? environmentOf(loaded.audit, loaded.task, grader).image);
  const build =
    !image && grader?.environment.build ? `docker build -t task ${shellQuote(`./${task}/environment`)}\n` : '';
  const command =
    (image || build) &&
    grader?.shellCommand?.({ image: image ?? 'task', task, submission: `${name}.submission.patch` });
  return {
    trial: trial.id,
    archived: changed.find((one) => one.trial === trial.id)?.from ?? (outcomeOf(trial) === 'pass' ? 'pass' : 'fail'),
    digest: trial.submission.digest,
    content: submission.content,
    command: command ? build + command : undefined,
  };
}
