import fs from 'node:fs';
import path from 'node:path';
import { RULES_VERSION } from '../../assessment/inputs.js';
import type { Trial, TrialSummary } from '../../audit/trial.js';
import { ALL_TASKS } from '../../corrections/finding.js';
import { pluginsOfFormats } from '../../plugins/loaded.js';
import type { Scores } from '../../scoring/score.js';
import type { ScoreState } from '../../scoring/state.js';
import { STATISTICS_VERSION } from '../../scoring/statistics/interval.js';
import type { Audit } from '../../store/audit.js';
import { groupBy, unique } from '../../support/collections.js';
import type { Digest } from '../../support/digest.js';
import { fileNameFor, listFolder } from '../../support/disk.js';
import { readTree } from '../../support/tree.js';
import { mask } from '../mask.js';
import type { BundleFolder } from './folder.js';
import type { BundledAudit, BundledTrial } from './format.js';
import { addReceipts, type BundlePart } from './part.js';
import { claimedTables } from './tables.js';
import { BundleWriter } from './writer.js';

export interface WrittenBundle {
  digest: Digest;
  warnings: string[];
}

function correctedTasks({ corrections }: ScoreState): Set<string> {
  return new Set(corrections.filter(({ purpose }) => purpose !== 'draft').map(({ task }) => task));
}

function bundledTrials(state: ScoreState, sighted: readonly string[] = []): TrialSummary[] {
  const selected = new Set([...state.population.map(({ trial }) => trial.id), ...state.tags.taggedIds(), ...sighted]);
  const corrected = correctedTasks(state);
  return state.trials.filter(({ id, task }) => selected.has(id) || corrected.has(task));
}

/** The tasks whose receipts belong in the bundle, before any sighting adds to them. */
export function bundledTasks(state: ScoreState): Set<string> {
  return new Set(bundledTrials(state).map(({ task }) => task));
}

/** Adds to the parts what is about the whole audit, and the manifest. The same audit gives the same bytes. */
export function finishBundle(
  audit: Audit,
  state: ScoreState,
  scores: Scores,
  folder: BundleFolder,
  parts: readonly BundlePart[],
): WrittenBundle {
  const bundle = new BundleWriter(folder);
  const findings = state.findings.filter(({ status }) => status === 'accepted');
  const corrected = correctedTasks(state);
  const trials = bundledTrials(
    state,
    parts.flatMap(({ sighted }) => sighted),
  ).map(({ id }) => audit.trial(id));
  const needsTests = (trial: Trial): boolean =>
    corrected.has(trial.task) || state.tags.records(trial).some(({ tests }) => tests);
  bundle.add(
    'trials.jsonl',
    trials.map((trial) => `${JSON.stringify(bundledTrial(trial, needsTests(trial)))}\n`).join(''),
  );

  for (const { name } of listFolder(audit.paths.tags).filter((entry) => /^[^.].*\.jsonl$/.test(entry.name))) {
    bundle.addExact(`tags/${name}`, fs.readFileSync(path.join(audit.paths.tags, name)));
  }
  for (const { task, id, file, tasks } of new Map(findings.map((finding) => [finding.file, finding])).values()) {
    const kept = readTree(path.dirname(file), (name) => name === 'editing' || /(^|\/)\.DS_Store$/.test(name));
    for (const [name, { content }] of kept)
      bundle.addExact(`findings/${tasks ? ALL_TASKS : fileNameFor(task)}/${id}/${name}`, content);
  }
  const taskIds = new Set(trials.map(({ task }) => task));
  const inParts = new Set(parts.flatMap(({ tasks }) => tasks));
  for (const task of taskIds) if (!inParts.has(task)) addReceipts(audit, bundle, task);

  const { title, population, policy, environments } = audit.settings;
  const tasks = audit.catalog.tasks().filter(({ id }) => taskIds.has(id));
  const formats = unique([...tasks, ...trials].map(({ format }) => format));
  const plugins = unique([...(audit.settings.plugins ?? []), ...pluginsOfFormats(formats)]).sort();
  const contents = groupBy(
    parts.flatMap((part) => part.contents),
    ([task]) => task,
  );
  const claims = groupBy(
    parts.flatMap((part) => part.claims),
    ({ task }) => task,
  );
  const altered = new Set(parts.flatMap((part) => part.altered));
  const summary: BundledAudit = {
    rules: RULES_VERSION,
    statistics: STATISTICS_VERSION,
    name: audit.paths.name,
    title,
    population,
    policy: { repeats: policy.repeats, model_tags: policy.model_tags, regrade: policy.regrade },
    environments: Object.fromEntries(
      Object.entries(environments).map(([task, { image, workdir, platform }]) => [task, { image, workdir, platform }]),
    ),
    tasks: tasks.map(({ path: _path, detail: _detail, ...task }) => task),
    plugins: plugins.length > 0 ? plugins : undefined,
    contents: Object.fromEntries(tasks.flatMap(({ id }) => contents.get(id) ?? [])),
    corrections: [...corrected].flatMap((task) => claims.get(task) ?? []),
    altered: trials.map(({ id }) => id).filter((id) => altered.has(id)),
  };
  bundle.add('audit.json', `${JSON.stringify(summary, null, 1)}\n`);
  for (const [name, table] of Object.entries(claimedTables(state, scores))) bundle.add(name, table.text);
  // The digests are of exact bytes, which git must not convert.
  bundle.add('.gitattributes', '* -text\n');
  for (const { files } of parts) folder.keep(files);
  return {
    digest: folder.finish(),
    warnings: unique([...bundle.warnings, ...parts.flatMap(({ warnings }) => warnings)]),
  };
}

function bundledTrial(
  { location: _location, files: _files, failing, facts, exclusion, ...trial }: Trial,
  withTests: boolean,
): BundledTrial {
  return {
    ...trial,
    exclusion: exclusion && mask(exclusion),
    failing: withTests ? failing?.map(({ message: _message, ...test }) => test) : undefined,
    facts: Object.fromEntries(
      Object.entries(facts).map(([key, value]) => [key, typeof value === 'string' ? mask(value) : value]),
    ),
  };
}
