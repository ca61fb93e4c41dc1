import path from 'node:path';
import { digestOf, digestOfValue } from '../support/digest.js';
import { once } from '../support/on-first-use.js';
import { packageRoot } from '../support/package-root.js';
import { areFilesUnchanged, type FilesRead, stampOfFiles, withReads } from '../support/reads.js';
import type { Audit } from './audit.js';

/** Every build and every install writes this file anew. It is looked at once, since the code in memory stays. */
const build = stampOfFiles([path.join(packageRoot, 'dist/index.js')]);

/**
 * Results kept in the index for as long as nothing that they follow from has changed: this program, the settings, the
 * catalog, the inputs that are given, and every file that the work read.
 */
export class KeptResults {
  readonly #audit: Audit;
  readonly #settings: Audit['settings'];
  readonly #shared: () => string;
  readonly #checks: Promise<boolean>[] = [];
  #turn: Promise<unknown> = Promise.resolve();

  constructor(audit: Audit) {
    this.#audit = audit;
    this.#settings = audit.settings;
    this.#shared = once(() => digestOfValue([build, audit.paths, this.#settings, audit.catalog.revision()]));
  }

  /** `holds` checks whatever else a result rests on. */
  async obtain<T>(
    key: string,
    inputs: unknown,
    work: () => Promise<T>,
    holds: (kept: T) => Promise<boolean> = async () => true,
  ): Promise<T> {
    const { memos } = this.#audit.catalog;
    const stamp = digestOf(this.#shared() + JSON.stringify(inputs));
    const kept = memos.getBinary<{ value: T; reads: FilesRead[] }>(key, stamp);
    if (kept && areFilesUnchanged(kept.reads)) {
      const check = holds(kept.value);
      this.#checks.push(check);
      if (await check) return kept.value;
    }
    // Each works alone, so that it notes only its own files, and only one task's receipts are in memory.
    const turn = this.#turn.then(() => Promise.allSettled(this.#checks.splice(0))).then(() => withReads(work));
    this.#turn = turn;
    const { value, reads } = await turn;
    // The review page may have read the settings again meanwhile.
    if (reads && this.#audit.settings === this.#settings)
      memos.ifWritable(() => memos.putBinary(key, stamp, { value, reads }));
    return value;
  }
}
