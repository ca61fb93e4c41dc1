import fs from 'node:fs';
import path from 'node:path';
import type { Task } from '../../audit/task.js';
import { systemName, type TestResult, type Trial } from '../../audit/trial.js';
import { digestOf } from '../../support/digest.js';
import { isFolder, listFolder, readInside, walkFolders } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { numberAt, parseJson, stringAt, valueAt } from '../../support/json.js';
import type { ArchivedTrial, ReadContext } from '../benchmark.js';
import { knownFacts } from '../shared/known-facts.js';
import { IdLists } from './id-lists.js';
import { JobSummaries } from './job-summary.js';
import { failedToApply, summariseTests, type TestSummary, testsOf, type VerifierFolder, verdictOf } from './results.js';

const TRIAL_FOLDERS = ['verifier', 'agent', 'artifacts'];

export function detect(root: string): boolean {
  if (!isFolder(root)) return false;
  for (const { folder, entries } of walkFolders(root, () => {})) {
    if (!entries.some((entry) => entry.name === 'result.json' && entry.isFile())) continue;
    if (readInside(root, path.join(folder, 'result.json'))?.includes('"trial_name"')) return true;
  }
  return false;
}

export function* readTrials(context: ReadContext, tasks: readonly Task[]): Generator<ArchivedTrial> {
  const { root, report } = context;
  const taskIds = new Map(tasks.flatMap((task) => task.aliases.map((alias) => [alias, task.id] as const)));
  for (const task of tasks) taskIds.set(task.id, task.id);
  const skip = (reason: string, folder: string, error?: unknown): void =>
    report({ level: 'skipped', reason, place: folder || '.', detail: error ? messageOf(error) : undefined });
  const summaries = new JobSummaries();
  const idLists = new IdLists();

  for (const { folder, entries, prune } of walkFolders(root, (at, error) => skip('unreadable folder', at, error))) {
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    if (has('task.toml')) {
      prune();
      continue;
    }
    // Whatever lies below a trial was within the agent's reach, so it is never searched for more trials.
    const looksLikeTrial = folder !== '' && TRIAL_FOLDERS.some((name) => has(name) && !holdsJobs(root, folder, name));
    if (looksLikeTrial) prune();
    try {
      const content = has('result.json') ? readInside(root, path.posix.join(folder, 'result.json')) : undefined;
      const result = content && parseJson(content, 'result.json');
      const name = stringAt(result, 'trial_name');
      if (content && name) {
        prune();
        const trial = { name, fingerprint: digestOf(content), ...readTrial(context, folder, result, taskIds, idLists) };
        summaries.addTrial(trial);
        yield trial;
      } else if (looksLikeTrial || (has('config.json') && configNamesTrial(root, folder))) {
        const stray = fs.existsSync(path.join(root, folder, 'verifier/reward.json'));
        const lack = content ? 'a result.json that has no trial_name' : 'no result.json';
        skip(`${stray ? 'stray reward.json' : 'unfinished trial'} with ${lack}`, folder);
      } else {
        summaries.addJob(folder, result);
        for (const entry of entries) {
          const place = path.posix.join(folder, entry.name);
          if (entry.isSymbolicLink() && isFolder(path.join(root, place))) skip('link, which is not followed', place);
          else if (/\.(zip|tar|tgz|tar\.gz)$/i.test(entry.name)) skip('packed file; ingest it by its own path', place);
        }
      }
    } catch (error) {
      if (!(error instanceof UserError) && !(error instanceof Error && 'syscall' in error)) throw error;
      skip('result.json that cannot be read', folder, error);
    }
  }
  for (const problem of summaries.differences()) report(problem);
}

/** Tells a folder of jobs that happens to be called `agent` or `artifacts` from a trial's own. */
function holdsJobs(root: string, folder: string, name: string): boolean {
  const siblings = listFolder(path.join(root, folder)).map((entry) => entry.name);
  if (siblings.includes('result.json') || siblings.includes('config.json')) return false;
  return detect(path.join(root, folder, name));
}

function configNamesTrial(root: string, folder: string): boolean {
  return readInside(root, path.posix.join(folder, 'config.json'))?.includes('"trial_name"') ?? false;
}

