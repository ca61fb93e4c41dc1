import fs from 'node:fs';
import path from 'node:path';
import { RULES_VERSION } from '../../assessment/inputs.js';
import type { Receipt } from '../../audit/run.js';
import { outcomeOf, type SubmissionRef, type Trial } from '../../audit/trial.js';
import { ALL_TASKS } from '../../corrections/finding.js';
import { archivedLogOf } from '../../planning/archived-logs.js';
import type { Correction } from '../../planning/corrections.js';
import { pluginsOfFormats } from '../../plugins/loaded.js';
import { type Scores, scoresOf } from '../../scoring/score.js';
import { type AuditState, gateOf } from '../../scoring/state.js';
import { STATISTICS_VERSION } from '../../scoring/statistics/interval.js';
import type { Audit } from '../../store/audit.js';
import { unique } from '../../support/collections.js';
import { type Digest, digestOf } from '../../support/digest.js';
import { fileNameFor, listFolder, readInside, toPosix } from '../../support/disk.js';
import { fromByteString, toByteString } from '../../support/text.js';
import { readTree } from '../../support/tree.js';
import { contentOfTask } from '../../tasks/content.js';
import type { LoadedTask } from '../../tasks/loaded-task.js';
import { mask } from '../mask.js';
import { bundledCorrection } from './claims.js';
import {
  type BundledAudit,
  type BundledCorrection,
  type BundledGate,
  type BundledTrial,
  blobPath,
  maskedPath,
} from './format.js';
import { claimedTables } from './tables.js';
import { BundleWriter } from './writer.js';

export interface BundleOptions {
  /** Also the evaluators, whole hidden tests among them. */
  includeTests?: boolean;
  /** Also the agents' trajectories, for the trials of corrected tasks. */
  includeTrajectories?: boolean;
}

/** Writes everything that `verify` needs in place of the folder. The same audit gives the same bytes. */
export function writeBundle(
  audit: Audit,
  state: AuditState,
  folder: string,
  options: BundleOptions = {},
  scores: Scores = scoresOf(audit, state),
): { digest: Digest; warnings: string[] } {
  const bundle = new BundleWriter(folder);
  const findings = state.findings.filter(({ status }) => status === 'accepted');
  const corrections = state.corrections.filter(({ purpose }) => purpose !== 'draft');
  const corrected = new Set(corrections.map(({ task }) => task));

  const selected = new Set([
    ...state.population.map(({ trial }) => trial.id),
    ...state.tags.taggedIds(),
    ...corrections.flatMap(sightedTrials),
  ]);
  const read = new Map(corrections.flatMap(({ loaded }) => loaded?.trials ?? []).map((trial) => [trial.id, trial]));
  const trials = state.trials
    .filter(({ id, task }) => selected.has(id) || corrected.has(task))
    .map(({ id }) => read.get(id) ?? audit.trial(id));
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
  for (const task of taskIds) addReceipts(audit, bundle, task, gateOf(state, task)?.receipts);

  const altered = trials
    .filter((trial) => corrected.has(trial.task) && !addTrialFiles(audit, bundle, trial, options))
    .map(({ id }) => id);
  const claims = corrections.map((correction) => addCorrection(audit, bundle, correction, options));

  const { title, population, policy, environments } = audit.settings;
  const tasks = audit.catalog.tasks().filter(({ id }) => taskIds.has(id));
  const formats = unique([...tasks, ...trials].map(({ format }) => format));
  const plugins = unique([...(audit.settings.plugins ?? []), ...pluginsOfFormats(formats)]).sort();
  const found = new Set(findings.map(({ task }) => task));
  const contents = tasks.flatMap((task) => {
    const content = found.has(task.id) && contentOfTask(task, state.correctionsOf(task.id)[0]?.loaded);
    return content ? [[task.id, content]] : [];
  });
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
    contents: Object.fromEntries(contents),
    corrections: claims,
    altered,
  };
  bundle.add('audit.json', `${JSON.stringify(summary, null, 1)}\n`);
  for (const [name, table] of Object.entries(claimedTables(state, scores))) bundle.add(name, table.text);
  // The digests are of exact bytes, which git must not convert.
  bundle.add('.gitattributes', '* -text\n');
  return { digest: bundle.finish(), warnings: unique(bundle.warnings) };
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

