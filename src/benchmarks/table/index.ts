import type { Benchmark } from '../benchmark.js';
import { harbor } from '../harbor/index.js';

// TODO: placeholder, detects nothing.
export const table: Benchmark = { ...harbor, name: 'table', detect: () => false };
