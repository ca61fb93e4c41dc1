// What a bundle holds of some tasks: their receipts, logs, submissions and claims.
import fs from 'node:fs';
import path from 'node:path';
import type { Receipt } from '../../audit/run.js';
import { outcomeOf, type SubmissionRef, type Trial } from '../../audit/trial.js';
import { archivedLogOf } from '../../planning/archived-logs.js';
import type { Correction } from '../../planning/corrections.js';
import { type AuditState, gateOf } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { unique } from '../../support/collections.js';
import { type Digest, digestOf } from '../../support/digest.js';
import { fileNameFor, readInside, toPosix } from '../../support/disk.js';
import { fromByteString, toByteString } from '../../support/text.js';
import { contentOfTask, type TaskContent } from '../../tasks/content.js';
import type { LoadedTask } from '../../tasks/loaded-task.js';
import { mask } from '../mask.js';
import { bundledCorrection } from './claims.js';
import type { BundleFolder } from './folder.js';
import { type BundledCorrection, type BundledGate, blobPath, maskedPath } from './format.js';
import { BundleWriter } from './writer.js';

export interface BundleOptions {
  /** Also the evaluators, whole hidden tests among them. */
  includeTests?: boolean;
  /** Also the agents' trajectories, for the trials of corrected tasks. */
  includeTrajectories?: boolean;
}

export interface BundlePart {
  /** Those whose receipts it has. */
  tasks: string[];
  files: [name: string, digest: Digest][];
  claims: BundledCorrection[];
  contents: [task: string, content: TaskContent][];
  /** The trials whose stored submissions are damaged. */
  altered: string[];
  /** The trials whose logs hold a signature, of whatever task. */
  sighted: string[];
  warnings: string[];
}

/** Puts in the folder the evidence of `tasks`. Where `state` has a correction, its task must be among them. */
export function bundlePartOf(
  audit: Audit,
  state: AuditState,
  tasks: string[],
  folder: BundleFolder,
  options: BundleOptions,
): BundlePart {
  const bundle = new BundleWriter(folder);
  const corrections = state.corrections.filter(({ purpose }) => purpose !== 'draft');
  for (const task of tasks) addReceipts(audit, bundle, task, gateOf(state, task)?.receipts);
  const altered = [...new Map(corrections.map(({ task, loaded }) => [task, loaded]))]
    .flatMap(([task, loaded]) => loaded?.trials ?? audit.catalog.trialsOfTask(task))
    .filter((trial) => !addTrialFiles(audit, bundle, trial, options))
    .map(({ id }) => id);
  const claims = corrections.map((correction) => addCorrection(audit, bundle, correction, options));
  const found = unique(state.findings.filter(({ status }) => status === 'accepted').map(({ task }) => task));
  const contents = found.flatMap((id): BundlePart['contents'] => {
    const task = audit.catalog.task(id);
    const content = task && contentOfTask(task, state.correctionsOf(id)[0]?.loaded);
    return content ? [[id, content]] : [];
  });
  const sighted = corrections.flatMap(sightedTrials);
  return { tasks, files: [...bundle.files], claims, contents, altered, sighted, warnings: bundle.warnings };
}

export function addReceipts(audit: Audit, bundle: BundleWriter, task: string, read?: readonly Receipt[]): void {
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
