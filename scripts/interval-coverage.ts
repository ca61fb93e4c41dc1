// Prints how often the 95% intervals hold the truth in simulation: npx tsx scripts/interval-coverage.ts
import { coverage } from '../test/support/coverage.js';

const ROUNDS = 10_000;

const usual = { tasks: 113, attempts: 4, excluded: 0.03, rate: 0.7, correlation: 0.5 };
const designs = [
  ...[0.05, 0.3, 0.5, 0.7, 0.9].map((rate) => ({ ...usual, rate })),
  ...[0, 0.9].map((correlation) => ({ ...usual, correlation })),
  { ...usual, attempts: 1 },
  ...[30, 10, 5].map((tasks) => ({ ...usual, tasks })),
];
console.table(designs.map((design) => ({ ...design, ...coverage(design, ROUNDS) })));
