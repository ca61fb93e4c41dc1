// Tells, without opening them, whether the files that some work read are still as they were.
import fs from 'node:fs';
import path from 'node:path';
import { type Digest, digestOf } from './digest.js';

/** Some file systems keep time in steps this long, so a file that is newer could change again and look the same. */
export const COARSEST_CLOCK_MS = 2000;

/** Files and folders, some of which may not exist, and how they stood. */
export interface FilesRead {
  paths: string[];
  stamp: Digest;
}

const listeners = new Set<Set<string>>();

/** Call it for each file or folder that is opened, listed or looked for. */
export function noteRead(place: string): void {
  for (const paths of listeners) paths.add(place);
}

/**
 * Gives what the work read, or nothing if some of that is too new to be sure of. What other work reads meanwhile is
 * taken in too, which does no harm.
 */
export async function withReads<T>(work: () => Promise<T>): Promise<{ value: T; read?: FilesRead }> {
  const [noted, settledBy] = [new Set<string>(), Date.now() - COARSEST_CLOCK_MS];
  listeners.add(noted);
  const value = await work().finally(() => listeners.delete(noted));
  const paths = [...noted].map((place) => path.resolve(place));
  const stamp = stampOfFiles(paths, settledBy);
  return { value, read: stamp === undefined ? undefined : { paths, stamp } };
}

export function isUnchanged({ paths, stamp }: FilesRead): boolean {
  return stampOfFiles(paths) === stamp;
}

/**
 * Tools put a file's modification time back, but cannot set its change time. Undefined if a file cannot be looked at,
 * or changed after `settledBy`.
 */
export function stampOfFiles(paths: readonly string[], settledBy?: number): Digest | undefined {
  const numbers = new Float64Array(4 * paths.length);
  try {
    for (const [index, place] of paths.entries()) {
      const stats = fs.statSync(place, { throwIfNoEntry: false });
      if (settledBy !== undefined && (stats ?? nearestAbove(place)).ctimeMs > settledBy) return undefined;
      if (stats) numbers.set([stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs], 4 * index);
    }
  } catch {
    return undefined;
  }
  return digestOf(new Uint8Array(numbers.buffer));
}

/** Removing a file changes its folder. */
function nearestAbove(place: string): fs.Stats {
  const folder = path.dirname(place);
  return fs.statSync(folder, { throwIfNoEntry: folder === place }) ?? nearestAbove(folder);
}
