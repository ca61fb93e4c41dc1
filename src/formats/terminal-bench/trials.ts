import fs from 'node:fs';
import path from 'node:path';
import { systemName, type TestResult, type Trial } from '../../audit/trial.js';
import { digestOfValue } from '../../support/digest.js';
import { isFolder, readInside } from '../../support/disk.js';
import { numberAt, objectAt, stringAt, valueAt } from '../../support/json.js';
import { sample } from '../../support/text.js';
import type { ArchivedTrial, ReadContext } from '../format.js';
import { knownFacts } from '../shared/known-facts.js';
import { parsePythonJson } from '../shared/python-json.js';
import { baseOf, RESULTS, readRuns, rowsOf, type TerminalBenchRun, type TrialRecord, unfinishedOf } from './runs.js';

const resolved = ({ result }: TrialRecord): boolean => valueAt(result, 'is_resolved') === true;

export function* readTrials(context: ReadContext): Generator<ArchivedTrial> {
  const { root, report } = context;
  for (const run of readRuns(root, report)) {
    const rows = rowsOf(run, report);
    // A trial that failed before it began has a row and no file, and a stopped run has files and no rows.
    const listed = new Set(rows.map(({ name }) => name));
    const unlisted = [...run.own.values()].filter(({ name }) => !listed.has(name));
    const records = [...rows.map((row) => run.own.get(row.name) ?? row), ...unlisted];
    const detail = differences(run, rows, records).join('; ');
    if (detail)
      report({ level: 'warning', reason: 'run whose summary differs from its trials', place: run.folder, detail });
    for (const place of unfinishedOf(baseOf(root), run, new Set(records.map(({ location }) => location)))) {
      report({ level: 'skipped', reason: 'unfinished trial with no result', place });
    }
    const system = systemOf(run, context);
    for (const record of records) yield { ...trialOf(root, run, record), ...system };
  }
}

function differences(run: TerminalBenchRun, rows: readonly TrialRecord[], records: readonly TrialRecord[]): string[] {
  const passes = records.filter(resolved).length;
  const wrongAccuracy = (file: string, stated: number | undefined): string | false =>
    stated !== undefined &&
    Math.abs(stated - passes / records.length) > 5e-5 &&
    `${file} has accuracy ${stated}, and the trials give ${passes}/${records.length}`;
  const stated = numberAt(run.summary, 'n_resolved');
  const other = rows.filter((row) => resolved(run.own.get(row.name) ?? row) !== resolved(row));
  const unlisted = run.summary ? records.slice(rows.length) : [];
  const names = (some: readonly TrialRecord[]): string => sample(some.map(({ name }) => name));
  return [
    wrongAccuracy(RESULTS, numberAt(run.summary, 'accuracy')),
    wrongAccuracy('run_metadata.json', numberAt(run.metadata, 'accuracy')),
    stated !== undefined && stated !== passes && `n_resolved is ${stated}, not ${passes}`,
    other.length > 0 && `it gives the other outcome for ${names(other)}`,
    unlisted.length > 0 && `it leaves out ${names(unlisted)}`,
  ].filter((text) => text !== false);
}

/** Many runs name no model. Two such runs of one agent may have used different models, so they are not pooled. */
function systemOf(
  run: TerminalBenchRun,
  { root, options, report }: ReadContext,
): Pick<ArchivedTrial, 'system' | 'model'> {
  const [agent, model] = ['agent_name', 'model_name'].map((key) => stringAt(run.metadata, key));
  const parts = path.resolve(baseOf(root), run.folder).split(path.sep);
  // The leaderboard keeps each entry's runs in <dataset>@<version>/<entry>/.
  const dataset = parts.findLastIndex((part) => /^terminal-bench[\w-]*[@:]\d/.test(part));
  const named = options.system ?? (dataset < 0 ? undefined : parts[dataset + 1]);
  if (named) return { system: named, model: model ?? named };
  if (model) return { system: systemName(model, agent), model };
  const folder = parts.at(-1) || 'unknown';
  const reason = 'run that names no model, and is scored on its own (use --option system=NAME)';
  report({ level: 'warning', reason, place: run.folder });
  return { system: systemName(folder, agent), model: folder };
}

function trialOf(root: string, run: TerminalBenchRun, record: TrialRecord): Omit<ArchivedTrial, 'system' | 'model'> {
  const { name, task, location, result } = record;
  const existing = (...names: string[]): string | undefined =>
    names.map((file) => path.posix.join(location, file)).find((file) => fs.existsSync(path.join(root, file)));
  const [dataset, version] = ['dataset_name', 'dataset_version'].map((key) => stringAt(run.metadata, key));
  const mode = stringAt(result, 'failure_mode');
  const identity = stringAt(result, 'id') ?? stringAt(result, 'uuid');
  return {
    name,
    // Without an id, two runs' rows for a trial that never started are alike, and are still two trials.
    fingerprint: identity && digestOfValue([identity, valueAt(result, 'is_resolved')]),
    task,
    // The harness counts a null, which is a trial with no verdict, among the unresolved.
    verdicts: { pass: resolved(record) ? 'pass' : 'fail' },
    location,
    tests: testsOf(result),
    files: { log: existing('panes/post-test.txt', 'sessions/tests.log') },
    facts: knownFacts({
      agent: stringAt(run.metadata, 'agent_name'),
      exception: mode === 'unset' || mode === 'none' ? undefined : mode,
      noVerdict: valueAt(result, 'is_resolved') === null || undefined,
      inputTokens: numberAt(result, 'total_input_tokens'),
      outputTokens: numberAt(result, 'total_output_tokens'),
      benchmarkVersion: dataset && version && `${dataset}@${version}`,
    }),
  };
}

function testsOf(result: unknown): TestResult[] | undefined {
  const results = objectAt(result, 'parser_results');
  return (
    results && Object.entries(results).map(([id, status]) => ({ id, status: status === 'passed' ? status : 'failed' }))
  );
}

export function readTests(root: string, trial: Trial): TestResult[] | undefined {
  const file = path.posix.join(trial.location, RESULTS);
  const own = isFolder(root) && readInside(root, file);
  if (own) return testsOf(parsePythonJson(own, path.join(root, file)));
  const rows = readRuns(root, () => {}).flatMap((run) => rowsOf(run, () => {}));
  return testsOf(rows.find(({ location }) => location === trial.location)?.result);
}
