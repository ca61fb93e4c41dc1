import path from 'node:path';
import { flakyInArchive } from '../../assessment/flaky.js';
import type { Control, GateInputs, GateTrial } from '../../assessment/inputs.js';
import type { Receipt } from '../../audit/run.js';
import { type Setting, UNKNOWN } from '../../audit/run.js';
import { failingTests, type TestResult } from '../../audit/trial.js';
import { controlFiles } from '../../corrections/controls.js';
import { type Finding, readFindings } from '../../corrections/finding.js';
import { formatNamed } from '../../formats/index.js';
import { emptyPatch } from '../../formats/shared/patch-control.js';
import type { ArchivedLog } from '../../planning/archived-logs.js';
import { evidenceOf } from '../../planning/causes.js';
import { type Combination, combinationsOf, fittedAmong } from '../../planning/combinations.js';
import { assessPlanned, type Correction } from '../../planning/corrections.js';
import { problemsOf } from '../../planning/finding-states.js';
import { bearingOnRegrade, formerTrialsOf } from '../../planning/former-trials.js';
import { gateTrialsOf } from '../../planning/gate-trials.js';
import { testListReader } from '../../planning/test-lists.js';
import { TagBook } from '../../review/tag-book.js';
import { gradedResults } from '../../running/lookup.js';
import { withFullInputs } from '../../running/receipts.js';
import { type AuditState, stateOf } from '../../scoring/state.js';
import { refOf } from '../../store/blobs.js';
import { groupBy } from '../../support/collections.js';
import { canonicalJson, digestOf, shortDigest } from '../../support/digest.js';
import { isFolder, readInside } from '../../support/disk.js';
import { mask } from '../mask.js';
import { isClaimOf } from './claims.js';
import type { BundledCorrection, BundledGate } from './format.js';
import type { LoadedBundle } from './load.js';
import type { Verification } from './verification.js';

/** Applies the rules to a bundle's findings, tags and receipts. Whatever does not add up is added to `problems`. */
export function reassess(bundle: LoadedBundle, { problems, notes }: Verification): AuditState {
  const { audit, summary } = bundle;
  const tags = new TagBook(audit);
  // A finding for many tasks bears only on those in which its signature was seen.
  const bears = ({ task, id, tasks, signature }: Finding): boolean =>
    !tasks || !signature || summary.corrections.some((claim) => claim.task === task && claim.finding === id);
  const findings = readFindings(audit).filter((finding) => finding.status === 'accepted' && bears(finding));
  const claims = groupBy(summary.corrections, ({ task }) => task);
  const combinations = [...groupBy(findings, ({ task }) => task)].flatMap(([task, own]) => combinationsOf(task, own));
  const claimsOf = (one: Combination): BundledCorrection[] => claims.get(one.task)?.filter(isClaimOf(one)) ?? [];
  const given = new Set(combinations.flatMap(claimsOf));
  for (const claim of summary.corrections)
    if (!given.has(claim)) problems.push(`${claim.task} has a correction that no finding gives`);

  const corrections = combinations.map((combination): Correction => {
    const { task, purpose } = combination;
    const [claim, another] = claimsOf(combination);
    if (another) problems.push(`${task} has a correction twice`);
    const gate = claim?.case && gateInputsFrom(bundle, tags, combination, claim.case);
    if (claim?.case && gate)
      problems.push(...faultsIn(bundle, combination, claim.case, gate).map((one) => `${task}: ${one}`));
    const correction = assessPlanned(
      gate ? { ...combination, gate } : { ...combination, error: 'its findings could not be applied' },
    );
    if (correction.state === claim?.state) return correction;

    const why = problemsOf(correction).slice(0, 3).join(' ');
    // Under older rules the state may differ with no outcome resting on it. The tables show whether one does.
    const idle = purpose === 'ambiguities' && correction.faults.some(({ rule }) => rule === 'changes-grading');
    const harmless = bundle.olderRules && claim && (claim.state !== 'verified' || idle);
    (harmless ? notes : problems).push(
      `the correction of ${task} is given as ${claim?.state ?? 'absent'}, but the receipts make it ${correction.state}${why && `: ${why}`}`,
    );
    return correction;
  });
  return stateOf(audit, { tags, findings, corrections });
}

const EMPTY_PATCH: Control = {
  role: 'empty',
  name: 'empty',
  submission: refOf(emptyPatch.submission),
};

