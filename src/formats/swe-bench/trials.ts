import path from 'node:path';
import type { Task } from '../../audit/task.js';
import { systemName } from '../../audit/trial.js';
import { groupBy, unique } from '../../support/collections.js';
import { count } from '../../support/text.js';
import type { ArchivedTrial, ReadContext } from '../format.js';
import { reportIfEmpty } from '../shared/empty-file.js';
import { knownFacts } from '../shared/known-facts.js';
import { differencesFrom, type EntryClaims, entryPredictions, readClaims, trajectoriesOf } from './entry.js';
import type { SweBenchFacts } from './facts.js';
import { InstanceFolder } from './instance-folder.js';
import { leniently } from './leniently.js';
import { qualifiersOf } from './naming.js';
import { optionsOf } from './options.js';
import { folderOf, matchPredictions, runOf, withSummaries } from './pairing.js';
import { isOfLeaderboard, populationOf } from './population.js';
import { modelOf, type Predictions, readPredictions } from './predictions.js';
import { kindOf } from './records.js';
import { readRows } from './rows.js';
import { findRuns, type SweBenchRun } from './runs.js';
import { splitsOf } from './splits.js';
import { readSummary } from './summary.js';
import { instanceOf } from './tasks.js';
import { readTrial } from './trial.js';

interface RunsAndPredictions {
  base: string;
  runs: SweBenchRun[];
  /** By file, those that lie outside the entries. */
  loose: Map<string, Predictions>;
  /** The file of those that is each run's. */
  matched: Map<SweBenchRun, string>;
}

async function readRuns({ root, report }: ReadContext): Promise<RunsAndPredictions> {
  const archive = findRuns(root, report);
  const { base } = archive;
  const summaries: string[] = [];
  const graded: string[] = [];
  const loose = new Map<string, Predictions>();
  for (const file of archive.files) {
    const kind = await kindOf(path.join(base, file));
    if (!kind) reportIfEmpty(report, path.join(base, file), file);
    if (kind === 'summary') summaries.push(file);
    if (kind === 'graded') graded.push(file);
    else if (kind !== 'predictions') continue;
    const read = await leniently(report, 'predictions', file, () => readPredictions(path.join(base, file)));
    if (read) loose.set(file, read);
  }
  const runs = await withSummaries(archive, summaries, report);
  const matched = matchPredictions(runs, loose);
  for (const file of graded.filter((one) => ![...matched.values()].includes(one))) {
    const summary = await leniently(report, 'summary', file, () => readSummary(base, file));
    if (!summary) continue;
    const run = runOf(base, summary);
    runs.push(run);
    matched.set(run, file);
  }
  return { base, runs, loose, matched };
}

export async function* readTrials(context: ReadContext, tasks: readonly Task[]): AsyncGenerator<ArchivedTrial> {
  const { root, tasksRoot = root, report } = context;
  const options = optionsOf(context);
  const { base, runs, loose, matched } = await readRuns(context);
  // The audit's tasks may be those of several splits, so this source's own rows are asked for.
  const needsRows = options.instances === 'rows' || runs.length === 0 || runs.some(isOfLeaderboard);
  const rows = needsRows ? await readRows(tasksRoot, { deep: tasksRoot !== root }) : [];
  const rowFiles = [...groupBy(rows, ({ file }) => file).values()].map((some) => some.map(({ id }) => id));
  const instances = new Map(
    tasks.filter((task) => task.format === 'swe-bench').map((task) => [task.id, instanceOf(task)]),
  );
  if (runs.length === 0 && loose.size === 0 && rows.length > 0) {
    const detail = 'they are the tasks; give them after --tasks when you ingest a run';
    report({ level: 'warning', reason: 'dataset with no trials', place: count(rows.length, 'row'), detail });
  }

  const entries = new Map<SweBenchRun, EntryClaims>();
  for (const run of runs) if (run.isEntry) entries.set(run, await readClaims(base, run, report));
  const splits = splitsOf(entries);
  const isMixed = unique([...entries.keys()].map(({ place }) => folderOf(place))).length > 1;
  const qualifiers = qualifiersOf(base, runs);
  const nameOf = (run: SweBenchRun): string => {
    const qualifier = qualifiers.get(run);
    return qualifier?.hasNamesake ? `${qualifier.text}/${run.name}` : run.name;
  };
  const named = groupBy(runs, nameOf);

  for (const run of runs) {
    const { summary } = run;
    for (const detail of summary?.contradictions ?? [])
      report({ level: 'warning', reason: 'summary that contradicts itself', place: summary?.file ?? '', detail });
    const predictions = run.isEntry ? await entryPredictions(base, run, report) : loose.get(matched.get(run) ?? '');
    const claims = entries.get(run) ?? {};
    const model = claims.model ?? modelOf(predictions) ?? run.model?.replaceAll('__', '/') ?? run.name;
    const label = named.get(nameOf(run))?.length === 1 ? nameOf(run) : `${nameOf(run)}/${model}`;
    const qualifier = qualifiers.get(run)?.text;
    const system = systemName(model, run.name, qualifier);
    const trajectories = run.isEntry ? trajectoriesOf(base, run) : undefined;
    const sources = { run, predictions, split: splits.get(run), rowFiles, isMixed };
    const { ids, splitSize, isPartial } = populationOf(sources, options, report);
    const runTrials = splitSize && ids.length;
    const ofRun = knownFacts<SweBenchFacts>({ splitSize, runTrials, failuresUnlisted: isPartial });
    let resolved = 0;
    for (const id of ids) {
      const location = run.folders.get(id);
      const folder =
        location === undefined ? undefined : new InstanceFolder(base, location, { prefix: run.prefix, warn: report });
      const predicted = predictions?.get(id)?.patch;
      const criteria = instances.get(id)?.criteria;
      const trial = readTrial({ id, run, qualifier, folder, predicted, criteria }, options, report);
      if (trial.verdicts.pass === 'pass') resolved++;
      const files = { ...trial.files, trajectory: trajectories?.get(id) };
      yield { ...trial, files, facts: { ...trial.facts, ...ofRun }, name: `${id}@${label}`, system, model };
    }
    for (const detail of differencesFrom(claims, resolved, splitSize ?? (isPartial ? undefined : ids.length)))
      report({ level: 'warning', reason: 'entry that states another total', place: run.place || run.name, detail });
  }
  const used = new Set(matched.values());
  for (const [file, predictions] of loose) {
    if (runs.length === 0) yield* unevaluated(file, predictions);
    else if (!used.has(file))
      report({ level: 'skipped', reason: 'predictions that belong to no one run', place: file });
  }
}

function* unevaluated(file: string, predictions: Predictions): Generator<ArchivedTrial> {
  const name = path.posix.basename(file).replace(/\.jsonl?$/i, '');
  for (const { instance, model = name, patch } of predictions.values()) {
    yield {
      name: `${instance}@${model}`,
      task: instance,
      system: model,
      model,
      verdicts: { pass: 'fail' },
      exclusion: 'a prediction that was not evaluated',
      location: file,
      submission: { kind: 'patch', content: patch },
      files: {},
      facts: {},
    };
  }
}
