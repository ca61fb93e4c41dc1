import { useEffect, useState } from 'react';
import { Recent } from '../../../support/recent.js';
import type { TrialEvidence } from '../../evidence/trial.js';
import { ask, type Loaded } from './client.js';
import { Store, useStore } from './store.js';

interface CachedTrial extends Loaded<TrialEvidence> {
  settled: Promise<void>;
}

const entries = new Recent<CachedTrial>(40);

function entryOf(trial: string): CachedTrial {
  return entries.get(trial, () => {
    const entry: CachedTrial = {
      settled: ask('trial', { trial }).then(
        (value) => void Object.assign(entry, { value }),
        (error) => void Object.assign(entry, { error: error.message }),
      ),
    };
    return entry;
  });
}

/** Counts the times that evidence was read again. */
export const readings = new Store(0);

/** After an experiment, which may have found the cause. The old evidence stays in view until the new is there. */
export function readAgain(trial: string): void {
  ask('trial', { trial }).then(
    (value) => {
      entryOf(trial).value = value;
      readings.set(readings.value + 1);
    },
    () => entries.delete(trial),
  );
}

/** Time for the frame to be drawn and a tag to be saved, before the server is given more work. */
const AHEAD_AFTER_MS = 30;

/** One at a time, so that a request that somebody waits for is never behind several. Gives the way to stop. */
function fetchAhead(trials: readonly string[]): () => void {
  let wanted = true;
  setTimeout(async () => {
    for (const trial of trials) {
      const entry = wanted ? entryOf(trial) : undefined;
      await entry?.settled;
      // Its visit must ask again, and not show a failure that may be long past.
      if (entry?.error && wanted) entries.delete(trial);
    }
  }, AHEAD_AFTER_MS);
  return () => {
    wanted = false;
  };
}

/** A trial's evidence. Those likely to come next are fetched once it is in view, in the order given. */
export function useTrial(trial: string | undefined, likelyNext: (string | undefined)[]): Loaded<TrialEvidence> {
  const [, redraw] = useState({});
  useStore(readings);
  const entry = trial === undefined ? undefined : entryOf(trial);
  const waiting = entry && !entry.value && !entry.error;
  const next = JSON.stringify(likelyNext.filter(Boolean));
  useEffect(() => {
    if (waiting) return void entry.settled.then(() => redraw({}));
    return fetchAhead(JSON.parse(next));
  }, [entry, waiting, next]);
  // A failed request is not cached, so the next visit retries it.
  useEffect(() => () => void (trial && entryOf(trial).error && entries.delete(trial)), [trial]);
  return entry ?? {};
}
