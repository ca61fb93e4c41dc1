import path from 'node:path';
import { findFinding, nameOf, readFindings, setFinding } from '../corrections/finding.js';
import { draftAnswer } from '../experiments/accept/draft.js';
import { diagnose } from '../experiments/diagnose/index.js';
import { tryTrial } from '../experiments/try/experimenter.js';
import type { RunOptions } from '../running/service.js';
import type { Audit } from '../store/audit.js';
import { count } from '../support/text.js';
import { digestOfFields, type FindingReversal, fieldsChanged, reversible } from './finding-changes.js';

export interface ExperimentRequest {
  kind: keyof typeof EXPERIMENTS;
  trial: string;
  finding?: string;
}

export interface ExperimentAccount {
  /** What it showed, a line each. */
  report: string[];
  problems?: string[];
  /** The id of its receipt. */
  log?: string;
  /** The finding that it drafted. */
  finding?: string;
  /** How to take that draft back, if it is new or has changed. */
  reversal?: FindingReversal;
}

type ExperimentRunner = (
  audit: Audit,
  request: { trial: string; finding?: string },
  options: RunOptions,
) => Promise<ExperimentAccount>;

const MOST_LINES = 8;

const tryIt: ExperimentRunner = async (audit, { trial, finding: name }, options) => {
  const finding = name === undefined ? undefined : findFinding(audit, name);
  const result = await tryTrial(audit, trial, { ...options, finding, failing: true });
  const failing = result.tests.filter(({ status }) => status !== 'passed');
  const tests = result.narrowed ? 'the tests that fail in the archive' : 'all tests';
  const under = finding ? `under ${finding.id}` : 'as archived';
  return {
    log: result.log ? path.basename(result.receipt, '.json') : undefined,
    report: [
      `Tried ${tests}, ${under}: ${result.cause ?? result.outcome}. ${result.tests.length - failing.length} of ${result.tests.length} pass.`,
      ...result.errors.slice(0, MOST_LINES),
      ...failing.slice(0, MOST_LINES).map(({ id, status, message }) => `${id}: ${message?.slice(0, 300) ?? status}`),
      ...result.notes,
    ],
  };
};

const diagnoseIt: ExperimentRunner = async (audit, { trial }, options) => {
  const { suggestions, unexplained, problems } = await diagnose(audit, { ...options, trials: [trial] });
  return {
    problems,
    finding: suggestions.find(({ finding }) => finding)?.finding,
    report: [
      ...suggestions.map(({ rule, summary, leans }) => `${rule}: ${summary} Leans to ${leans}.`),
      ...unexplained.map(() => 'It fails again, and the experiments showed nothing new.'),
    ],
  };
};

const acceptAnswer: ExperimentRunner = async (audit, { trial }, options) => {
  const draft = await draftAnswer(audit, trial, options);
  const drafted = `Drafted ${draft.id}, with ${count(draft.steps.length, 'step')}.`;
  const tried = draft.unrun
    ? `It was not run: ${draft.unrun}`
    : `With it, the trial: ${draft.outcome}; the reference: ${draft.reference}.`;
  return {
    finding: draft.file && nameOf(draft),
    report: [
      draft.file ? `${drafted} ${tried}` : 'No step can accept this answer.',
      ...draft.left.slice(0, MOST_LINES).map(({ test, reason }) => `Not answered: ${test}: ${reason}`),
    ],
  };
};

const EXPERIMENTS = { try: tryIt, diagnose: diagnoseIt, answer: acceptAnswer };

/** None moves a score. A new draft bears the name of `drafter`. */
export async function runExperiment(
  audit: Audit,
  { kind, ...request }: ExperimentRequest,
  { drafter, ...options }: RunOptions & { drafter?: string },
): Promise<ExperimentAccount> {
  const earlier = readFindings(audit);
  const account = await EXPERIMENTS[kind](audit, request, options);
  if (!account.finding) return account;
  const draft = findFinding(audit, account.finding);
  const before = earlier.find(({ file }) => file === draft.file);
  if (before)
    return digestOfFields(before) === digestOfFields(draft) ? account : { ...account, ...fieldsChanged(before, draft) };
  if (drafter) setFinding(draft, { drafted_by: drafter });
  return { ...account, ...reversible(draft, { was: 'absent', after: { steps: draft.steps } }) };
}
