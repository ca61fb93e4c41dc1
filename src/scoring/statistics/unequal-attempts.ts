import type { TrialSummary } from '../../audit/trial.js';
import type { Audit } from '../../store/audit.js';
import { groupBy, unique } from '../../support/collections.js';
import { compareText, sample } from '../../support/text.js';
import type { ScoreState } from '../state.js';
import { type Count, type Counting, unitOf } from './counts.js';
import type { ComparableSystems } from './groups.js';
import { passAtK } from './pass-at-k.js';

/** How many times a system attempted each of its tasks. */
interface Attempts {
  system: string;
  units: string[];
  /** Each number of attempts that some task got, least first. */
  numbers: number[];
  /** Set if the differences bias its score. */
  warning?: string;
}

/** Gives no warning for differences that come only from exclusions, or from retries that replace excluded trials. */
function attemptsOf(system: string, trials: readonly TrialSummary[], { metric, excluded }: Counting): Attempts {
  const byUnit = new Map<string, Count & { attempts: number }>();
  for (const trial of trials) {
    const count = byUnit.get(unitOf(trial)) ?? { attempts: 0, trials: 0, passes: 0 };
    if (count.attempts++ === 0) byUnit.set(unitOf(trial), count);
    const verdict = trial.verdicts[metric];
    if (!verdict || (trial.exclusion !== undefined && excluded === 'omit')) continue;
    count.trials++;
    if (verdict === 'pass') count.passes++;
  }
  const counts = [...byUnit.values()];
  const numbers = unique(counts.map(({ attempts }) => attempts)).sort((a, b) => a - b);
  const attempts = { system, units: [...byUnit.keys()], numbers };
  const scored = counts.filter((count) => count.trials > 0);
  if (numbers.length < 2 || unique(scored.map((count) => count.trials)).length < 2) return attempts;
  const partial = [...groupBy(trials, ({ source }) => source)]
    .filter(([, own]) => own.length < trials.length && unique(own.map(unitOf)).length < byUnit.size)
    .map(([source]) => source);
  const warning =
    `Attempts per task are unequal for ${system}: from ${numbers[0]} to ${numbers.at(-1)}. Tasks with more attempts ` +
    `weigh more, which biases the score if failures were retried. With every task weighted equally, its archived ` +
    `score is ${(100 * passAtK(scored, 1).rate).toFixed(2)}%.` +
    (partial.length > 0
      ? ` Sources that cover only some tasks: ${sample(partial, 5)}; population.omit_sources leaves a source out.`
      : '');
  return { ...attempts, warning };
}

/** `rivals` are systems that attempted the same tasks. */
function warningsOf(rivals: readonly Attempts[]): string[] {
  const uneven = rivals.flatMap(({ warning }) => warning ?? []);
  const byNumbers = groupBy(rivals, ({ numbers }) => numbers.join());
  if (byNumbers.size < 2 || rivals.some(({ numbers }) => numbers.length > 1)) return uneven;
  const listed = [...byNumbers].map(([number, own]) => `${number} for ${sample(own.map(({ system }) => system))}`);
  return [`Attempts per task are unequal between systems (${listed.join('; ')}), so some scores are less precise.`];
}

export function unequalAttempts({ entrants }: ComparableSystems, measure: Counting): string[] {
  const summariesOf = (trials: ComparableSystems['entrants'][number]['trials']): TrialSummary[] =>
    trials.map(({ trial }) => trial);
  return warningsOf(entrants.map(({ system, trials }) => attemptsOf(system, summariesOf(trials), measure)));
}

/**
 * Warns that a run pooled with retries of its failures has a biased score. It is shown even without other statistics.
 */
export function attemptWarnings(audit: Audit, { selected, bySystem }: ScoreState): string[] {
  const excluded = audit.settings.population.excluded ?? 'omit';
  const examples = groupBy(bySystem, ({ trial }) => trial.system);
  const places = new Map<string, number>();
  const placeOf = (unit: string): number => places.get(unit) ?? places.set(unit, places.size).size - 1;
  // One system's trials are listed at a time, so that they never all take up memory.
  const systems = [...selected.bySystem()]
    .sort(([a], [b]) => compareText(a, b))
    .map(([system, trials]) => {
      const metrics = unique(examples.get(system)?.flatMap(({ trial }) => Object.keys(trial.verdicts)) ?? []);
      const attempts = attemptsOf(system, trials.toArray(), { metric: metrics[0] as string, excluded });
      return {
        ...attempts,
        met: `${new Uint32Array(attempts.units.map(placeOf)).sort()} ${JSON.stringify(metrics.sort())}`,
      };
    });
  const width = ([first]: Attempts[]): number => first?.units.length ?? 0;
  return [...groupBy(systems, ({ met }) => met).values()]
    .sort((a, b) => width(b) - width(a) || b.length - a.length)
    .flatMap(warningsOf);
}
