import fs from 'node:fs';
import path from 'node:path';
import type { ReadContext } from '../formats/format.js';
import type { Memos } from '../store/memos.js';
import { packageVersion } from '../support/package-root.js';
import { COARSEST_CLOCK_MS } from '../support/reads.js';

/** Raise it whenever a format changes what it keeps of a file. */
const READING_VERSION = 1;

/** Keeps what was read from a file for as long as the file is the same one, and unchanged. */
export function skipUnchanged(memos: Memos): NonNullable<ReadContext['memoOf']> {
  return <T extends object>(file: string) => {
    // Before the read, so that a change during it is noticed next time.
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || Date.now() - stats.ctimeMs < COARSEST_CLOCK_MS) return undefined;
    // Tools put a file's modification time back, but cannot set its change time.
    const stamp = [
      READING_VERSION,
      packageVersion,
      stats.dev,
      stats.ino,
      stats.size,
      stats.mtimeMs,
      stats.ctimeMs,
    ].join(' ');
    const key = `file ${path.resolve(file)}`;
    return { kept: memos.get<T>(key, stamp), keep: (value: T) => memos.put(key, stamp, value) };
  };
}
