import type { Facts } from '../../audit/trial.js';

export function knownFacts(facts: Partial<Facts>): Facts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)) as Facts;
}
