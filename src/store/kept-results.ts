import path from 'node:path';
import { digestOf, digestOfValue } from '../support/digest.js';
import { once } from '../support/on-first-use.js';
import { packageRoot } from '../support/package-root.js';
import { type FilesRead, isUnchanged, stampOfFiles, withReads } from '../support/reads.js';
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
  #turn: Promise<unknown> = Promise.resolve();

  constructor(audit: Audit) {
    this.#audit = audit;
    this.#settings = audit.settings;
    this.#shared = once(() => digestOfValue([build, audit.paths, this.#settings, audit.catalog.revision()]));
  }

  /** `holds` checks whatever else a result rests on. The work gives `keep: false` for one that must not be kept. */
  async obtain<T>(
    key: string,
    inputs: unknown,
    work: () => Promise<{ value: T; keep?: boolean }>,
    holds: (kept: T) => boolean | Promise<boolean> = () => true,
  ): Promise<T> {
    const { memos } = this.#audit.catalog;
    const stamp = digestOf(this.#shared() + JSON.stringify(inputs));
    const kept = memos.get<{ value: T; read: FilesRead }>(key, stamp);
    if (kept && isUnchanged(kept.read) && (await holds(kept.value))) return kept.value;
    // One at a time, so that each notes only its own files, and only one task's receipts are in memory.
    const turn = this.#turn.then(() => withReads(work));
    this.#turn = turn;
    const { value: made, read } = await turn;
    // The review page may have read the settings again meanwhile.
    if (read && made.keep !== false && this.#audit.settings === this.#settings)
      memos.ifWritable(() => memos.put(key, stamp, { value: made.value, read }));
    return made.value;
  }
}
