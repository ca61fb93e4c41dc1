import type { Benchmark } from '../benchmark.js';
import { harbor } from '../harbor/index.js';

// TODO: placeholder, detects nothing.
export const slopCodeBench: Benchmark = { ...harbor, name: 'slopcodebench', detect: () => false };
