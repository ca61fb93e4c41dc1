import fs from 'node:fs';
import path from 'node:path';
import type { RunResult } from '../audit/run.js';
import type { Evaluator } from '../audit/task.js';
import { jobSettingsOf, outcomeOf, type Submission, type Trial } from '../audit/trial.js';
import type { Entry } from '../formats/format.js';
import { formatNamed } from '../formats/index.js';
import { mayHoldFailure } from '../formats/shared/test-reports.js';
import { readDiagnosed } from '../review/diagnosed.js';
import type { Audit } from '../store/audit.js';
import { decodeText } from '../support/decode.js';
import { readInside, resolveInside } from '../support/disk.js';
import { once } from '../support/on-first-use.js';
import type { RecentlyUsed } from '../support/recently-used.js';
import type { FileTree } from '../support/tree.js';
import { instructionFileOf } from '../tasks/instruction-file.js';
import type { LoadedTask } from '../tasks/loaded-task.js';
import { failuresOf } from './failures.js';
import { gradingLogsOf } from './grading-logs.js';
import type { GradedAgain, TaskView, TrialView } from './rule.js';
import { submittedFiles } from './sources.js';
import { quietly, reporting, unlessUnreadable, type Warn } from './unreadable.js';

/** What is read once for all the trials of a task. */
export interface SharedByTrials {
  audit: Audit;
  opened: LoadedTask | undefined;
  warn: Warn;
  recent: RecentlyUsed<Trial>;
  task(): TaskView | undefined;
  evaluator(): Evaluator | undefined;
  references(): Entry[];
  peers(): Promise<readonly TrialView[]>;
}

