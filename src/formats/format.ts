import type { TrialFacts } from '../audit/facts.js';
import type { Environment, RunOutput, RunResult, RunSpec } from '../audit/run.js';
import type { Evaluator, RequiredTest, Task } from '../audit/task.js';
import type { Submission, TestResult, Trial } from '../audit/trial.js';
import type { Problem } from '../store/catalog.js';
import type { JsonObject } from '../support/json.js';
import type { FileTree } from '../support/tree.js';

type Stream<T> = Iterable<T> | AsyncIterable<T>;

export interface ReadContext {
  /** The folder or file to read. Packed archives have been unpacked. */
  root: string;
  /** The source's `options` in `audit.toml`. */
  options: Record<string, string>;
  /** The source itself, which differs from `root` while tasks are read from another path. */
  archive?: string;
  /** Where the source was fetched from, if it is a URL. */
  url?: string;
  /** The audit's folder for the files that a `Publisher` lists. */
  downloads?: string;
  /** While trials are read: where the source's tasks were read from. */
  tasksRoot?: string;
  /** The task of this id that the audit uses so far, for a format that must make up ids. */
  knownTask?(id: string): Task | undefined;
  /**
   * The value that an earlier ingest cached for a file, if the file is unchanged. Call it before reading the file. The
   * value must be JSON, and depend on this file alone.
   */
  memoOf?<T extends object>(file: string): { kept?: T; keep(value: T): void } | undefined;
  /** Whatever is passed over must be reported here. */
  report(problem: Problem): void;
}

/** A trial as its archive gives it, before it has an id in the audit. */
export interface ArchivedTrial extends Omit<Trial, 'id' | 'source' | 'format' | 'submission'> {
  name: string;
  /** Equal for two copies of one trial, which then count once. */
  fingerprint?: string;
  submission?: Submission;
  /** Give these, or else `failing` and `testCount`. */
  tests?: TestResult[];
}

/** A submission, and the part of the task that it answers. */
export interface Entry {
  submission: Submission;
  part?: string;
}

export interface RunRequest extends Entry {
  task: Task;
  evaluator: Evaluator;
  /** The auditor's variables that `policy.allow_env` lets through. */
  hostEnv: Record<string, string>;
  /** The trial's fact of this name, parsed. */
  jobSettings?: JsonObject;
}

/** Grades by several runs, one after another. `run` rejects unless the script exits, which ends the series. */
export type RunSeries = (run: (spec: RunSpec) => Promise<RunOutput>) => Promise<{ result: RunResult; files: FileTree }>;

/** The ids that an evaluator requires, read from and written to its unfolded files. */
export interface TestList {
  /** The group of the tests that pass before the task is solved, and must keep passing. */
  regressionGroup?: string;
  /** Undefined where this task has no such list. */
  read(files: FileTree): RequiredTest[] | undefined;
  write(files: FileTree, tests: readonly RequiredTest[]): FileTree;
}

/** Grades in an executor. */
export interface SandboxGrader {
  environment: Omit<Environment, 'task' | 'overridden'>;
  planRun(request: RunRequest): RunSpec;
  readResult(output: RunOutput, request: RunRequest): RunResult;
  /** Takes the place of those two, for a request that one run cannot grade. */
  planSeries?(request: RunRequest): RunSeries | undefined;
  /** Part of every run's key. Raise it for the tasks whose runs a release sets up differently. */
  revision?(): number | undefined;
  /** A script that copies the existing files that the hidden tests change to its output, by repository path. */
  baseFilesRun?: RunSpec;
  /** A shell command with which maintainers can grade a submission without rescore. Paths are from their folder. */
  shellCommand?(places: { image: string; task: string; submission: string }): string;
}

/** Grades without executing anything of the submission's, as text scorers do. */
export interface LocalGrader {
  grade(request: RunRequest): RunResult | Promise<RunResult>;
}

export interface Regrader {
  /** Whether `grade` is the benchmark's own rule, so that it may overrule an archived verdict. Not where a script decides. */
  ownRule?: boolean;
  /** Whether the correction can be applied to stored results, with no new run. */
  suffices(original: Evaluator, corrected: Evaluator): boolean;
  /** The raw results of a trial that was ingested as `regradable`. */
  rawResults(root: string, trial: Trial): FileTree | Promise<FileTree>;
  /** Of the trial, it gets only the task and the facts that `factsOf` gives. */
  grade(raw: FileTree, evaluator: Evaluator, trial: Trial): RunResult;
  /** They are part of a regrade's key. */
  factsOf(trial: Trial): Record<string, unknown>;
  /** Whether the archive says that a trial ran the task's own reference. */
  isReference?(trial: Trial): boolean;
  /** Every result in the test runners' own reports, required or not. */
  reported?(raw: FileTree, evaluator: Evaluator): TestResult[];
}

