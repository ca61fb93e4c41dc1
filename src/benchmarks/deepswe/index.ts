import type { Benchmark } from '../benchmark.js';
import { harbor } from '../harbor/index.js';

// TODO: placeholder, detects nothing.
export const deepSwe: Benchmark = { ...harbor, name: 'deepswe', detect: () => false };
