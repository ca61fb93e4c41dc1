import type { FailureGroup, Suggestion } from '../review/suggestion.js';
import { groupBy } from '../support/collections.js';
import { digestOfValue, hexOf } from '../support/digest.js';
import { count, oneLine } from '../support/text.js';
import { gistOf } from './explanation/complaints.js';
import { stoppingErrorOf } from './explanation/deciding-error.js';
import { stopText } from './explanation/diagnosis.js';
import type { TrialView } from './rule.js';

/**
 * The group of a failure. Correct and incorrect submissions can fail the same tests, so trials are grouped only where
 * their messages, the log or a rule say why they failed.
 */
export function groupOf(view: TrialView, suggestions: readonly Suggestion[]): Pick<FailureGroup, 'id' | 'title'> {
  const { trial, failures, unrun } = view;
  const rules = suggestions.map(({ rule }) => rule);
  const handedInNothing = rules.includes('empty-submission') || rules.includes('apply-failed');
  const said = handedInNothing ? [] : failures.map((failure) => [failure.test, gistOf(failure)] as const).sort();
  const error = handedInNothing ? undefined : stoppingErrorOf(view);
  const stop = error?.vague ? undefined : error;
  const explained = rules.some((rule) => rule !== 'truncated' && !rule.endsWith('near-miss'));
  const told = said.every(([, gist]) => gist !== '') && (explained || (said.length > 0 && unrun.length === 0));
  const cause = stop?.signature ?? [rules, told ? '' : trial.id];
  const key = [trial.task, trial.part, cause, said, handedInNothing ? [] : unrun.toSorted()];

  const [commonest] = [...groupBy(said, ([, gist]) => gist)].sort(([, a], [, b]) => b.length - a.length);
  const parts = [
    said.length > 0 && `${count(said.length, 'test')} failed${commonest?.[0] ? `: ${commonest[0]}` : ''}`,
    unrun.length > 0 && `${count(unrun.length, 'test')} gave no result`,
  ];
  const title = stop ? stopText(stop) : explained ? suggestions[0]?.summary : parts.filter(Boolean).join('; ');
  return {
    id: hexOf(digestOfValue(key)).slice(0, 10),
    title: oneLine(title || 'No test results').replace(/(?<=^.{160}).+/u, '…'),
  };
}
