import type { Receipt, RunOutput, RunSpec } from '../audit/run.js';
import { jobSettingsOf } from '../audit/trial.js';
import type { Attachment, Turn } from '../executors/executor.js';
import type { Entry } from '../formats/format.js';
import type { Digest } from '../support/digest.js';
import { once } from '../support/on-first-use.js';
import { LoadedTask } from '../tasks/loaded-task.js';
import { type Alteration, withAlteredReceipts } from './alteration.js';
import { followEnvironment } from './environment.js';
import { type ExecuteOptions, execute } from './execute.js';
import { type NeededRun, ReceiptLookup } from './lookup.js';
import type { ProgressMeter } from './progress.js';
import { readReceipts, storedRawResults } from './receipts.js';
import { archivedSeconds, BRIEF_SECONDS, resourcesOf } from './resources.js';
import type { PreparedSandbox } from './sandbox.js';
import type { Job, Scheduler } from './scheduler.js';

/** The score follows the executor, environment and variables of the last runs that were made for it. */
export type RunPurpose = 'score' | 'experiment';

export interface SharedByRuns {
  purpose: RunPurpose;
  scheduler: Scheduler;
  meter: ProgressMeter;
  signal: AbortSignal;
}

export interface NamedEntry extends Entry {
  name: string;
}

export interface MakeOptions extends Pick<ExecuteOptions, 'maxSeconds' | 'rawResults'> {
  /** Controls start before all other runs. */
  control?: boolean;
  /** Asked again when its turn comes. A run that is no longer wanted is not made. */
  isWanted?(): boolean;
}

/** Endings that other runs on the machine can cause. */
const UNDER_CONTENTION: readonly Receipt['ending'][] = ['timed-out', 'killed', 'out-of-memory'];

const LOG_END_BYTES = 8192;

/** Makes the runs of one task, and keeps their receipts. */
export class TaskRunner {
  readonly loaded: LoadedTask;
  /** All of the task's. Each new one is added. */
  readonly receipts: Receipt[];
  /** The ids of the runs that were made. */
  readonly made = new Set<string>();
  /** How many runs `obtain` found a receipt for. */
  cached = 0;
  readonly #shared: SharedByRuns;
  readonly #sandbox: PreparedSandbox | undefined;
  readonly #unpatched: RunSpec | undefined;
  readonly #seconds: number | undefined;
  readonly #altered: { altered: Digest } | undefined;
  readonly #obtained = new Map<string, Promise<Receipt>>();

  constructor(shared: SharedByRuns, loaded: LoadedTask, sandbox: PreparedSandbox | undefined, altered?: Digest) {
    this.#altered = altered === undefined ? undefined : { altered };
    this.loaded = loaded;
    this.receipts = readReceipts(loaded);
    this.#shared = shared;
    this.#sandbox = sandbox;
    this.#unpatched = sandbox && loaded.unpatchedRun();
    this.#seconds = archivedSeconds(loaded.trials);
  }