export interface PublishedFile {
  url: string;
  /** Relative to the downloads folder. */
  path: string;
  kind: 'submission' | 'verifier' | 'trajectory';
}

/** For an archive that is only an index. Its trials' `location` and `files` are relative to the downloads folder. */
export interface Publisher {
  /** The files of the trials at these locations. `read` takes a URL or an absolute path. */
  files(
    context: ReadContext,
    locations: ReadonlySet<string>,
    read: (place: string) => Promise<Buffer>,
  ): Promise<Map<string, PublishedFile[]>>;
}

export interface TrajectoryStep {
  /** Who acted, such as `user` or `agent`. */
  source: string;
  message: string;
  reasoning?: string;
  calls: { name: string; input: string; output: string }[];
}

export interface SkimmedTrajectory {
  /** The file without what its calls printed. */
  calls: Buffer;
  /** As `trajectorySteps`. */
  steps(): TrajectoryStep[] | undefined;
}

/** Where the stages of one grading are in what its harness wrote. */
export interface GradingStages {
  /** The file that tells how the submission was applied, if the harness does that before `files.log` begins. */
  applyLog?: string;
  /** The offsets in the log between which the tests ran. */
  tests?: { from: number; to: number };
  /** Of the command that ran the tests. */
  exitCode?: number;
}

/** A numeric fact of trials that answer parts of a task. It is shown beside the scores. */
export interface Measure {
  fact: string;
  title: string;
  /** The name of its mean in CSV and JSON. */
  column: string;
  decimals: number;
  /** Whether its sum is meaningful, as a cost's is. */
  additive?: boolean;
}

export interface FormatMeasures {
  list: readonly Measure[];
  /** Notes for the table of scores. It is given the facts of every scored part, whichever format read it. */
  notes?(parts: readonly TrialFacts[]): string[];
}

/** Reads one kind of archive. */
export interface ArchiveReader {
  /** The options that it takes. If given, others are refused, and a `path` reaches it absolute, or as a URL. */
  options?: Record<string, 'text' | 'path'>;
  publisher?: Publisher;
  detect(root: string): boolean | Promise<boolean>;
  /** Called for the source's `tasks` path, or for the source itself where it has none. */
  readTasks(context: ReadContext): Stream<Task>;
  readTrials(context: ReadContext, tasks: readonly Task[]): Stream<ArchivedTrial>;
  /** Every test result of a trial. The index keeps only the failing ones. */
  readTests?(root: string, trial: Trial): TestResult[] | undefined | Promise<TestResult[] | undefined>;
  /** Parses a trial's `files.trajectory`. Undefined for a text that it does not know, which is then shown as it is. */
  trajectorySteps?(text: string): TrajectoryStep[] | undefined;
  /** A quicker way in for triage, which reads few of the outputs that make up most of a trajectory. */
  skimTrajectory?(bytes: Buffer): SkimmedTrajectory;
  /** `log` is the text of the trial's `files.log`, without colours. */
  gradingStages?(trial: Trial, log: string): GradingStages;
  /** For built-in formats only. It must also be listed in `measures.ts`, from which scoring reads it without loading the format. */
  measures?: FormatMeasures;
}

/** Corrects and grades one kind of task. `baseFiles` is the output of the grader's `baseFilesRun`, where at hand. */
export interface TaskFormat {
  /** The task as `instruction.md`, `verifier/...` and `hidden/...`. */
  unfold(task: Task, baseFiles?: FileTree): FileTree;
  /** Folding what was unfolded, unchanged, gives the original evaluator byte for byte. */
  fold(task: Task, files: FileTree, baseFiles?: FileTree): Evaluator;
  /** The instruction of one part, where it is not `instruction.md`. */
  instructionFile?(part: string): string;
  /** An unfolded task as the files of its folder, where those are not simply the evaluator and `instruction.md`. */
  ownFiles?(task: Task, files: FileTree): FileTree;
  /**
   * An unfolded task as its entry in the benchmark's list of tasks, for a format with no folder for each task.
   * Undefined if an entry cannot express the task.
   */
  ownRecord?(task: Task, files: FileTree, baseFiles?: FileTree): JsonObject | undefined;
  testList?: TestList;
  grader(task: Task): SandboxGrader | LocalGrader;
  regrader?: Regrader;
  /** One for each part. None where the task has no reference. */
  references(task: Task): Entry[];
  empties(task: Task): Entry[];
  /** Reads one entry of a finding's `must-pass/` or `must-fail/`, or throws a `UserError` that says what is expected. */
  readControl(file: string, task: Task): Entry;
}

export interface Format extends ArchiveReader, TaskFormat {
  name: string;
}
