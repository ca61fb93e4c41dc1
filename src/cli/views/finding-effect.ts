import type { FindingEffect } from '../../overview/finding-effect.js';
import { kindConflictText } from '../../overview/kind-conflicts.js';
import { groupBy, unique } from '../../support/collections.js';
import { count, printableLine, sample } from '../../support/text.js';
import { findingRemarks } from './findings.js';

/** With `supposed`, of a change that has not been made. */
export function effectView(
  { moved, others, states, awaitingReview, kindConflicts }: FindingEffect,
  supposed = false,
): string[] {
  const verb = (does: string, would: string): string => (supposed ? `would ${would}` : does);
  const kinds = groupBy(moved, ({ column, from, to, lost }) => [column, from, to, lost].join());
  const lines = [
    ...[...kinds.values()].flatMap((same) =>
      same.slice(0, 1).map(({ column, from, to, lost }) => {
        const trials = unique(same.map(({ trial }) => trial));
        const score = column === 'corrected' ? 'In the corrected score' : 'In the tested hypothetical';
        const go = verb(trials.length === 1 ? 'goes' : 'go', 'go') + (lost ? ' back' : '');
        return `${score}, ${count(trials.length, 'trial')} ${go} from ${from} to ${to}: ${sample(trials, 10)}.`;
      }),
    ),
    moved.length === 0 && (supposed ? 'No score would move now.' : 'No score has moved.'),
    ...others.map(({ finding, from, to }) => `${finding} ${verb('goes', 'go')} from ${from} to ${to}.`),
    awaitingReview.length > 0 && `These would change once they are tagged defect: ${sample(awaitingReview, 10)}.`,
    ...kindConflicts.map(kindConflictText),
  ];
  const unsettled = states.filter(({ status, state }) => status === 'accepted' && state !== 'verified');
  return [...lines.filter((line) => line !== false).map(printableLine), ...findingRemarks(unsettled)];
}
