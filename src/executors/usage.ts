import os from 'node:os';
import type { Usage } from '../audit/run.js';

const LEAST_IDLE_SHARE = 0.1;

/** What a run has used since it started. */
export interface UsageReading {
  cpuNanoseconds: number;
  memoryBytes: number;
}

function idleMilliseconds(): number {
  const processors = os.cpus();
  return processors.reduce((sum, { times }) => sum + times.idle, 0) / processors.length;
}

/** Call it as a run starts. The returned function takes each reading, and gives the run's usage so far. */
export function usageMeter(): (reading: UsageReading) => Usage {
  const start = performance.now();
  const idleAtStart = idleMilliseconds();
  let memoryMb = 0;
  return ({ cpuNanoseconds, memoryBytes }) => {
    const elapsed = performance.now() - start;
    memoryMb = Math.max(memoryMb, Math.ceil(memoryBytes / 2 ** 20));
    return {
      cpus: Math.round(cpuNanoseconds / 1e4 / elapsed) / 100,
      memoryMb,
      crowded: idleMilliseconds() - idleAtStart < elapsed * LEAST_IDLE_SHARE || undefined,
    };
  };
}
