import { groupBy } from '../support/collections.js';
import { type FailureGroup, RULE_NAMES, type Suggestion } from './suggestion.js';
import type { Triaged } from './triage-cache.js';

export function byRule(a: Suggestion, b: Suggestion): number {
  return RULE_NAMES.indexOf(a.rule) - RULE_NAMES.indexOf(b.rule);
}

/** What triage made of a task's trials, with the likeliest suggestions and the largest groups first. */
export function resultOf(
  task: string,
  triaged: ReadonlyMap<string, Triaged>,
): { suggestions: Suggestion[]; groups: FailureGroup[] } {
  const members = [...triaged].flatMap(([trial, { group }]) => (group ? { trial, ...group } : []));
  return {
    suggestions: [...triaged.values()].flatMap(({ suggestions }) => suggestions).sort(byRule),
    groups: [...groupBy(members, ({ id }) => id)]
      .map(([id, own]) => ({ id, task, title: own[0]?.title ?? '', trials: own.map(({ trial }) => trial) }))
      .sort((a, b) => b.trials.length - a.trials.length),
  };
}
