import { UserError } from '../support/errors.js';
import type { Benchmark } from './benchmark.js';
import { deepSwe } from './deepswe/index.js';
import { harbor } from './harbor/index.js';
import { inspect } from './inspect/index.js';
import { slopCodeBench } from './slopcodebench/index.js';
import { slopmark } from './slopmark/index.js';
import { sweBench } from './swe-bench/index.js';
import { table } from './table/index.js';
import { terminalBench } from './terminal-bench/index.js';

/** In the order of detection: a format that could be mistaken for another comes after it. */
export const benchmarks: readonly Benchmark[] = [
  harbor,
  // Before any format that reads a whole file to know it, since this one's may be too large for that.
  deepSwe,
  slopCodeBench,
  sweBench,
  inspect,
  slopmark,
  terminalBench,
  table,
];

const names = (): string => benchmarks.map(({ name }) => name).join(', ');

export function benchmarkNamed(name: string): Benchmark {
  const benchmark = benchmarks.find((candidate) => candidate.name === name);
  if (!benchmark) throw new UserError(`There is no format "${name}". The formats are: ${names()}.`);
  return benchmark;
}

export async function detectBenchmark(root: string, shownAs: string): Promise<Benchmark> {
  for (const benchmark of benchmarks) {
    if (await benchmark.detect(root)) return benchmark;
  }
  throw new UserError(
    `${shownAs} holds no trials in a known format (${names()}). Check the path; a folder of tasks goes after --tasks.`,
  );
}
