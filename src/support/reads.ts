// Tells, without opening them, whether the files that some work read are still as they were.
import fs from 'node:fs';
import path from 'node:path';
import { type Digest, digestOf } from './digest.js';

/** Some file systems keep time in steps this long, so a file that is newer could change again and look the same. */
export const COARSEST_CLOCK_MS = 2000;

/** A check stops at the first stamp that differs. Tags and findings are read first, and change most often. */
const PATHS_PER_STAMP = 500;

/** Files and folders, some of which may not exist, and how they stood. */
export interface FilesRead {
  paths: string[];
  stamp: Digest;
}

interface Listener {
  paths: Set<string>;
  /** Those of earlier work whose result was used. */
  unchanged: FilesRead[];
  isWhole: boolean;
}

const listeners = new Set<Listener>();

/** Call it for each file or folder that is opened, listed or looked for. */
export function noteRead(place: string): void {
  for (const { paths } of listeners) paths.add(place);
}

/** Call it where something may have been read that was not noted. */
export function noteUnknownReads(): void {
  for (const listener of listeners) listener.isWhole = false;
}

/**
 * Gives what the work read, or nothing if some of that is unknown or too new to be sure of. What other work reads
 * meanwhile is taken in too, which does no harm.
 */
export async function withReads<T>(work: () => Promise<T>): Promise<{ value: T; reads?: FilesRead[] }> {
  const listener: Listener = { paths: new Set(), unchanged: [], isWhole: true };
  const settledBy = Date.now() - COARSEST_CLOCK_MS;
  listeners.add(listener);
  const value = await work().finally(() => listeners.delete(listener));
  const paths = [...listener.paths].map((place) => path.resolve(place));
  if (!listener.isWhole) return { value };
  const reads: FilesRead[] = [];
  for (let start = 0; start < paths.length; start += PATHS_PER_STAMP) {
    const some = paths.slice(start, start + PATHS_PER_STAMP);
    const stamp = stampOfFiles(some, settledBy);
    if (stamp === undefined) return { value };
    reads.push({ paths: some, stamp });
  }
  return { value, reads: [...reads, ...listener.unchanged] };
}

/** Files that are unchanged count as read by any work that is under way. */
export function areFilesUnchanged(reads: readonly FilesRead[]): boolean {
  if (reads.some(({ paths, stamp }) => stampOfFiles(paths) !== stamp)) return false;
  for (const { unchanged } of listeners) for (const read of reads) unchanged.push(read);
  return true;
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
