import { outcomeOf, type TrialSummary } from '../audit/trial.js';
import { groupBy } from '../support/collections.js';

function passRate(trials: readonly TrialSummary[]): number | undefined {
  return trials.length > 0 ? trials.filter((trial) => outcomeOf(trial) === 'pass').length / trials.length : undefined;
}

/**
 * For each task, how often the stronger half of the systems fail it, less their lead over the weaker half. It is -1 for
 * a task that parts strong from weak, 1 for one that all fail, and 2 for one that only the weak pass.
 */
export function taskSuspicion(trials: readonly TrialSummary[]): Map<string, number> {
  const scored = trials.filter((trial) => trial.exclusion === undefined);
  const rates = [...groupBy(scored, ({ system }) => system)]
    .map(([system, own]) => ({ system, rate: passRate(own) ?? 0 }))
    .sort((a, b) => b.rate - a.rate);
  const bar = rates[Math.ceil(rates.length / 2) - 1]?.rate ?? 0;
  const strong = new Set(rates.filter(({ rate }) => rate >= bar).map(({ system }) => system));
  const suspicions = [...groupBy(scored, ({ task }) => task)].map(([task, own]) => {
    const [high, low] = [true, false].map((side) => passRate(own.filter(({ system }) => strong.has(system) === side)));
    return [task, high === undefined ? 0 : 1 - high - (high - (low ?? high))] as const;
  });
  return new Map(suspicions);
}
