import { type Outcome, outcomeOf, type Trial } from '../../audit/trial.js';
import { runLog } from '../../experiments/run-log.js';
import type { TrajectoryStep } from '../../formats/format.js';
import { formatNamed } from '../../formats/index.js';
import { submissionText } from '../../overview/trial-detail.js';
import { decodeText } from '../../support/decode.js';
import { readInside } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import { count } from '../../support/text.js';
import { instructionFileOf } from '../../tasks/instruction-file.js';
import { explainFailure, type FailureExplanation } from '../../triage/explanation/index.js';
import type { ServedAudit, TaskAtHand } from '../served-audit.js';
import { PagedLog } from './log.js';
import { abridged, failingOf, MOST_READ, type TestView, testPage } from './tests.js';

/** The first screen of a trial. It holds no tag or suggestion, so the page may keep it. Its text is untrusted. */
export interface TrialEvidence extends Pick<Trial, 'task' | 'part' | 'system' | 'source' | 'verdicts' | 'testCount'> {
  trial: string;
  outcome: Outcome;
  instruction?: { file: string; text: string };
  /** Its tests are left out, since `tests` has them. */
  explanation?: Omit<FailureExplanation, 'tests'>;
  /** How many tests count against it, and how many of those gave no result. */
  failing: number;
  missing: number;
  /** The first page of them. */
  tests: TestView[];
  warnings: string[];
}

export interface OtherTrial {
  trial: string;
  system: string;
  outcome: Outcome;
  failing?: number;
  /** How many of those fail in the trial in view too. */
  shared?: number;
}

/** As its task's reader has it, so that what one request made of it serves the next. */
export async function trialAtHand(served: ServedAudit, name: string): Promise<TaskAtHand & { trial: Trial }> {
  const { id, task } = served.trials().get(name) ?? served.audit.trial(name);
  const atHand = await served.task(task);
  return { ...atHand, trial: atHand.reader.trials().find((trial) => trial.id === id) ?? served.audit.trial(id) };
}

export async function trialView(served: ServedAudit, name: string): Promise<TrialEvidence> {
  const { reader, problems, trial } = await trialAtHand(served, name);
  const { id, task, part, system, source, verdicts, testCount, exclusion, facts } = trial;
  const view = await reader.view(abridged(trial));
  const failing = failingOf(trial, view);
  const { instruction: text } = view;
  const file = reader.opened && instructionFileOf(reader.opened, trial);
  const explained = explainFailure(view, reader.trials());
  const remarks = [
    exclusion !== undefined && `The archive excludes this trial: ${exclusion}`,
    !explained && exclusion === undefined && facts.exception !== undefined && `The trial ended in ${facts.exception}.`,
    !explained && trial.submission?.bytes === 0 && 'The submission is empty.',
    facts.sentPrompt !== undefined && "The prompt shown is the one that was sent. The task's file has another.",
    view.trial !== trial && `The cause below counts only the first ${count(MOST_READ, 'test')} that failed.`,
    trial.beganIn !== undefined && `All of its failures began in ${trial.beganIn}.`,
  ];
  return {
    ...{ trial: id, task, part, system, source, verdicts, testCount },
    outcome: outcomeOf(trial),
    instruction: file && text ? { file, text } : undefined,
    explanation: explained && { diagnosis: explained.diagnosis, stop: explained.stop, work: explained.work },
    failing: failing.length,
    missing: failing.filter(({ status }) => status === 'missing').length,
    tests: (await testPage(reader, trial)).tests,
    warnings: [...problems, ...remarks.filter((remark) => remark !== false)],
  };
}

export function submissionOf({ audit }: ServedAudit, trial: Trial): string | undefined {
  if (!trial.submission) return undefined;
  const submission = audit.blobs.getSubmission(trial.submission);
  if (!submission) throw new UserError('The stored submission is missing or altered. "rescore ingest" restores it.');
  return submissionText(submission);
}

export async function referenceOf(served: ServedAudit, trial: Trial): Promise<string | undefined> {
  const { opened } = (await served.task(trial.task)).reader;
  const entry = opened?.format.references(opened.task).find(({ part }) => part === undefined || part === trial.part);
  return entry && submissionText(entry.submission);
}

/** Only files that ingest recorded are read, and only if they still lie inside their source. */
function archivedText({ audit }: ServedAudit, trial: Trial, kind: 'log' | 'trajectory'): string | undefined {
  const file = trial.files[kind];
  const content = file === undefined ? undefined : readInside(audit.rootOf(trial), file);
  return content && decodeText(content);
}

export function trajectoryOf(served: ServedAudit, trial: Trial): TrajectoryStep[] | undefined {
  const text = archivedText(served, trial, 'trajectory');
  return text === undefined ? undefined : formatNamed(trial.format).trajectorySteps?.(text);
}

export function logOf(served: ServedAudit, trial: Trial, kind: 'log' | 'trajectory'): PagedLog | undefined {
  return served.logs.get(`${kind} ${trial.id}`, () => {
    const text = archivedText(served, trial, kind);
    return text === undefined ? undefined : new PagedLog(text);
  });
}

/** By its receipt's id, never by a path. */
export function logOfRun({ audit, blind, logs }: ServedAudit, id: string): PagedLog | undefined {
  if (blind) throw new UserError('Blind mode withholds this.');
  if (!/^(sha256:)?[0-9a-f]{12,64}$/.test(id)) throw new UserError(`"${id}" is not the id of a run.`);
  return logs.get(`run ${id}`, () => new PagedLog(runLog(audit, id).log));
}

/** The most alike first. */
export function otherTrials({ audit }: ServedAudit, trial: Trial): OtherTrial[] {
  const own = new Set(trial.failing?.map(({ id }) => id));
  const likeness = ({ failing = 0, shared = 0 }: OtherTrial): number => shared / (own.size + failing - shared || 1);
  return audit.catalog
    .trialsOfTask(trial.task)
    .filter(({ id, part }) => id !== trial.id && part === trial.part)
    .map((other) => ({
      trial: other.id,
      system: other.system,
      outcome: outcomeOf(other),
      failing: other.failing?.length,
      shared: other.failing?.filter(({ id }) => own.has(id)).length,
    }))
    .sort((a, b) => likeness(b) - likeness(a));
}
