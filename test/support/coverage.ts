// Simulated benchmarks whose true score is known, for measuring how often an interval holds it.
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { mersenne } from 'pure-rand/generator/mersenne';
import { estimate } from '../../src/scoring/statistics/interval.js';
import { pairedDifference } from '../../src/scoring/statistics/paired.js';

export interface Design {
  tasks: number;
  attempts: number;
  /** The chance that an attempt is excluded. */
  excluded: number;
  /** The true score. */
  rate: number;
  /** Between two attempts at one task. */
  correlation: number;
}

/** The percentages of simulated benchmarks in which the intervals hold the true score, and the true difference. */
export function coverage({ tasks, attempts, excluded, rate, correlation }: Design, rounds: number) {
  const generator = mersenne(1);
  const random = () => uniformFloat64(generator);
  const attempt = (chance: number) => {
    const scored = Array.from({ length: attempts }).filter(() => random() >= excluded);
    return { trials: scored.length, passes: scored.filter(() => random() < chance).length };
  };
  const holds = (interval, truth: number) =>
    Number(interval !== null && interval.low <= truth && truth <= interval.high);
  const pull = Math.sqrt(correlation);
  let [scores, differences] = [0, 0];
  for (let round = 0; round < rounds; round++) {
    // Each task is easy or hard, and the second system passes nine tenths as often on every task.
    const chances = Array.from({ length: tasks }, () => (1 - pull) * rate + (random() < rate ? pull : 0));
    const [first, second] = [1, 0.9].map((skill) => chances.map((chance) => attempt(skill * chance)));
    scores += holds(estimate(first).interval, rate);
    differences += holds(pairedDifference(first, second).interval, 0.1 * rate);
  }
  return { score: (100 * scores) / rounds, difference: (100 * differences) / rounds };
}
