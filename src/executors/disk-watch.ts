import { setTimeout as delay } from 'node:timers/promises';
import { limits } from '../support/limits.js';

const LEAST_PAUSE_MS = 1000;
/** Measuring walks all of a run's files, so it may take only this share of the time. */
const SHARE_OF_TIME = 1 / 20;

/**
 * Calls `onExcess` once a run has written more than the limit, until the returned function is called. A run can pass
 * the limit by what it writes between two looks, and one that ends before the first look costs nothing.
 */
export function watchDisk(bytesWritten: () => Promise<number>, onExcess: () => void): () => void {
  const stopped = new AbortController();
  const watch = async (): Promise<void> => {
    for (let pause = LEAST_PAUSE_MS; ; ) {
      await delay(pause, undefined, { signal: stopped.signal });
      const start = performance.now();
      // Files vanish while they are counted. The next look will tell.
      const bytes = await bytesWritten().catch(() => 0);
      if (bytes > limits.runDiskBytes && !stopped.signal.aborted) return onExcess();
      pause = Math.max(LEAST_PAUSE_MS, (performance.now() - start) / SHARE_OF_TIME);
    }
  };
  watch().catch(() => {});
  return () => stopped.abort();
}

/** A line of bash. One call to `fallocate` could otherwise take the whole disk before any look. */
export function fileSizeLimit(): string {
  return `ulimit -f ${Math.ceil((2 * limits.runDiskBytes) / 1024)} 2>/dev/null`;
}
