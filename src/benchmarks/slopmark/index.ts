import type { Benchmark } from '../benchmark.js';
import { harbor } from '../harbor/index.js';

// TODO: placeholder, detects nothing.
export const slopmark: Benchmark = { ...harbor, name: 'slopmark', detect: () => false };
