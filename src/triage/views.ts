import { INSTRUCTION } from '../audit/task.js';
import { outcomeOf, type Trial } from '../audit/trial.js';
import { Bench } from '../rerun/bench.js';
import type { Audit } from '../store/audit.js';
import { readInside } from '../support/disk.js';
import { UserError } from '../support/errors.js';
import type { FileTree } from '../support/tree.js';
import { failuresOf } from './failures.js';
import type { TaskView, TrialView } from './rule.js';
import { hiddenFiles, submittedFiles } from './sources.js';

export type Warn = (message: string) => void;

function once<T>(read: () => T): () => T {
  let kept: [T] | undefined;
  return () => {
    kept ??= [read()];
    return kept[0];
  };
}

/** Reads a task and its trials for the rules. What cannot be read is reported, and the rules go on without it. */
export class TaskReader {
  readonly bench: Bench | undefined;
  readonly #audit: Audit;
  readonly #warn: Warn;
  readonly #task: () => TaskView | undefined;

  private constructor(audit: Audit, bench: Bench | undefined, warn: Warn) {
    this.bench = bench;
    this.#audit = audit;
    this.#warn = warn;
    this.#task = once(
      () =>
        bench && {
          files: bench.files,
          hidden: hiddenFiles(bench.files, bench.environment?.baseFiles),
          required: this.#unlessUnreadable(bench.task.id, () => bench.format.testList?.read(bench.files)) ?? [],
        },
    );
  }

  static async open(audit: Audit, task: string, warn: Warn): Promise<TaskReader> {
    const bench = audit.catalog.task(task) && (await Bench.open(audit, task).catch(reporting(task, warn)));
    return new TaskReader(audit, bench, warn);
  }

  async view(trial: Trial): Promise<TrialView> {
    const { bench } = this;
    const read = <T>(work: () => T): T | undefined => this.#unlessUnreadable(trial.id, work);
    const submission = once(() => trial.submission && this.#audit.blobs.getSubmission(trial.submission));
    const log = once(() => {
      const file = trial.files.log;
      return (file && read(() => readInside(this.#audit.rootOf(trial), file))?.toString()) || '';
    });
    const rawResults = once(
      async (): Promise<FileTree> =>
        (await this.#rawResults(trial).catch(reporting(trial.id, this.#warn))) ?? new Map(),
    );
    const instruction = (trial.part && bench?.format.instructionFile?.(trial.part)) || INSTRUCTION;
    const failing = trial.failing ?? [];
    return {
      trial,
      outcome: outcomeOf(trial),
      task: this.#task(),
      instruction: bench?.files.get(instruction)?.content.toString(),
      failures: await failuresOf(failing, { log, rawResults }),
      unrun: failing.filter(({ status }) => status !== 'failed').map(({ id }) => id),
      submitted: once(() => {
        const handedIn = submission();
        return (handedIn && !trial.facts.applyFailed && read(() => submittedFiles(handedIn))) || [];
      }),
      content: once(() => {
        const handedIn = submission();
        return handedIn && handedIn.kind !== 'tree' ? handedIn.content.toString() : undefined;
      }),
      reported: once(async () => {
        const raw = await rawResults();
        return (
          (raw.size > 0 && read(() => bench?.format.regrader?.reported?.(raw, bench.evaluator(bench.original)))) || []
        );
      }),
      log,
    };
  }

  async #rawResults(trial: Trial): Promise<FileTree | undefined> {
    return trial.regradable ? this.bench?.format.regrader?.rawResults(this.#audit.rootOf(trial), trial) : undefined;
  }

  #unlessUnreadable<T>(subject: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      return reporting(subject, this.#warn)(error);
    }
  }
}

function reporting(subject: string, warn: Warn): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof UserError)) throw error;
    warn(`${subject} was triaged in part. ${error.message}`);
    return undefined;
  };
}
