import type { RunResult } from '../audit/run.js';
import type { RequiredTest } from '../audit/task.js';
import type { Outcome, Submission, TestResult, Trial } from '../audit/trial.js';
import type { TrajectoryStep } from '../formats/format.js';
import type { Diagnosed } from '../review/diagnosed.js';
import type { Leaning, RuleName, Suggestion } from '../review/suggestion.js';
import { count } from '../support/text.js';
import type { FileTree } from '../support/tree.js';
import type { GradingLogs } from './grading-logs.js';
import type { Values } from './messages/index.js';
import type { SourceFile } from './sources.js';

export interface TaskView {
  /** The task unfolded. */
  files: FileTree;
  /** What the evaluator puts into the repository. */
  hidden: SourceFile[];
  required: RequiredTest[];
  /** The group of the required tests that pass before the task is solved. */
  regressionGroup?: string;
}

/** A test that ran and failed. */
export interface Failure {
  test: string;
  message: string;
  values: Values[];
}

export type GradedAgain = Extract<RunResult, { status: 'graded' }>;

/**
 * All that a rule may know of a trial. The functions read on first use, since most rules need none of them. What they
 * read is kept for the last few trials only, so keep what you make of a peer (`oncePer`), and not its files.
 */
export interface TrialView {
  trial: Trial;
  outcome: Outcome;
  /** Absent where the task's files are not at hand. */
  task?: TaskView;
  instruction?: string;
  /** Without the tests that fail only because a subtest does. */
  failures: Failure[];
  /** The failing tests that gave no result. */
  unrun: string[];
  /** The files that the submission writes. */
  submitted(): SourceFile[];
  /** A patch or text as it was handed in. */
  content(): string | undefined;
  /** Every result in the runners' own reports, required or not. */
  reported(): Promise<TestResult[]>;
  /** The failures among them. */
  reportedFailures(): Promise<TestResult[]>;
  /** As `reported`, or the verifier's own rows where the archive has no such reports. Undefined if it has neither. */
  results(): Promise<TestResult[] | undefined>;
  log(): string;
  /** The log and those beside it, without colours, and divided by stage. */
  logs(): GradingLogs;
  /** What the benchmark's own rule makes of its archived log or answer. Undefined where a script decides. */
  regraded(): Promise<GradedAgain | undefined>;
  /** Grades another answer in place of its own, where that executes nothing. */
  gradeAnswer(text: string): Promise<GradedAgain | undefined>;
  /** Whether the archive's trial ran the task's own reference. */
  isReference(): boolean;
  /** Undefined where the archive has none, or its format cannot parse it. */
  trajectory(): TrajectoryStep[] | undefined;
  /** The trajectory as archived. */
  trajectoryBytes(): Buffer | undefined;
  /** For a cheap look before it is parsed: its size, and its bytes with as little besides the calls as its format can. */
  trajectoryGlance(): { size: number; calls(): Buffer } | undefined;
  /** What `diagnose` learnt by running it. `log` ends with its errors. */
  diagnosed?: Diagnosed;
  /** The reference for its part of the task. */
  reference(): Submission | undefined;
  /** Every trial of the task, itself too. All of them get the same array, so work on it can be done once. */
  peers(): Promise<readonly TrialView[]>;
}

export type Observation = Pick<Suggestion, 'summary' | 'evidence'> & Partial<Pick<Suggestion, 'leans'>>;

export interface Rule {
  name: RuleName;
  /** Unless an observation says otherwise. */
  leans: Leaning;
  /** The outcomes that it looks at. */
  outcomes: Outcome[];
  check(view: TrialView): Observation | undefined | Promise<Observation | undefined>;
}

/** Does the work once for each view, or for each task if the key is the array of peers. */
export function oncePer<Key extends object, T>(work: (key: Key) => T): (key: Key) => T {
  return keptIn(new WeakMap<Key, T>(), work);
}

/** The same for keys such as texts, which are kept for as long as the function is. */
export function oncePerValue<Key, T>(work: (key: Key) => T): (key: Key) => T {
  return keptIn(new Map<Key, T>(), work);
}

function keptIn<Key, T>(
  done: { has(key: Key): boolean; get(key: Key): T | undefined; set(key: Key, value: T): void },
  work: (key: Key) => T,
) {
  return (key: Key): T => {
    if (!done.has(key)) done.set(key, work(key));
    return done.get(key) as T;
  };
}

/** Anything longer is not worth reading to see whether it is blank. */
const BLANK_BYTES = 1000;

/** Whether it handed in nothing but white space. */
export function isEmpty({ trial, content }: TrialView): boolean {
  const bytes = trial.submission?.bytes;
  return bytes === 0 || (bytes !== undefined && bytes < BLANK_BYTES && content()?.trim() === '');
}

/** The required ids that gave no result at all. */
export function missingIn({ trial }: TrialView): TestResult[] {
  return trial.failing?.filter(({ status }) => status === 'missing') ?? [];
}

/** A sentence to end a summary that accounts for only so many of the failing tests. */
export function remainderAfter(explained: number, { failures, unrun }: TrialView): string {
  const others = failures.length + unrun.length - explained;
  return others > 0 ? ` That leaves ${count(others, 'failing test')}.` : '';
}

/** Whether a hidden file that did not load can be the cause: tests gave no result, or the archive does not say. */
export function mayNotHaveLoaded({ trial, unrun, failures }: TrialView): boolean {
  return !trial.failing || unrun.length > 0 || failures.some(({ message }) => message === '');
}
