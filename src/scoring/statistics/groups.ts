import type { Facts, TrialSummary } from '../../audit/trial.js';
import { groupBy, unique } from '../../support/collections.js';
import { compareText, count, sample } from '../../support/text.js';
import type { ScoredTrial } from '../outcomes.js';
import { unitOf } from './counts.js';

/** The facts of a trial that must agree for its score to be compared with another's. */
export const CONDITIONS = { benchmarkVersion: 'benchmark version', harness: 'harness' } as const;

export type FactsOf = (trial: TrialSummary) => Facts;

/** A system with its trials, excluded ones among them. */
export interface Entrant {
  system: string;
  trials: ScoredTrial[];
  /** Whether it also met tasks whose trials cannot be counted, so that its true rate is unknown. */
  incomplete?: boolean;
}

/** Systems that met the same tasks under the same conditions, and so may be ranked together. */
export interface Group {
  entrants: Entrant[];
  /** In a fixed order. */
  units: string[];
  metrics: string[];
  /** The values that the trials record for each condition; more than one where a system mixes them. */
  conditions: Record<string, string[]>;
}

export function entrantsOf(population: readonly ScoredTrial[]): Entrant[] {
  return [...groupBy(population, ({ trial }) => trial.system)]
    .map(([system, trials]) => ({ system, trials }))
    .sort((a, b) => compareText(a.system, b.system));
}

function groupOf(entrants: Entrant[], factsOf: FactsOf): Group {
  const trials = entrants.flatMap((entrant) => entrant.trials.map(({ trial }) => trial));
  const valuesOf = (fact: string): string[] =>
    unique(trials.flatMap((trial) => factsOf(trial)[fact]?.toString() ?? [])).sort(compareText);
  return {
    entrants,
    units: unique(trials.map(unitOf)).sort(compareText),
    metrics: unique(trials.flatMap(({ verdicts }) => Object.keys(verdicts))),
    conditions: Object.fromEntries(Object.entries(CONDITIONS).map(([fact, name]) => [name, valuesOf(fact)])),
  };
}

/** The widest comes first. The order never depends on a score. */
export function comparableGroups(entrants: readonly Entrant[], factsOf: FactsOf): Group[] {
  const keyOf = (entrant: Entrant): string => {
    const { units, metrics, conditions } = groupOf([entrant], factsOf);
    return JSON.stringify([units, metrics.toSorted(), conditions, entrant.incomplete && entrant.system]);
  };
  return [...groupBy(entrants, keyOf).values()]
    .map((members) => groupOf(members, factsOf))
    .sort((a, b) => b.units.length - a.units.length || b.entrants.length - a.entrants.length);
}

/** Every system, on only what all of them attempted. Undefined if that is nothing. */
export function sharedGroup(groups: readonly Group[], factsOf: FactsOf): Group | undefined {
  const sets = groups.map(({ units }) => new Set(units));
  const entrants = groups
    .flatMap((group) => group.entrants)
    .map(({ system, trials }) => ({
      system,
      trials: trials.filter(({ trial }) => sets.every((units) => units.has(unitOf(trial)))),
    }));
  const shared = groupOf(entrants, factsOf);
  const metrics = shared.metrics.filter((metric) => groups.every((group) => group.metrics.includes(metric)));
  return metrics.length > 0 ? { ...shared, metrics } : undefined;
}

/** Such as `113 tasks`, or `17 checkpoints of 3 tasks`. */
export function extentOf({ units }: Pick<Group, 'units'>): string {
  const tasks = unique(units.map((unit) => unit.split('\0')[0]));
  const inParts = units.some((unit) => unit.includes('\0'));
  return `${inParts ? `${count(units.length, 'checkpoint')} of ` : ''}${count(tasks.length, 'task')}`;
}

export function conditionDifferences(group: Group, other: Group): string[] {
  const listed = (values: string[] = []): string => (values.length > 0 ? sample(values) : 'none recorded');
  return Object.entries(group.conditions)
    .filter(([name, values]) => JSON.stringify(values) !== JSON.stringify(other.conditions[name]))
    .map(([name, values]) => `the ${name} differs (${listed(values)} against ${listed(other.conditions[name])})`);
}

/** Why two groups are not ranked together, as a sentence. */
export function whyApart(group: Group, other: Group): string {
  const theirs = new Set(other.units);
  const shared = group.units.filter((unit) => theirs.has(unit)).length;
  const reasons = [
    ...(shared < Math.max(group.units.length, other.units.length)
      ? [`the task sets differ (${extentOf(group)} against ${extentOf(other)}, with ${shared} in common)`]
      : []),
    ...conditionDifferences(group, other),
    ...[...group.entrants, ...other.entrants]
      .filter(({ incomplete }) => incomplete)
      .map(({ system }) => `the denominator of ${system} is unknown`),
    ...(group.metrics.toSorted().join() === other.metrics.toSorted().join() ? [] : ['the metrics differ']),
  ];
  const [these, those] = [group, other].map(({ entrants }) => sample(entrants.map(({ system }) => system)));
  return `Not ranked together: ${these}, and ${those}, because ${reasons.join(', and ')}.`;
}
