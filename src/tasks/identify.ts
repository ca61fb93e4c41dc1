import type { Environment } from '../audit/run.js';
import { executorNamed, executorNames } from '../executors/index.js';
import type { Audit } from '../store/audit.js';
import type { Digest } from '../support/digest.js';

/** What an executor was asked about an environment, and what it said. */
export interface Identified {
  executor: string;
  environment: Environment;
  /** Absent where the environment or the executor is not at hand. */
  present?: Digest;
}

const listeners = new Set<Identified[]>();

async function ask(audit: Audit, { executor, environment }: Identified): Promise<Digest | undefined> {
  if (!executorNames.includes(executor)) return undefined;
  return (await executorNamed(executor, audit.settings)).identify(environment);
}

/** The digest that an environment has today. Nothing is fetched or run. */
export async function identify(audit: Audit, executor: string, environment: Environment): Promise<Digest | undefined> {
  const present = await ask(audit, { executor, environment });
  for (const answers of listeners) answers.push({ executor, environment, present });
  return present;
}

/** Gives what executors told the work. */
export async function withIdentified<T>(work: () => Promise<T>): Promise<{ value: T; identified: Identified[] }> {
  const identified: Identified[] = [];
  listeners.add(identified);
  return { value: await work().finally(() => listeners.delete(identified)), identified };
}

/** Answers that still stand count as given to any work that is under way. */
export async function areUnchanged(audit: Audit, identified: readonly Identified[]): Promise<boolean> {
  for (const one of identified) if (one.present !== (await ask(audit, one))) return false;
  for (const answers of listeners) for (const one of identified) answers.push(one);
  return true;
}
