import type { RunSpec, Setting } from '../audit/run.js';
import { UNKNOWN } from '../audit/run.js';
import type { Evaluator, Task } from '../audit/task.js';
import { jobSettingsOf, type Submission, type SubmissionRef, type Trial } from '../audit/trial.js';
import type { Executor } from '../executors/executor.js';
import type { Format, LocalGrader, SandboxGrader } from '../formats/format.js';
import { formatNamed } from '../formats/index.js';
import type { Audit } from '../store/audit.js';
import { refOf } from '../store/blobs.js';
import { groupBy } from '../support/collections.js';
import { type Digest, digestOf } from '../support/digest.js';
import { UserError } from '../support/errors.js';
import type { JsonObject } from '../support/json.js';
import { once } from '../support/on-first-use.js';
import { noteRead } from '../support/reads.js';
import { compareText } from '../support/text.js';
import { digestOfTree, type FileTree } from '../support/tree.js';
import { type KnownEnvironment, knownEnvironment } from './environments.js';
import { digestOfSecrets } from './variables.js';

/** A task's unfolded files, with the evaluators and controls that have been made from them. */
export class LoadedTask {
  readonly audit: Audit;
  readonly task: Task;
  readonly format: Format;
  readonly environment: KnownEnvironment | undefined;
  /** The task unfolded, before any correction. */
  readonly files: FileTree;
  readonly #evaluators = new Map<Digest, Evaluator>();
  readonly #unfolded = new Map<Digest, FileTree>();
  readonly #submissions = new Map<Digest, Submission>();
  readonly #revision = once(() => this.sandboxGrader?.revision?.());
  #grader: SandboxGrader | LocalGrader | undefined;
  #original: Digest | undefined;
  #variables: Pick<Setting, 'variables' | 'values'> | undefined;
  #trials: Trial[] | undefined;

  constructor(audit: Audit, task: Task, environment: KnownEnvironment | undefined) {
    this.audit = audit;
    this.task = task;
    this.format = formatNamed(task.format);
    this.environment = environment;
    this.files = this.format.unfold(task, environment?.baseFiles);
  }

  /** In the environment that was last used, or that `executor` last used. */
  static async open(audit: Audit, taskId: string, executor?: Executor): Promise<LoadedTask> {
    const task = audit.task(taskId);
    // Some formats read a part of one large file.
    noteRead(task.path);
    const grader = formatNamed(task.format).grader(task);
    return new LoadedTask(
      audit,
      task,
      'planRun' in grader ? await knownEnvironment(audit, task, grader, executor) : undefined,
    );
  }

  /** Made on first use, since that takes longer than all of triage's rules. */
  get grader(): SandboxGrader | LocalGrader {
    this.#grader ??= this.format.grader(this.task);
    return this.#grader;
  }

  get baseFiles(): FileTree | undefined {
    return this.environment?.baseFiles;
  }

  get sandboxGrader(): SandboxGrader | undefined {
    return 'planRun' in this.grader ? this.grader : undefined;
  }

  get original(): Digest {
    this.#original ??= this.fold(this.files);
    return this.#original;
  }

  /** Every ingested trial of the task, in the population or not. */
  get trials(): Trial[] {
    this.#trials ??= this.audit.catalog.trialsOfTask(this.task.id);
    return this.#trials;
  }

  /** Folds unfolded files, and keeps the evaluator under the digest that is returned. */
  fold(files: FileTree): Digest {
    if (files === this.files && this.#original) return this.#original;
    const evaluator = this.format.fold(this.task, files, this.environment?.baseFiles);
    const digest = digestOfTree(evaluator);
    this.#evaluators.set(digest, evaluator);
    this.#unfolded.set(digest, files);
    return digest;
  }

  evaluator(digest: Digest): Evaluator {
    const evaluator = this.#evaluators.get(digest);
    if (!evaluator) throw new Error(`The evaluator ${digest} was not folded from this task.`);
    return evaluator;
  }

  /** The files that an evaluator was folded from. */
  unfolded(evaluator: Digest): FileTree {
    const files = this.#unfolded.get(evaluator);
    if (!files) throw new Error(`The evaluator ${evaluator} was not folded from this task.`);
    return files;
  }

  /** Keeps a submission that is not in the archive, such as a control. */
  hold(submission: Submission): SubmissionRef {
    const ref = refOf(submission);
    this.#submissions.set(ref.digest, submission);
    return ref;
  }

  submission(ref: SubmissionRef): Submission | undefined {
    return this.#submissions.get(ref.digest) ?? this.audit.blobs.getSubmission(ref);
  }

  /** The original evaluator on the repository as it is, with none of the auditor's variables, if that can be run. */
  unpatchedRun(): RunSpec | undefined {
    const [empty] = this.format.empties(this.task);
    try {
      const request = { task: this.task, evaluator: this.evaluator(this.original), hostEnv: {} };
      return empty && this.sandboxGrader?.planRun({ ...empty, ...request });
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  setting(kind: Setting['kind']): Setting {
    const task = this.task.id;
    if (kind === 'regrade' || !this.sandboxGrader) return { kind, task };
    const { digest = UNKNOWN, executor } = this.environment?.resolved ?? {};
    this.#variables ??= this.#readVariables();
    return {
      kind,
      task,
      environment: digest,
      executor,
      workdir: this.environment?.request.workdir,
      revision: this.#revision(),
      ...this.#variables,
    };
  }

  /** Controls and experiments are run as most of the task's submissions were. */
  readonly usualJobSettings = once((): Digest | undefined => {
    const submitted = this.trials.filter(({ submission }) => submission);
    const groups = [...groupBy(submitted, (trial) => jobSettingsOf(trial) ?? '')];
    return (groups.sort(([a, x], [b, y]) => y.length - x.length || compareText(a, b))[0]?.[0] as Digest) || undefined;
  });

  jobSettings(digest: Digest | undefined): JsonObject | undefined {
    if (!digest) return undefined;
    const text = this.trials.find((trial) => jobSettingsOf(trial) === digest)?.facts.jobSettings;
    if (text && digestOf(text) === digest) return JSON.parse(text);
    throw new UserError(`The settings of a job of ${this.task.id} are gone or masked. Ingest that job to rerun it.`);
  }

  /** The values of the variables that the task may read. */
  hostEnv(names: readonly string[] = []): Record<string, string> {
    return Object.fromEntries(Object.entries(this.environment?.hostEnv ?? {}).filter(([name]) => names.includes(name)));
  }

  #readVariables(): Pick<Setting, 'variables' | 'values'> {
    const texts = [
      ...[...this.evaluator(this.original).values()].map(({ content }) => content),
      ...this.trials.flatMap(({ facts }) => facts.jobSettings ?? []),
    ];
    const variables = this.audit.settings.policy.allow_env
      .filter((name) => texts.some((text) => text.includes(name)))
      .sort();
    if (variables.length === 0) return {};
    if (!this.environment?.hostEnv) return { variables, values: this.environment?.values ?? UNKNOWN };
    return { variables, values: digestOfSecrets(this.hostEnv(variables)) };
  }
}