function readTrial(
  context: ReadContext,
  location: string,
  result: unknown,
  taskIds: ReadonlyMap<string, string>,
  idLists: IdLists,
): Omit<ArchivedTrial, 'name'> {
  const task = taskOf(result, taskIds);
  const rewards = valueAt(result, 'verifier_result', 'rewards');
  const graded = verdictOf(rewards);
  const exception = stringAt(result, 'exception_info', 'exception_type');

  const agent = stringAt(result, 'agent_info', 'name') ?? stringAt(result, 'config', 'agent', 'name');
  const named =
    stringAt(result, 'agent_info', 'model_info', 'name') ?? stringAt(result, 'config', 'agent', 'model_name');
  const model = named ?? agent ?? 'unknown';
  const effort = stringAt(result, 'config', 'agent', 'kwargs', 'reasoning_effort');
  const seconds = (key: string): number => Date.parse(stringAt(result, 'verifier', key) ?? '') / 1000;
  const facts = {
    agent,
    effort,
    exception,
    reward: 'reward' in graded ? graded.reward : undefined,
    applyFailed: failedToApply(rewards) || undefined,
    costUsd: numberAt(result, 'agent_result', 'cost_usd'),
    inputTokens: numberAt(result, 'agent_result', 'n_input_tokens'),
    outputTokens: numberAt(result, 'agent_result', 'n_output_tokens'),
    verifierSeconds: Math.round(seconds('finished_at') - seconds('started_at')) || undefined,
    benchmarkVersion: datasetOf(result),
    taskRevision: stringAt(result, 'task_checksum'),
  };

  return {
    task,
    system: systemName(model, agent, effort),
    model,
    verdicts: { pass: 'verdict' in graded ? graded.verdict : 'fail' },
    exclusion: 'error' in graded ? [graded.error, exception].filter(Boolean).join(': ') : undefined,
    ...readTrialFolder(context, location, rewards, idLists),
    facts: knownFacts(facts),
  };
}

/** Known only for a dataset from a registry, which pins its tasks to a commit. */
function datasetOf(result: unknown): string | undefined {
  const [name, commit] = [stringAt(result, 'source'), stringAt(result, 'task_id', 'git_commit_id')];
  return name && commit && `${name}@${commit.slice(0, 12)}`;
}

/** `trial_name` cuts the task's name short, so it is never used for this. */
function taskOf(result: unknown, taskIds: ReadonlyMap<string, string>): string {
  const lastPart = (text: string | undefined): string | undefined => text?.split(/[\\/]/).filter(Boolean).at(-1);
  const name = stringAt(result, 'task_name');
  const folder = lastPart(stringAt(result, 'task_id', 'path') ?? stringAt(result, 'config', 'task', 'path'));
  const known = [folder, name, lastPart(name)].map((candidate) => candidate && taskIds.get(candidate)).find(Boolean);
  const id = known ?? lastPart(name) ?? folder;
  if (!id) throw new UserError('it names no task');
  return id;
}

/** What the files in a trial's folder add to its record. */
export function readTrialFolder(
  { root, report, unlessUnchanged }: Pick<ReadContext, 'root' | 'report' | 'unlessUnchanged'>,
  location: string,
  rewards: unknown,
  idLists: IdLists,
): Pick<ArchivedTrial, 'location' | 'submission' | 'regradable' | 'files' | keyof TestSummary> {
  const leniently = <T>(reason: string, read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      report({ level: 'warning', reason, place: location || '.', detail: messageOf(error) });
      return undefined;
    }
  };
  const existing = (...names: string[]): string | undefined =>
    names.map((name) => path.posix.join(location, name)).find((file) => fs.existsSync(path.join(root, file)));

  const folder = archivedVerifierFolder(root, location);
  const ctrf = existing('verifier/ctrf.json');
  const readSummary = (): TestSummary => summariseTests(folder, rewards, idLists);
  // Where there is a ctrf.json nothing else is read, and it is by far a trial's largest result file.
  const tests = leniently('test report that cannot be read', () =>
    ctrf && unlessUnchanged ? unlessUnchanged(path.join(root, ctrf), readSummary) : readSummary(),
  );
  const listed = tests?.requiredTests !== undefined;
  const patchFile = existing('artifacts/model.patch', 'artifacts/logs/artifacts/model.patch');
  const patch = patchFile && leniently('submission that cannot be read', () => readInside(root, patchFile));
  return {
    location,
    submission: patch ? { kind: 'patch', content: patch } : undefined,
    ...tests,
    regradable:
      failedToApply(rewards) ||
      (listed && listFolder(path.join(root, location, 'verifier/reports')).some((entry) => entry.isFile())),
    files: {
      submission: patchFile,
      log: existing('verifier/test-stdout.txt', 'verifier/run.log', 'exception.txt'),
      trajectory: existing('agent/trajectory.json'),
    },
  };
}

export function archivedVerifierFolder(root: string, location: string): VerifierFolder {
  const folder = path.posix.join(location, 'verifier');
  const filesIn = (below: string): string[] =>
    listFolder(path.join(root, folder, below)).flatMap((entry) => (entry.isFile() ? [below + entry.name] : []));
  return {
    names: () => [...filesIn(''), ...filesIn('reports/')],
    read: (name) => readInside(root, path.posix.join(folder, name)),
  };
}

export function readTests(root: string, trial: Trial): TestResult[] | undefined {
  return trial.failing && testsOf(archivedVerifierFolder(root, trial.location), undefined, trial.location);
}
