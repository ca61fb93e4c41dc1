import type { Facts } from '../../audit/trial.js';

/** Leaves out what the archive does not say. */
export function knownFacts(facts: Partial<Facts>): Facts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)) as Facts;
}