export async function readTrialView(shared: SharedByTrials, trial: Trial): Promise<TrialView> {
  const { audit, opened, warn } = shared;
  const format = formatNamed(trial.format);
  const held = <T>(make: () => T): (() => T) => shared.recent.holding(trial, make);
  const read = <T>(work: () => T): T | undefined => unlessUnreadable(trial.id, warn, work);
  const readLater = async <T>(work: () => T | Promise<T>): Promise<T | undefined> =>
    (async () => work())().catch(reporting(trial.id, warn));
  const submission = held(() => trial.submission && audit.blobs.getSubmission(trial.submission));
  const root = once(() => audit.rootOf(trial));
  const bytesOf = (file: string | undefined): Buffer | undefined =>
    file ? read(() => readInside(root(), file)) : undefined;
  const archived = (file: string | undefined): string => textOf(bytesOf(file));
  // Most logs have none beside them, and a failed read is slow.
  const beside = (file: string): string => (read(() => fs.existsSync(path.join(root(), file))) ? archived(file) : '');
  const diagnosed = readDiagnosed(audit, trial);
  const log = held(() => [archived(trial.files.log), ...(diagnosed?.errors ?? [])].join('\n'));
  const trajectoryBytes = held(() => bytesOf(trial.files.trajectory));
  const skimmed = held(() => {
    const bytes = trajectoryBytes() ?? Buffer.alloc(0);
    const steps = () => (bytes.length > 0 ? format.trajectorySteps?.(textOf(bytes)) : undefined);
    return format.skimTrajectory?.(bytes) ?? { calls: bytes, steps };
  });
  const rawResults = held(
    async (): Promise<FileTree> => (await readLater(() => rawResultsOf(shared, root, trial))) ?? new Map(),
  );
  const withRawResults = async <T>(use: (raw: FileTree, evaluator: Evaluator) => T): Promise<T | undefined> => {
    const raw = trial.regradable ? await rawResults() : new Map();
    const evaluator = raw.size > 0 ? read(shared.evaluator) : undefined;
    return evaluator && read(() => use(raw, evaluator));
  };
  const regrader = opened?.format.regrader;
  const reportedIfAny = held(() => withRawResults((raw, evaluator) => regrader?.reported?.(raw, evaluator)));
  const content = held(() => {
    const handedIn = submission();
    return handedIn && handedIn.kind !== 'tree' ? handedIn.content.toString() : undefined;
  });
  const reference = (): Submission | undefined =>
    shared.references().find(({ part }) => part === trial.part)?.submission;
  const gradeAnswer = async (text: string): Promise<GradedAgain | undefined> =>
    ifGraded(await quietly(() => gradeLocally(shared, trial, text)));
  const failing = trial.failing ?? [];
  return {
    trial,
    outcome: outcomeOf(trial),
    task: shared.task(),
    instruction: trial.facts.sentPrompt ?? opened?.files.get(instructionFileOf(opened, trial))?.content.toString(),
    failures: await failuresOf(trial.failing, { log, rawResults }),
    unrun: failing.filter(({ status }) => status !== 'failed').map(({ id }) => id),
    submitted: held(() => {
      const handedIn = submission();
      return (handedIn && !trial.facts.applyFailed && read(() => submittedFiles(handedIn))) || [];
    }),
    content,
    reported: async () => (await reportedIfAny()) ?? [],
    reportedFailures: async () => {
      const mayFail = [...(await rawResults())].some(([name, file]) => mayHoldFailure(name, file.content));
      return ((mayFail && (await reportedIfAny())) || []).filter(({ status }) => status === 'failed');
    },
    // A format that keeps no log for each trial has all their results in one file, which is too slow to read for each.
    results: held(async () =>
      trial.regradable && opened
        ? reportedIfAny()
        : trial.files.log === undefined
          ? undefined
          : readLater(() => format.readTests?.(root(), trial)),
    ),
    log,
    logs: held(() => gradingLogsOf(trial, format, (file) => (file === trial.files.log ? log() : beside(file)))),
    regraded: held(async () => {
      const answer = trial.submission?.kind === 'text' ? content() : undefined;
      if (answer !== undefined) return gradeAnswer(answer);
      if (!regrader?.ownRule) return undefined;
      return ifGraded(await withRawResults((raw, evaluator) => quietly(() => regrader?.grade(raw, evaluator, trial))));
    }),
    gradeAnswer,
    isReference: once(() => {
      const own = reference();
      const isSame = own?.kind === 'patch' && own.content.length === trial.submission?.bytes;
      return format.regrader?.isReference?.(trial) || (isSame && own.content.toString() === content());
    }),
    trajectory: held(() => skimmed().steps()),
    trajectoryBytes,
    trajectoryGlance() {
      const file = trial.files.trajectory && read(() => resolveInside(root(), trial.files.trajectory as string));
      return file ? { size: fs.statSync(file).size, calls: () => skimmed().calls } : undefined;
    },
    reference,
    diagnosed,
    peers: shared.peers,
  };
}

function gradeLocally(shared: SharedByTrials, trial: Trial, text: string): RunResult | Promise<RunResult> | undefined {
  const { opened } = shared;
  if (!opened || !('grade' in opened.grader)) return undefined;
  const { task } = opened;
  const submission = { kind: 'text', content: Buffer.from(text) } as const;
  const jobSettings = opened.jobSettings(jobSettingsOf(trial));
  const evaluator = shared.evaluator();
  return evaluator && opened.grader.grade({ task, evaluator, submission, part: trial.part, hostEnv: {}, jobSettings });
}

async function rawResultsOf(
  { opened }: SharedByTrials,
  root: () => string,
  trial: Trial,
): Promise<FileTree | undefined> {
  const read = () => opened?.format.regrader?.rawResults(root(), trial);
  // A failure that has no summary of its tests may still have the runners' reports.
  return trial.regradable ? read() : !trial.failing && outcomeOf(trial) === 'fail' ? quietly(read) : undefined;
}

const ifGraded = (result: RunResult | undefined): GradedAgain | undefined =>
  result?.status === 'graded' ? result : undefined;

const textOf = (bytes: Buffer | undefined): string => (bytes ? decodeText(bytes) : '');
