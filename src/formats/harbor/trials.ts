import fs from 'node:fs';
import path from 'node:path';
import type { Task } from '../../audit/task.js';
import { failingTests, systemName, type TestResult, type Trial } from '../../audit/trial.js';
import { drawnAhead } from '../../support/collections.js';
import { digestOf } from '../../support/digest.js';
import { listFolder, readInside } from '../../support/disk.js';
import { messageOf } from '../../support/errors.js';
import { arrayAt, numberAt, stringAt, valueAt } from '../../support/json.js';
import { once } from '../../support/on-first-use.js';
import type { ArchivedTrial, ReadContext } from '../format.js';
import { jobSettingFacts } from '../shared/job-setting-facts.js';
import { knownFacts } from '../shared/known-facts.js';
import { parsePythonJson } from '../shared/python-json.js';
import { USUAL_PATCH } from './artifacts.js';
import { findTrials } from './job-folders.js';
import { type SharedContainer, settingsOfJob } from './job-settings.js';
import { JobSummaries } from './job-summary.js';
import { type Recording, recordedSubmission } from './recorded.js';
import { ReportReader } from './report-reader.js';
import { archivedVerifierFolder, failedToApply, type TestSummary, testsOf, verdictOf } from './results.js';
import { archivedStepTests, stepNames } from './steps.js';
import { mentions, TaskLayout } from './task-layout.js';
import { TaskFinder } from './task-versions.js';

/** How many trials' reports may be read ahead, on other threads. */
const LEAD = 256;

export async function* readTrials(context: ReadContext, tasks: readonly Task[]): AsyncGenerator<ArchivedTrial> {
  const finder = new TaskFinder(tasks, context.report);
  const summaries = new JobSummaries();
  const reports = new ReportReader(context);
  const sharedOf = sharedContainers();
  const begun = findTrials(context, summaries, ({ location, name, content, result }) => {
    const { id, task } = finder.find(result);
    const rewards = valueAt(result, 'verifier_result', 'rewards');
    const container = sharedOf(task);
    const record = { name, task: id, fingerprint: digestOf(content), ...recordOf(result, rewards, container) };
    const steps = stepNames(arrayAt(result, 'step_results'), 'step_name');
    const recording: Recording = {
      steps: steps.length > 0 ? steps : undefined,
      separate: !record.exclusion && stringAt(result, 'verifier_environment_mode') === 'separate',
      needsAgentLogs: container.readsAgentLogs,
    };
    if (!recording.steps)
      return { record, location, rewards, recording, readSummary: reports.begin(location, rewards, id) };

    const onlyFinal = task?.detail?.onlyFinal === true;
    if (onlyFinal) record.facts.onlyFinalStep = true;
    const readSummary = async (): Promise<TestSummary> => {
      const tests = archivedStepTests(context.root, location, result, onlyFinal);
      return tests ? { failing: failingTests(tests), testCount: tests.length } : {};
    };
    return { record, location, rewards, recording, readSummary };
  });
  try {
    for (const { record, location, rewards, recording, readSummary } of drawnAhead(begun, LEAD)) {
      const trial = { ...record, ...(await readTrialFolder(context, location, rewards, readSummary, recording)) };
      const patch = trial.submission?.kind === 'tree' && trial.submission.files.get(USUAL_PATCH);
      if (patch) trial.facts.patchDigest = digestOf(patch.content);
      summaries.addTrial(trial);
      yield trial;
    }
  } finally {
    await reports.close();
  }
  for (const problem of [...summaries.differences(), ...summaries.partialRewards()]) context.report(problem);
}

type AgentContainer = SharedContainer & { readsAgentLogs?(): boolean };

/** What a verifier had of the agent's container. A task's files are read only if a trial's record calls for it. */
function sharedContainers(): (task: Task | undefined) => AgentContainer {
  const known = new Map<Task, AgentContainer>();
  return (task) => {
    if (!task?.detail?.shared) return { shared: false };
    const layout = once(() => new TaskLayout(task));
    const container = known.get(task) ?? {
      shared: true,
      hasImageAndDockerfile: once(() => !!layout().configs[0].taskImage && !!layout().read('environment/Dockerfile')),
      readsAgentLogs: once(() => mentions(new TaskLayout(task).tests(), '/logs/agent')),
    };
    known.set(task, container);
    return container;
  };
}

