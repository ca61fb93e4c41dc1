import os from 'node:os';
import type { Receipt, RunSpec, Usage } from '../audit/run.js';
import type { Trial } from '../audit/trial.js';
import type { Capacity } from '../executors/executor.js';
import type { Resources } from './scheduler.js';

/** Of a processor. So at most four runs that only wait share one. */
const LEAST_CPUS = 0.25;
const CPU_MARGIN = 1.25;
/** A run that keeps no more processors busy than this mostly does one thing at a time, and one processor serves it. */
const SERIAL_CPUS = 1.25;
/** Memory is sampled, so its peaks are missed. */
const MEMORY_MARGIN = 2;
/** The rest is left to the system and the engine. */
const USABLE_MEMORY = 0.9;
/** For a task that sets no limits. */
const ASSUMED: Usage = { cpus: 2, memoryMb: 2048 };
/** For a run that is mostly its own start, and may end before it can be measured. */
const BRIEF: Usage = { cpus: 1, memoryMb: 256 };
export const BRIEF_SECONDS = 3;

export function defaultJobs(): number {
  return Math.max(1, Math.floor(os.availableParallelism() / 2));
}

/** A task's limits until two of its runs have been measured, and then the most that any of them used, with a margin. */
export function resourcesOf(
  capacity: Capacity | undefined,
  limits: Pick<RunSpec, 'cpus' | 'memoryMb'> | undefined,
  receipts: readonly Receipt[],
): Resources {
  if (!capacity) return { cpu: 1 / defaultJobs(), memory: 0, memoryLimit: 0 };
  const limit = { cpus: limits?.cpus ?? ASSUMED.cpus, memoryMb: limits?.memoryMb ?? ASSUMED.memoryMb };
  const seen = receipts.flatMap(usageOf);
  const expected = (key: 'cpus' | 'memoryMb', withMargin: (most: number) => number): number => {
    if (seen.filter(({ crowded }) => key === 'memoryMb' || !crowded).length < 2) return limit[key];
    const most = seen.reduce((peak, usage) => Math.max(peak, usage[key]), 0);
    return Math.min(limits?.[key] ?? Infinity, withMargin(most));
  };
  const usable = capacity.memoryMb * USABLE_MEMORY;
  const memoryMb = expected('memoryMb', (most) => most * MEMORY_MARGIN);
  const cpus = expected('cpus', (most) => Math.min(most * CPU_MARGIN, most > SERIAL_CPUS ? Infinity : 1));
  return {
    cpu: Math.max(LEAST_CPUS, cpus) / capacity.cpus,
    memory: memoryMb / usable,
    memoryLimit: Math.max(memoryMb, limit.memoryMb) / usable,
  };
}

function usageOf({ ending, usage, seconds }: Receipt): Usage | [] {
  const isBrief = ending && seconds < BRIEF_SECONDS;
  return isBrief ? { ...BRIEF, memoryMb: Math.max(BRIEF.memoryMb, usage?.memoryMb ?? 0) } : (usage ?? []);
}

/** The median time of the task's verifier in the archive. */
export function archivedSeconds(trials: readonly Trial[]): number | undefined {
  const times = trials.map(({ facts }) => facts.verifierSeconds).filter((seconds) => typeof seconds === 'number');
  return times.sort((a, b) => a - b)[Math.floor(times.length / 2)];
}