/** What the claim leaves out is taken in the way that least favours the correction. */
function gateInputsFrom(
  bundle: LoadedBundle,
  tags: TagBook,
  { task, own, applied }: Combination,
  claim: BundledGate,
): GateInputs {
  const { audit, summary } = bundle;
  const { original, stages, renames, controls, ineffective = [], rawResults = {} } = claim;
  const trials = audit.catalog.trialsOfTask(task);
  const receipts = withFullInputs(audit, audit.receiptStore.receipts(task), claim.request);
  const withValues = (given: Setting): Setting => (given.variables ? { values: UNKNOWN, ...given } : given);
  const setting = withValues(claim.setting);
  const regrade = setting.kind === 'regrade';
  const touched = new Map(claim.touched);
  const sources = new Map(claim.sources?.map(([test, evaluator, source]) => [`${evaluator} ${test}`, source]));
  const formerTrials = formerTrialsOf(audit, trials, tags, receipts);
  const gateTrials = gateTrialsOf(audit, trials, tags, regrade ? { rawResults, receipts } : undefined);
  const caused = own.find(({ cause }) => cause);
  const logs = new Map(Object.entries(claim.logs ?? {}));
  const archived = ({ id }: { id: string }): ArchivedLog => {
    const digest = logs.get(id);
    return digest === undefined ? undefined : (digest !== 'lost' && bundle.evidence(digest)) || 'lost';
  };
  return {
    ...{ setting, original, stages, renames, ineffective, receipts },
    controlSetting: regrade ? withValues(claim.controlSetting ?? { kind: 'run', task, environment: UNKNOWN }) : setting,
    own: own.map(({ id }) => id),
    fitted: fittedAmong(own),
    repeats: summary.policy.repeats,
    controls: regrade && !controls.some(({ role }) => role === 'empty') ? [...controls, EMPTY_PATCH] : controls,
    trials: gateTrials,
    formerTrials: regrade ? bearingOnRegrade(formerTrials) : formerTrials,
    archivedFlaky: flakyInArchive(trials),
    touching: (test) => touched.get(test) ?? applied.map(({ id }) => id),
    sourceOf: (test, evaluator) => sources.get(`${evaluator} ${test}`),
    testsOf: unmaskedTests(bundle, [...gateTrials, ...gradedResults(receipts)]),
    ...(caused && evidenceOf(audit, caused, { archived, stored: bundle.evidence }, mask)),
  };
}

/** Stored results may be masked, while the failing tests of receipts and trials are not. */
function unmaskedTests(bundle: LoadedBundle, results: readonly Pick<GateTrial, 'failing'>[]): GateInputs['testsOf'] {
  const ids = new Map(results.flatMap(({ failing = [] }) => failing.map(({ id }) => [mask(id), id])));
  const read = testListReader(bundle.evidence);
  return (result) => read(result)?.map((test) => ({ ...test, id: ids.get(test.id) ?? test.id }));
}

/** Where the claim disagrees with the bundle's own findings, blobs and receipts. */
function faultsIn(bundle: LoadedBundle, combination: Combination, claim: BundledGate, gate: GateInputs): string[] {
  const { task, purpose, applied } = combination;
  const { audit, summary } = bundle;
  const faults: string[] = [];
  const fault = (message: string): void => void faults.push(message);

  const staged = claim.stages.flatMap(({ direction, findings }) => findings.map((id) => [direction, id]));
  if (
    claim.setting.task !== task ||
    canonicalJson(staged) !== canonicalJson(applied.map(({ direction, id }) => [direction, id]))
  ) {
    fault("the correction's stages are not those of its findings");
  }
  if (!mayGradeSo(bundle, combination, claim.setting)) fault(`its trials cannot be graded so for the cause ${purpose}`);
  for (const finding of applied) {
    for (const { role, name, file } of controlFiles(finding)) {
      const control = claim.controls.find(
        (one) => one.finding === finding.id && one.role === role && one.name === name,
      );
      const written =
        control?.submission.kind === 'patch' && !isFolder(file)
          ? readInside(path.dirname(file), path.basename(file))
          : undefined;
      if (!control || (written && digestOf(written) !== control.submission.digest))
        fault(`${name} of ${finding.id} is not the control that was run`);
    }
  }
  for (const { name, submission } of claim.controls)
    if (!audit.blobs.getSubmission(submission)) fault(`the control ${name} is missing`);
  for (const { id, submission, intact } of gate.trials) {
    if (submission && intact === summary.altered.includes(id)) fault(`the submission of ${id} is not the one recorded`);
  }
  const testsOf = testListReader(bundle.evidence);
  for (const receipt of gate.receipts) {
    const problem = receiptProblem(bundle, testsOf, receipt);
    if (problem) fault(`receipt ${shortDigest(receipt.id)} ${problem}`);
  }

  const judged = purpose === 'environment' ? [claim.original] : claim.stages.map(({ evaluator }) => evaluator);
  const run = gate.receipts.filter(({ inputs }) => judged.includes(inputs.evaluator));
  for (const role of ['reference', 'empty']) {
    const wasRun = run.some(({ subject }) => subject?.name === role && !subject.archived);
    if (wasRun && !claim.controls.some((control) => control.role === role))
      fault(`its ${role} control was run, and is left out`);
  }
  return faults;
}

/** A broken environment needs runs in one. A broken harness needs none, and its logs need the benchmark's own rule. */
function mayGradeSo({ audit }: LoadedBundle, { task, purpose }: Combination, { kind, environment }: Setting): boolean {
  if (purpose === 'environment') return kind === 'run' && environment !== undefined;
  if (purpose !== 'harness') return true;
  return kind === 'run' ? environment === undefined : !!formatNamed(audit.task(task).format).regrader?.ownRule;
}

/** A receipt sums up its results, and the two must agree. */
function receiptProblem(
  { hasEvidence }: LoadedBundle,
  testsOf: GateInputs['testsOf'],
  { result, log }: Receipt,
): string | undefined {
  if (log && !hasEvidence(log)) return 'lacks its log';
  if (result.status === 'error') return undefined;
  const tests = testsOf(result);
  if (!tests) return 'lacks its test results';
  const statuses = (list: readonly Pick<TestResult, 'id' | 'status'>[]): string =>
    canonicalJson(list.map(({ id, status }) => [mask(id), status]));
  return tests.length === result.testCount && statuses(failingTests(tests)) === statuses(result.failing)
    ? undefined
    : 'disagrees with its test results';
}
