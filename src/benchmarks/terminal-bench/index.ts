import type { Benchmark } from '../benchmark.js';
import { harbor } from '../harbor/index.js';

// TODO: placeholder, detects nothing.
export const terminalBench: Benchmark = { ...harbor, name: 'terminal-bench', detect: () => false };
