import type { Environment } from '../audit/run.js';
import { executorNamed, executorNames } from '../executors/index.js';
import type { Audit } from '../store/audit.js';
import type { Digest } from '../support/digest.js';

export interface Identified {
  executor: string;
  environment: Environment;
  /** Absent where the environment or the executor is not at hand. */
  present?: Digest;
}

/** The digest that an environment has today. Nothing is fetched or run. */
export async function identify(audit: Audit, { executor, environment }: Identified): Promise<Digest | undefined> {
  if (!executorNames.includes(executor)) return undefined;
  return (await executorNamed(executor, audit.settings)).identify(environment);
}
