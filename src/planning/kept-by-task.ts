import { isBuiltIn } from '../formats/built-in.js';
import type { TagBook } from '../review/tag-book.js';
import type { Audit } from '../store/audit.js';
import { KeptResults } from '../store/kept-results.js';
import { unique } from '../support/collections.js';
import { type Digest, digestOf } from '../support/digest.js';
import { noteUnknownReads } from '../support/reads.js';
import { areUnchanged, type Identified, withIdentified } from '../tasks/identify.js';
import type { Correction } from './corrections.js';

/** A result, with the two inputs that are no files of the task's own. */
interface KeptOfTasks<T> {
  result: T;
  /** The trials whose tags bear on it, and the digest of those tags. */
  trials: string[];
  tags: Digest;
  identified: Identified[];
}

export interface TaskWork<T> {
  key: string;
  tasks: readonly string[];
  /** All that the work is given, apart from the audit and its tags. */
  inputs: unknown;
  make(): Promise<{ result: T; corrections: readonly Correction[] }>;
  /** Checks whatever else a kept result rests on. */
  holds?(kept: T): boolean;
}

/** As `KeptResults`, for work on some tasks. It is also done again when their tags or their environments change. */
export class KeptByTask {
  readonly #audit: Audit;
  readonly #tags: TagBook;
  readonly #results: KeptResults;

  constructor(audit: Audit, tags: TagBook) {
    this.#audit = audit;
    this.#tags = tags;
    this.#results = new KeptResults(audit);
  }

  async obtain<T>({ key, tasks, inputs, make, holds }: TaskWork<T>): Promise<T> {
    const audit = this.#audit;
    const digestOfTags = (trials: readonly string[]): Digest => digestOf(this.#tags.textOn(tasks, trials));
    const work = async (): Promise<KeptOfTasks<T>> => {
      const { value, identified } = await withIdentified(make);
      const { result, corrections } = value;
      const run = corrections.flatMap(({ gate }) => gate?.receipts.flatMap(({ subject }) => subject?.name ?? []) ?? []);
      const trials = unique([...tasks.flatMap((task) => audit.catalog.trialIdsOfTask(task)), ...run]);
      // A plug-in's format may read anything, and what kept a task from loading may pass.
      const formats = [
        ...audit.catalog.sourceFormats(),
        ...tasks.flatMap((task) => audit.catalog.task(task)?.format ?? []),
      ];
      if (!formats.every(isBuiltIn) || corrections.some(({ loaded }) => !loaded)) noteUnknownReads();
      return { result, trials, tags: digestOfTags(trials), identified };
    };
    const stillHolds = async ({ result, trials, tags, identified }: KeptOfTasks<T>): Promise<boolean> =>
      tags === digestOfTags(trials) && holds?.(result) !== false && areUnchanged(audit, identified);
    return (await this.#results.obtain(key, [tasks, inputs], work, stillHolds)).result;
  }
}
