import type { Benchmark } from '../benchmark.js';
import { harbor } from '../harbor/index.js';

// TODO: placeholder, detects nothing.
export const inspect: Benchmark = { ...harbor, name: 'inspect', detect: () => false };
