import { UserError } from '../../support/errors.js';
import { arrayAt, asText, type JsonObject, numberAt, objectAt, stringAt, valueAt } from '../../support/json.js';
import { USUAL_PATCH } from './artifacts.js';
import type { JobSettings } from './job-settings.js';
import { stepNames } from './steps.js';

/** What a section such as `[environment]` asks of a container, with the job's settings over it. */
export interface ContainerConfig {
  workdir?: string;
  /** Values may name variables of the host. */
  env: Record<string, unknown>;
  user?: string;
  network: boolean;
  cpus?: number;
  memoryMb?: number;
}

/** What `task.toml` says of how the verifier of the task, or of one step, runs. */
export interface VerifierConfig extends ContainerConfig {
  /** Absent for a task without steps. */
  step?: string;
  minReward?: unknown;
  /** Whether it gets a container of its own, rather than the agent's. */
  separate: boolean;
  /** The folders of its tests, each over the one before, and any image that has those tests in it already. */
  sources: { folder: string; image?: string }[];
  taskImage?: string;
  artifacts: { source: string; exclude: string[] }[];
  /** The commands that run before the artifacts are collected. */
  hooks: string[];
  /** Whether a hook or an artifact belongs to another Compose service. */
  collectsFromServices: boolean;
  /** The artifact that is a patch, if one is declared. */
  declaredPatch?: string;
  /** Where the verifier looks for a patch. */
  patchPath: string;
  timeoutSeconds: number;
}

/** What Harbor, through Pydantic, takes for false. */
const DENIAL = /^(false|f|no|n|off|0)$/i;

/** One for each step, or else the task's own. */
export function verifierConfigsOf(toml: JsonObject, job: JobSettings = {}): [VerifierConfig, ...VerifierConfig[]] {
  const steps = arrayAt(toml, 'steps');
  const [first, ...rest] = stepNames(steps, 'name').map((name, index) => configOf(toml, job, steps[index], name));
  return [first ?? configOf(toml, job), ...rest];
}

function configOf(toml: JsonObject, job: JobSettings, step?: unknown, name?: string): VerifierConfig {
  const [ofTask, ofStep] = [objectAt(toml, 'verifier'), objectAt(step, 'verifier')];
  const verifier = { ...ofTask, ...ofStep };
  const modeOf = (section: unknown): string | undefined =>
    stringAt(section, 'environment_mode') ?? (objectAt(section, 'environment') && 'separate');
  const separate = (modeOf(ofStep) ?? modeOf(ofTask)) === 'separate';
  const environment = (separate && objectAt(verifier, 'environment')) || objectAt(toml, 'environment');
  const container = containerConfigOf(environment, verifier, job);

  const declared = [...arrayAt(toml, 'artifacts'), ...arrayAt(step, 'artifacts')];
  const artifacts = declared.map((item) => ({
    source: stringAt(item, 'source') ?? asText(item),
    exclude: arrayAt(item, 'exclude').map(asText),
  }));
  const hooks = [...arrayAt(ofTask, 'collect'), ...arrayAt(ofStep, 'collect')];
  const declaredPatch = artifacts.find(({ source }) => /^\/.*\.(patch|diff)$/.test(source))?.source;
  const source = (folder: string, section: unknown) => ({
    folder,
    image: stringAt(section, 'environment', 'docker_image'),
  });
  // Harbor gives a step that has no limit of its own the default, not the task's.
  const timeout = job.timeoutSeconds ?? numberAt(name ? ofStep : ofTask, 'timeout_sec') ?? 600;
  return {
    ...container,
    env: { ...container.env, ...objectAt(ofTask, 'env'), ...objectAt(ofStep, 'env'), ...job.verifierEnv },
    step: name,
    minReward: valueAt(step, 'min_reward'),
    separate,
    sources: [source('tests/', ofTask), ...(name ? [source(`steps/${name}/tests/`, ofStep)] : [])],
    taskImage: stringAt(toml, 'environment', 'docker_image'),
    artifacts,
    hooks: hooks.flatMap((hook) => stringAt(hook, 'command') ?? []),
    collectsFromServices: [...declared, ...hooks].some((item) => (stringAt(item, 'service') ?? 'main') !== 'main'),
    declaredPatch,
    patchPath: declaredPatch ?? `/${USUAL_PATCH}`,
    timeoutSeconds: Math.min(timeout, job.maxTimeoutSeconds ?? Infinity) * (job.timeoutMultiplier ?? 1),
  };
}

/** `phase` is the section of the agent or of the verifier. */
export function containerConfigOf(environment: unknown, phase: unknown, job: JobSettings): ContainerConfig {
  const networkMode = stringAt(phase, 'network_mode') ?? stringAt(environment, 'network_mode');
  const user = valueAt(phase, 'user');
  return {
    workdir: stringAt(environment, 'workdir'),
    env: { ...objectAt(environment, 'env'), ...job.environmentEnv },
    user: user === undefined ? undefined : asText(user),
    // Harbor allows the network unless told otherwise. An allowlist cannot be enforced here, so it gets none.
    network: networkMode ? networkMode === 'public' : !DENIAL.test(asText(valueAt(environment, 'allow_internet'))),
    cpus: job.cpus ?? numberAt(environment, 'cpus'),
    memoryMb: job.memoryMb ?? numberAt(environment, 'memory_mb') ?? megabytes(stringAt(environment, 'memory')),
  };
}

/** Older tasks say `memory = "2G"`. */
function megabytes(size: string | undefined): number | undefined {
  const [, amount, unit] = /^([\d.]+)\s*([GM])/i.exec(size ?? '') ?? [];
  return amount ? Number(amount) * (unit?.toUpperCase() === 'G' ? 1024 : 1) : undefined;
}

/** Fills in `${NAME}` and `${NAME:-default}` from the variables that the auditor allowed, and no others. */
export function resolveEnv(
  task: string,
  env: Record<string, unknown>,
  allowed: Record<string, string>,
): Record<string, string> {
  const resolve = (value: string): string => {
    const [, name, fallback] = /^\$\{([^}:]+)(?::-(.*))?\}$/s.exec(value) ?? [];
    if (name === undefined) return value;
    const resolved = Object.hasOwn(allowed, name) ? allowed[name] : fallback;
    if (resolved !== undefined) return resolved;
    throw new UserError(
      `The task.toml or the job of ${task} asks for your variable ${name}. To give it, set it and list it in policy.allow_env in audit.toml.`,
    );
  };
  return Object.fromEntries(Object.entries(env).map(([key, value]) => [key, resolve(asText(value))]));
}
