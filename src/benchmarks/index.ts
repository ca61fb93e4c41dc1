import { UserError } from '../support/errors.js';
import type { Benchmark } from './benchmark.js';
import { harbor } from './harbor/index.js';

/** In the order of detection: a format that could be mistaken for another comes after it. */
export const benchmarks: readonly Benchmark[] = [harbor];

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
