import { outcomeOf, type Trial } from '../../audit/trial.js';
import { extractValues } from '../messages/index.js';
import { type Failure, oncePer, oncePerValue } from '../rule.js';
import { gistOf } from './complaints.js';
import type { PeerResults } from './peers-text.js';

const MOST_COMPARED = 200;

const failingById = oncePer(({ failing = [] }: Trial) => new Map(failing.toReversed().map((test) => [test.id, test])));
/** Trials that fail alike have equal messages. */
const valueGists = oncePer((_trials: readonly Trial[]) =>
  oncePerValue((message: string) => gistOf({ test: '', values: extractValues(message), message: '' })),
);

export function peerResultsOf(failure: Failure, trial: Trial, trials: readonly Trial[]): PeerResults {
  const results = { passed: 0, failed: 0, sameValues: 0, noResult: 0 };
  for (const peer of trials) {
    const outcome = outcomeOf(peer);
    if (peer.id === trial.id || peer.part !== trial.part || outcome === 'excluded') continue;
    if (peer.submission?.bytes === 0 || (outcome === 'fail' && !peer.failing?.length)) continue;
    const result = failingById(peer).get(failure.test);
    // A failure that was read from a runner's report has the runner's id, which other trials may not list it under.
    if (!result && outcome === 'fail' && !trial.failing) continue;
    results[!result ? 'passed' : result.status === 'failed' ? 'failed' : 'noResult']++;
    if (result?.status !== 'failed' || failure.values.length === 0 || results.failed > MOST_COMPARED) continue;
    if (valueGists(trials)(result.message ?? '') === gistOf(failure)) results.sameValues++;
  }
  return results;
}