function recordOf(
  result: unknown,
  rewards: unknown,
  container: SharedContainer,
): Pick<ArchivedTrial, 'system' | 'model' | 'verdicts' | 'exclusion' | 'facts'> {
  const written = verdictOf(rewards);
  const isInvalid = 'verdict' in written && valueAt(result, 'reward_valid') === false;
  const graded = isInvalid ? { error: 'Harbor marks its reward as invalid' } : written;
  const phases = [result, ...arrayAt(result, 'step_results')];
  const exception = phases.map((phase) => stringAt(phase, 'exception_info', 'exception_type')).find(Boolean);
  const spent = (key: string): number | undefined => {
    const amounts = phases.flatMap((phase) => numberAt(phase, 'agent_result', key) ?? []);
    return numberAt(result, 'agent_result', key) ?? (amounts.length > 0 ? amounts.reduce((a, b) => a + b) : undefined);
  };
  // A regrade is no new attempt, so it must not be pooled with the trial that it was made from.
  const regraded = stringAt(result, 'config', 'source_trial', 'action') === 'regrade' ? 'regraded' : undefined;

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
    costUsd: spent('cost_usd'),
    inputTokens: spent('n_input_tokens'),
    outputTokens: spent('n_output_tokens'),
    verifierSeconds: Math.round(seconds('finished_at') - seconds('started_at')) || undefined,
    benchmarkVersion: datasetOf(result),
    taskRevision: stringAt(result, 'task_checksum'),
    ...jobSettingFacts(settingsOfJob(valueAt(result, 'config'), container)),
  };

  return {
    system: systemName(model, agent, effort, regraded),
    model,
    verdicts: { pass: 'verdict' in graded ? graded.verdict : 'fail' },
    exclusion: 'error' in graded ? [graded.error, exception].filter(Boolean).join(': ') : undefined,
    facts: knownFacts(facts),
  };
}

/** Known only for a dataset from a registry, which pins its tasks to a commit. */
function datasetOf(result: unknown): string | undefined {
  const [name, commit] = [stringAt(result, 'source'), stringAt(result, 'task_id', 'git_commit_id')];
  return name && commit && `${name}@${commit.slice(0, 12)}`;
}

/** What the files in a trial's folder add to its record. */
export async function readTrialFolder(
  { root, report }: Pick<ReadContext, 'root' | 'report'>,
  location: string,
  rewards: unknown,
  readSummary: () => Promise<TestSummary>,
  recording: Recording = {},
): Promise<Pick<ArchivedTrial, 'location' | 'submission' | 'regradable' | 'files' | keyof TestSummary>> {
  const leniently = async <T>(reason: string, read: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await read();
    } catch (error) {
      report({ level: 'warning', reason, place: location || '.', detail: messageOf(error) });
      return undefined;
    }
  };
  const last = recording.steps ? path.posix.join(location, 'steps', recording.steps.at(-1) as string) : location;
  const existing = (...names: string[]): string | undefined =>
    names.map((name) => path.posix.join(last, name)).find((file) => fs.existsSync(path.join(root, file)));
  const hasReports = (): boolean => {
    const folder = path.join(root, location, 'verifier/reports');
    return fs.existsSync(folder) && listFolder(folder).some((entry) => entry.isFile());
  };

  const tests = await leniently('test report that cannot be read', readSummary);
  const handedIn = await leniently('submission that cannot be read', () =>
    recordedSubmission(root, location, recording),
  );
  const reported =
    tests?.requiredTests !== undefined && (await leniently('test report that cannot be read', hasReports));
  return {
    location,
    submission: handedIn?.submission,
    ...tests,
    regradable: !recording.steps && (failedToApply(rewards) || reported === true),
    files: {
      submission: handedIn?.file,
      log: existing('verifier/test-stdout.txt', 'verifier/run.log', 'exception.txt'),
      trajectory: existing('agent/trajectory.json'),
    },
  };
}

export function readTests(root: string, trial: Trial): TestResult[] | undefined {
  const { failing, location, facts } = trial;
  if (!failing) return undefined;
  const tests = testsOf(archivedVerifierFolder(root, location), undefined, location);
  const record = tests ? undefined : readInside(root, path.posix.join(location, 'result.json'));
  return record
    ? archivedStepTests(root, location, parsePythonJson(record, 'result.json'), facts.onlyFinalStep === true)
    : tests;
}
