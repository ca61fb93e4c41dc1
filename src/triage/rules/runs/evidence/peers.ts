import type { TestResult } from '../../../../audit/trial.js';
import { groupBy } from '../../../../support/collections.js';
import { isEmpty, oncePer, type TrialView } from '../../../rule.js';
import { summariesOf } from './summaries.js';

/** Two trials with one submission are one piece of evidence. */
export const workOf = ({ trial }: TrialView): string => trial.submission?.digest ?? trial.id;

/** Does the work once for the trials that answer one part of a task, and had something to grade. */
export function amongPeers<T>(work: (peers: readonly TrialView[]) => T): (view: TrialView) => Promise<T> {
  const byPart = oncePer((all: readonly TrialView[]) => {
    const graded = all.filter((peer) => peer.outcome !== 'excluded' && !peer.trial.facts.applyFailed && !isEmpty(peer));
    return groupBy(graded, ({ trial }) => trial.part);
  });
  const done = oncePer(work);
  return async (view) => done(byPart(await view.peers()).get(view.trial.part) ?? []);
}

/** Whether half of the logs, and one at least, have a runner's summary. */
export const usuallyEnds = amongPeers(
  (peers) => peers.filter((peer) => summariesOf(peer).length > 0).length * 2 >= Math.max(1, peers.length),
);

/** In how many trials each test had each result. */
export const resultCounts = amongPeers(async (peers) => {
  const counts = new Map<string, Record<TestResult['status'], number>>();
  for (const peer of peers) {
    for (const { id, status } of (await peer.results()) ?? []) {
      const own = counts.get(id) ?? { passed: 0, failed: 0, skipped: 0, missing: 0 };
      if (!counts.has(id)) counts.set(structuredClone(id), own);
      own[status]++;
    }
  }
  return counts;
});