  /** Called by the first run. Call it too where every run was cached. It does nothing for an experiment. */
  readonly followForScore = once((): void => {
    if (this.#shared.purpose === 'score') followEnvironment(this.loaded);
  });

  /** Tells the progress meter how many runs are left. */
  expect(left: number): void {
    this.#shared.meter.expect(this.loaded.task.id, left, this.#seconds);
  }

  async warmUp(): Promise<void> {
    const [sandbox, { scheduler, meter, signal }] = [this.#sandbox, this.#shared];
    if (!sandbox?.canWarmUp(this.#unpatched)) return;
    await scheduler.run(this.#job(true), () => {
      meter.announce(`warming the compile cache of ${this.loaded.task.id}`);
      return sandbox.warmUp(this.#unpatched, signal);
    });
  }

  /** Makes a run in its turn, whether or not it has a receipt. Undefined if it was no longer wanted. */
  async make(needed: NeededRun, options: MakeOptions = {}): Promise<Receipt | undefined> {
    const { scheduler } = this.#shared;
    const job = this.#job(options.control ?? false);
    const awaitsTurn = this.#sandbox?.awaitsTurn && needed.inputs.kind === 'run';
    const first = await scheduler.run({ ...job, awaitsTurn }, (turn) => this.#executeIfWanted(needed, options, turn));
    // A run with a shortened limit is expected to meet it.
    const crowded = first.ranBesideOthers && !options.maxSeconds && UNDER_CONTENTION.includes(first.result?.ending);
    if (!crowded) return first.result;
    return (await scheduler.run({ ...job, alone: true }, () => this.#execute(needed, options))).result;
  }

  /** Whether a run that may prove needless is worth making now: runs are long, and its place would stay empty. */
  hasPlaceToSpare(): boolean {
    const last = this.receipts.findLast(({ inputs }) => inputs.kind === 'run');
    return !!last && last.seconds >= BRIEF_SECONDS && this.#shared.scheduler.isIdleFor(this.#job(false));
  }

  /** The receipt of an earlier run that gave a result. */
  known(evaluator: Digest, entry: NamedEntry, repeat = 1): Receipt | undefined {
    return this.#lookUp(evaluator, entry, repeat).receipt;
  }

  /** The receipt of an earlier run that gave a result, or else of a new one. */
  obtain(
    evaluator: Digest,
    entry: NamedEntry,
    { repeat = 1, maxSeconds }: { repeat?: number; maxSeconds?: number } = {},
  ): Promise<Receipt> {
    const { needed, receipt } = this.#lookUp(evaluator, entry, repeat);
    let run = this.#obtained.get(needed.id);
    if (!run) {
      if (receipt) this.cached++;
      run = receipt ? Promise.resolve(receipt) : (this.make(needed, { maxSeconds }) as Promise<Receipt>);
      this.#obtained.set(needed.id, run);
      this.expect(this.#obtained.size - this.cached - this.made.size);
    }
    return run;
  }

  /**
   * Any earlier run that gave a result, or else a new one. That is repeat 0, so it stands in for none of the runs that the
   * rules call for.
   */
  async sample(
    evaluator: Digest,
    entry: NamedEntry,
    maxSeconds?: number,
  ): Promise<{ receipt: Receipt; cached: boolean }> {
    const { needed, latest } = this.#lookUp(evaluator, entry, 1);
    if (latest) return { receipt: latest, cached: true };
    this.expect(1);
    const receipt = (await this.make({ ...needed, id: `${needed.id} sample`, repeat: 0 }, { maxSeconds })) as Receipt;
    return { receipt, cached: false };
  }

  /** A runner whose runs have keys and a store of their own, so that the gate never sees them. */
  altered(alteration: Alteration): TaskRunner {
    const { audit, task, environment } = this.loaded;
    const loaded = new LoadedTask(withAlteredReceipts(audit), task, environment);
    const shared = { ...this.#shared, purpose: 'experiment' as const };
    return new TaskRunner(shared, loaded, this.#sandbox?.altered(alteration), alteration.digest);
  }

  /** Runs a script for a person, and keeps no receipt. */
  async attach(spec: RunSpec, attachment: Attachment): Promise<RunOutput> {
    if (!this.#sandbox) throw new Error(`The environment of ${this.loaded.task.id} was not prepared.`);
    // Nobody should wait for a compile cache here. With this signal one that is kept is used, and none is made.
    await this.#sandbox.warmUp(this.#unpatched, AbortSignal.abort()).catch(() => {});
    return this.#sandbox.attach(spec, attachment, this.#shared.signal);
  }

  /** Removes what was fetched or built for the task. */
  async release(): Promise<void> {
    await this.#sandbox?.release();
  }

  #lookUp(
    evaluator: Digest,
    { name, submission, part }: NamedEntry,
    repeat: number,
  ): { needed: NeededRun; receipt?: Receipt; latest?: Receipt } {
    const { loaded } = this;
    const trial = loaded.trials.find(({ id }) => id === name);
    const jobSettings = trial ? jobSettingsOf(trial) : loaded.usualJobSettings();
    const subject = { name, part, jobSettings, archived: trial?.verdicts, submission: loaded.hold(submission) };
    const setting = { ...loaded.setting('run'), ...this.#altered };
    const { receipts, runs } = new ReceiptLookup(this.receipts).find(setting, evaluator, subject, repeat);
    return {
      needed: runs.at(-1) as NeededRun,
      receipt: receipts.find((one) => one.repeat === repeat && one.result.status === 'graded'),
      latest: receipts.findLast(({ result }) => result.status === 'graded'),
    };
  }

  #job(control: boolean): Job {
    return {
      control,
      resources: () => resourcesOf(this.#sandbox?.capacity, this.#unpatched, this.receipts),
      seconds: this.#seconds ?? this.receipts.at(-1)?.seconds ?? 0,
    };
  }

  /** A run that was set up ahead of its turn may be wanted no longer when that comes. */
  async #executeIfWanted(needed: NeededRun, options: MakeOptions, turn: Turn): Promise<Receipt | undefined> {
    const { isWanted = () => true } = options;
    let withdrawn = false;
    const begin = async (): Promise<void> => {
      await turn.begin();
      withdrawn = !isWanted();
      if (withdrawn) throw new Error('The run was withdrawn.');
    };
    try {
      return isWanted() ? await this.#execute(needed, options, { ...turn, begin }) : undefined;
    } catch (error) {
      if (withdrawn) return undefined;
      throw error;
    }
  }

  async #execute(needed: NeededRun, options: MakeOptions, turn?: Turn): Promise<Receipt> {
    const { signal, meter } = this.#shared;
    signal.throwIfAborted();
    const rawResults = options.rawResults ?? storedRawResults(this.loaded.audit, this.receipts, needed.inputs);
    const receipt = await execute(this.loaded, this.#sandbox, needed, { ...options, rawResults, signal, turn });
    if (this.#sandbox && needed.inputs.kind === 'run') this.followForScore();
    this.made.add(needed.id);
    this.receipts.push(receipt);
    const { log, result } = receipt;
    const failedLog = result.status === 'error' && log ? this.loaded.audit.blobs.get(log) : undefined;
    meter.finish(needed.subject.name, receipt, failedLog?.subarray(-LOG_END_BYTES).toString());
    return receipt;
  }
}
