// Helps to test what the index keeps.
import fs from 'node:fs';
import path from 'node:path';
import { COARSEST_CLOCK_MS } from '../../src/support/reads.js';

/** Does the work as if a while had passed since every file was written, so that its results are kept. */
export async function later<T>(work: () => Promise<T>): Promise<T> {
  const { now } = Date;
  Date.now = () => now() + 2 * COARSEST_CLOCK_MS;
  try {
    return await work();
  } finally {
    Date.now = now;
    // The clock of the files themselves moves in steps of a few milliseconds.
    await new Promise((resolve) => setTimeout(resolve, 12));
  }
}

/** Every path that the work hands to these functions of `fs`. */
export async function pathsGivenTo(names: string[], work: () => Promise<unknown>): Promise<string[]> {
  const paths = new Set<string>();
  const originals = Object.fromEntries(names.map((name) => [name, fs[name]]));
  for (const name of names) {
    fs[name] = (place, ...rest) => {
      if (typeof place === 'string') paths.add(path.resolve(place));
      return originals[name](place, ...rest);
    };
  }
  await work().finally(() => Object.assign(fs, originals));
  return [...paths];
}
