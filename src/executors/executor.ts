import type { Environment, ResolvedEnvironment, RunOutput, RunSpec } from '../audit/run.js';
import type { Digest } from '../support/digest.js';

export interface Availability {
  available: boolean;
  /** What was found, or what to do about it. */
  detail: string;
}

/** An environment that is ready to run in. */
export interface Sandbox {
  resolved: Omit<ResolvedEnvironment, 'executor'>;
  /** Every run starts pristine. It throws only if the executor itself fails, and then nothing is known of the run. */
  run(spec: RunSpec, signal?: AbortSignal): Promise<RunOutput>;
}

export interface Executor {
  readonly name: string;
  check(): Promise<Availability>;
  /** The environment's digest as it stands, without fetching or building. Undefined if it cannot be told. */
  identify(environment: Environment): Promise<Digest | undefined>;
  /** Fetches or builds what is missing, or throws a `UserError` that says what to do. */
  prepare(environment: Environment, onProgress?: (message: string) => void): Promise<Sandbox>;
}
