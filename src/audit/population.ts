import { wildcardMatcher } from '../support/text.js';
import type { Population } from './settings.js';
import type { TrialSummary } from './trial.js';

export type Selection = Omit<Population, 'excluded'>;

type Selectable = Pick<TrialSummary, 'source' | 'system' | 'model' | 'task'>;

const namesBy = {
  sources: (trial: Selectable): string[] => [trial.source],
  systems: (trial: Selectable): string[] => [trial.system, trial.model],
  tasks: (trial: Selectable): string[] => [trial.task],
};

const dimensions = Object.keys(namesBy) as (keyof typeof namesBy)[];

const everything = (): boolean => true;

/** Whether a trial is selected. A system may be named by its model alone. */
export function selector(selection: Selection): (trial: Selectable) => boolean {
  const checks = dimensions.flatMap((dimension) =>
    [true, false].flatMap((wanted) => {
      const patterns = selection[wanted ? dimension : (`omit_${dimension}` as const)];
      if (!patterns) return [];
      const matches = wildcardMatcher(patterns);
      return [(trial: Selectable) => namesBy[dimension](trial).some(matches) === wanted];
    }),
  );
  if (checks.length === 0) return everything;
  return (trial) => checks.every((check) => check(trial));
}

/** The selected trials. Where nothing is left out that is the list itself, since it may be long. */
export function selected<T extends Selectable>(trials: T[], selection: Selection): T[] {
  const isSelected = selector(selection);
  return isSelected === everything ? trials : trials.filter(isSelected);
}

/** A mistyped name would quietly change a denominator, so each pattern that matches nothing is reported. */
export function unmatchedPatterns(selection: Selection, trials: readonly Selectable[]): string[] {
  return dimensions.flatMap((dimension) =>
    [dimension, `omit_${dimension}` as const].flatMap((key) =>
      (selection[key] ?? [])
        .filter((pattern) => !trials.some(selector({ [dimension]: [pattern] })))
        .map((pattern) => `population.${key} has "${pattern}", which matches no trial`),
    ),
  );
}
