import { INSTRUCTION } from '../audit/task.js';
import { outcomeOf, type TestResult, type Trial } from '../audit/trial.js';
import { Bench } from '../rerun/bench.js';
import type { Audit } from '../store/audit.js';
import { readInside } from '../support/disk.js';
import { UserError } from '../support/errors.js';
import { extractValues, plainMessage } from './messages/index.js';
import type { Failure, TaskView, TrialView } from './rule.js';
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

  view(trial: Trial): TrialView {
    const { bench } = this;
    const read = <T>(work: () => T): T | undefined => this.#unlessUnreadable(trial.id, work);
    const submission = once(() => trial.submission && this.#audit.blobs.getSubmission(trial.submission));
    const log = once(() => {
      const file = trial.files.log;
      return (file && read(() => readInside(this.#audit.rootOf(trial), file))?.toString()) || '';
    });
    const instruction = (trial.part && bench?.format.instructionFile?.(trial.part)) || INSTRUCTION;
    const failing = trial.failing ?? [];
    return {
      trial,
      outcome: outcomeOf(trial),
      task: this.#task(),
      instruction: bench?.files.get(instruction)?.content.toString(),
      failures: failuresOf(failing, log),
      unrun: failing.filter(({ status }) => status !== 'failed').map(({ id }) => id),
      submitted: once(() => {
        const handedIn = submission();
        return (handedIn && !trial.facts.applyFailed && read(() => submittedFiles(handedIn))) || [];
      }),
      content: once(() => {
        const handedIn = submission();
        return handedIn && handedIn.kind !== 'tree' ? handedIn.content.toString() : undefined;
      }),
      reported: once(async () => (await this.#reported(trial).catch(reporting(trial.id, this.#warn))) ?? []),
      log,
    };
  }

  async #reported(trial: Trial): Promise<TestResult[]> {
    const { bench } = this;
    const regrader = bench?.format.regrader;
    if (!bench || !regrader?.reported || !trial.regradable) return [];
    const raw = await regrader.rawResults(this.#audit.rootOf(trial), trial);
    return regrader.reported(raw, bench.evaluator(bench.original));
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

function failuresOf(failing: readonly TestResult[], log: () => string): Failure[] {
  const failed = failing.filter(({ status }) => status === 'failed');
  const parents = new Set(failed.flatMap(({ id }) => [...id.matchAll(/\//g)].map(({ index }) => id.slice(0, index))));
  return failed.flatMap(({ id, message: archived }) => {
    const message = plainMessage(archived || panicIn(log(), id));
    const saysNothing = message.replace(/^\s*(===|---) .*/gm, '').trim() === '';
    return parents.has(id) && saysNothing ? [] : { test: id, message, values: extractValues(message) };
  });
}

/** Reports of Rust's tests often lack the message, which the log has under the name of the test's thread. */
function panicIn(log: string, test: string): string {
  const name = test.split(/[ $.]/).at(-1) ?? '';
  const [at] = [name, name.slice(name.indexOf('::') + 2)]
    .map((thread) => log.indexOf(`thread '${thread}' `))
    .filter((index) => index >= 0);
  if (at === undefined) return '';
  const panic = log.slice(log.lastIndexOf('\n', at) + 1, at + 5000);
  return panic.split(/\n\s*(?:note: run with|stack backtrace:|thread '|---- |failures:)/)[0] ?? '';
}
