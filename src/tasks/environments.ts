import path from 'node:path';
import type { Environment, ResolvedEnvironment } from '../audit/run.js';
import type { EnvironmentSettings, Settings } from '../audit/settings.js';
import type { Task } from '../audit/task.js';
import { portablePath } from '../audit/workspace.js';
import type { Executor } from '../executors/executor.js';
import type { SandboxGrader } from '../formats/format.js';
import type { Audit } from '../store/audit.js';
import type { EnvironmentRecord } from '../store/receipts.js';
import { type Digest, digestOfValue } from '../support/digest.js';
import { isInside, toPosix } from '../support/disk.js';
import { compareText, wildcardMatcher } from '../support/text.js';
import type { FileTree } from '../support/tree.js';
import { identify } from './identify.js';
import { allowedVariables, digestOfSecrets } from './variables.js';

/** What the task and `audit.toml` ask for today. */
export interface EnvironmentRequest {
  digest: Digest;
  workdir?: string;
}

/** What is known today of a task's environment. */
export interface KnownEnvironment {
  request: EnvironmentRequest;
  /** Absent if it has not been used for the score, or has changed since. */
  resolved?: ResolvedEnvironment;
  /** The existing files that the hidden tests change, where they have been read from it. */
  baseFiles?: FileTree;
  /** Digest of the variables' values in the last rerun. */
  values?: Digest;
  /** The allowed variables as they are set now. Present only where runs are about to be made. */
  hostEnv?: Record<string, string>;
}

/** The entry of a task's name under `[environments]`, or else that of the longest pattern. */
export function entryFor(
  { environments }: Pick<Settings, 'environments'>,
  task: string,
): EnvironmentSettings | undefined {
  const patterns = Object.keys(environments).filter((pattern) => wildcardMatcher([pattern])(task));
  const key = patterns.includes(task) ? task : patterns.sort((a, b) => b.length - a.length || compareText(a, b))[0];
  return key === undefined ? undefined : environments[key];
}

/** The task's own environment with what `audit.toml` gives it. */
export function environmentOf(audit: Audit, task: Task, grader: SandboxGrader): Environment {
  const given = entryFor(audit.settings, task.id) ?? {};
  const fill = (text: string): string => text.replaceAll('{task}', () => task.id);
  const place = (text: string): string => path.resolve(audit.paths.workspace, fill(text));
  const own = grader.environment;
  return {
    task: task.id,
    image: given.image ? fill(given.image) : own.image,
    runnerImage: given.image ? undefined : own.runnerImage,
    platform: given.platform ?? own.platform,
    env: Object.keys(given.env ?? {}).length > 0 ? given.env : undefined,
    build: given.image ? undefined : own.build,
    folder: given.folder ? place(given.folder) : given.root ? undefined : own.folder,
    root: given.root && place(given.root),
    mounts: given.mounts && Object.fromEntries(Object.entries(given.mounts).map(([at, from]) => [at, place(from)])),
    selfContained: own.selfContained,
    workdir: given.workdir ?? own.workdir,
    overridden: given.image !== undefined || given.workdir !== undefined,
  };
}

/** A name for a folder that holds when the workspace or the tasks move. */
export function portableName(audit: Audit, task: Task, folder: string): string {
  if (isInside(task.path, folder)) return `${task.id}/${toPosix(path.relative(task.path, folder))}`;
  return portablePath(audit.paths.workspace, folder);
}

export function requestOf(audit: Audit, task: Task, environment: Environment): EnvironmentRequest {
  const [build, folder, root] = [environment.build, environment.folder, environment.root].map(
    (place) => place && portableName(audit, task, place),
  );
  const mounts = environment.mounts && Object.keys(environment.mounts).sort(compareText);
  const env = environment.env && digestOfSecrets(environment.env);
  // Which of the two images was used shows in the resolved digest.
  const digest = digestOfValue({ ...environment, runnerImage: undefined, build, folder, root, mounts, env });
  return { digest, workdir: environment.workdir };
}

/** An executor's digest does not cover the variables that `audit.toml` sets. This one does, and goes into runs' keys. */
export function digestWithVariables(digest: Digest, { env }: Environment): Digest {
  return env ? digestOfValue([digest, digestOfSecrets(env)]) : digest;
}

/**
 * What the last rerun used, or the last with `executor`, unless the environment is at hand and has changed since.
 * Nothing is fetched or run.
 */
export async function knownEnvironment(
  audit: Audit,
  task: Task,
  grader: SandboxGrader,
  executor?: Executor,
): Promise<KnownEnvironment> {
  const environment = environmentOf(audit, task, grader);
  const request = requestOf(audit, task, environment);
  const records = audit.receiptStore.environments(task.id).filter(({ requested }) => requested === request.digest);
  const followed = (among: EnvironmentRecord[]): EnvironmentRecord | undefined =>
    among.findLast(({ experiment }) => !experiment) ?? among.at(-1);
  const name = executor?.name ?? followed(records)?.resolved.executor;
  const own = records.filter(({ resolved }) => resolved.executor === name);
  const unused = { request, hostEnv: executor && allowedVariables(audit) };
  const last = followed(own);
  if (!last) return unused;

  const present = await (executor
    ? executor.identify(environment)
    : identify(audit, last.resolved.executor, environment));
  const digest = present ? digestWithVariables(present, environment) : last.resolved.digest;
  const record = followed(own.filter(({ resolved }) => resolved.digest === digest));
  const baseFiles = record?.baseFiles ? audit.blobs.getTree(record.baseFiles) : undefined;
  const resolved = record?.experiment ? undefined : record?.resolved;
  return { ...unused, baseFiles, resolved, values: record?.values };
}