function addReceipts(audit: Audit, bundle: BundleWriter, task: string, read?: readonly Receipt[]): void {
  const { receiptStore, paths } = audit;
  const copy = (file: string): void =>
    bundle.addExact(`receipts/${toPosix(file.slice(paths.runs.length + 1))}`, fs.readFileSync(file));
  for (const receipt of read ?? receiptStore.receipts(task)) {
    copy(receiptStore.pathOf(receipt));
    addBlobsOf(audit, bundle, receipt);
  }
  // Receipts of version 1 leave some of their inputs to these.
  for (const record of receiptStore.environments(task))
    if (record.version === 1) copy(receiptStore.pathOfEnvironment(task, record));
}

function addBlobsOf(audit: Audit, bundle: BundleWriter, receipt: Receipt): void {
  const results = receipt.result.status === 'graded' ? [receipt.result.tests] : [];
  // A regrade can be made again only from what it read.
  const raw = receipt.inputs.kind === 'regrade' ? Object.values(receipt.files) : [];
  for (const digest of [...results, ...raw, ...(receipt.log ? [receipt.log] : [])]) {
    if (bundle.has(blobPath(digest)) || bundle.has(maskedPath(digest))) continue;
    const content = audit.blobs.get(digest);
    if (content) bundle.addMasked(digest, content);
    else
      bundle.warnings.push(
        `${audit.blobs.pathOf(digest)} is missing or damaged, so the bundle will not verify. Restore it.`,
      );
  }
}

function addSubmission(
  bundle: BundleWriter,
  ref: SubmissionRef,
  submission: ReturnType<LoadedTask['submission']>,
  what: string,
): boolean {
  if (submission?.kind === 'tree') bundle.addTree(ref.digest, submission.files, what);
  else if (submission) bundle.addExact(blobPath(ref.digest), submission.content, what);
  return submission !== undefined;
}

/** Returns false if the trial's stored submission is damaged. */
function addTrialFiles(
  audit: Audit,
  bundle: BundleWriter,
  trial: Trial,
  { includeTrajectories }: BundleOptions,
): boolean {
  const { id, submission, files } = trial;
  const trajectory = includeTrajectories && files.trajectory && readInside(audit.rootOf(trial), files.trajectory);
  if (trajectory)
    bundle.add(
      `trajectories/${fileNameFor(id)}${path.extname(files.trajectory ?? '')}`,
      fromByteString(mask(toByteString(trajectory))),
    );
  return (
    !submission || addSubmission(bundle, submission, audit.blobs.getSubmission(submission), `The submission of ${id}`)
  );
}

/** Adds the submissions and evaluators that a correction names, and returns what the bundle claims of it. */
function addCorrection(
  audit: Audit,
  bundle: BundleWriter,
  correction: Correction,
  { includeTests }: BundleOptions,
): BundledCorrection {
  const { gate, loaded } = correction;
  if (!gate || !loaded) return bundledCorrection(correction);
  const { controls, original, stages } = gate;
  for (const { name, submission } of controls)
    addSubmission(bundle, submission, loaded.submission(submission), `The control ${name} of ${correction.task}`);
  for (const { id, submission } of gate.formerTrials)
    if (submission) addSubmission(bundle, submission, loaded.submission(submission), `The former submission of ${id}`);
  for (const digest of includeTests ? [original, ...stages.map(({ evaluator }) => evaluator)] : []) {
    bundle.addTree(digest, loaded.evaluator(digest), `the evaluator of ${correction.task}`);
  }
  const logs = addArchivedLogs(audit, bundle, correction);
  return bundledCorrection(correction, { request: loaded.environment?.request, logs });
}

function sightedTrials({ gate }: Correction): string[] {
  return gate?.evidence?.cause === 'environment' ? gate.evidence.sightings.map(({ trial }) => trial) : [];
}

/** Adds the logs that hold a finding's signature, and those that must not. */
function addArchivedLogs(audit: Audit, bundle: BundleWriter, correction: Correction): BundledGate['logs'] {
  const evidence = correction.gate?.evidence;
  if (evidence?.cause !== 'environment') return undefined;
  const passes = correction.trials.map(({ trial }) => trial).filter((id) => outcomeOf(audit.trial(id)) === 'pass');
  const logs: NonNullable<BundledGate['logs']> = {};
  for (const id of unique([...passes, ...sightedTrials(correction)])) {
    const log = archivedLogOf(audit, audit.trial(id));
    if (!Buffer.isBuffer(log)) continue;
    logs[id] = digestOf(log);
    bundle.addMasked(digestOf(log), log);
  }
  for (const id of evidence.lostLogs) logs[id] = 'lost';
  return logs;
}
