import type { Benchmark } from '../benchmark.js';
import { harbor } from '../harbor/index.js';

// TODO: placeholder, detects nothing.
export const sweBench: Benchmark = { ...harbor, name: 'swe-bench', detect: () => false };
