import type { Tag } from '../audit/tag.js';
import type { TrialSummary } from '../audit/trial.js';
import { recordTags } from '../review/tagging.js';
import type { Audit } from '../store/audit.js';
import { UserError } from '../support/errors.js';
import type { FileTree } from '../support/tree.js';
import { askAgent, type Question, type Reply } from './agent.js';
import { type Answer, readAnswer } from './answer.js';
import { attemptsFolder, saveAttempt } from './attempts.js';
import { gatherEvidence } from './evidence.js';
import { type AssistSelection, planAssist } from './plan.js';
import { promptFor } from './prompt.js';

export const assistDefaults = { maxCalls: 20, timeoutSeconds: 600, jobs: 1 } as const;

/** A missing key or a spent quota fails every call, and should not be tried hundreds of times. */
const FAILURES_IN_A_ROW = 3;

export interface AssistOptions extends AssistSelection {
  /** A shell command that reads a prompt on standard input and prints its answer. */
  command: string;
  maxCalls?: number;
  timeoutSeconds?: number;
  /** Calls at once. */
  jobs?: number;
  signal?: AbortSignal;
  onResult?: (result: AssistResult) => void;
}

export type AssistResult = { trial: string } & (
  | { state: 'stored'; tag: Tag; reason: string }
  /** `rejected`: the answer was thrown out. `failed`: the command gave none. `file` has the details. */
  | { state: 'rejected' | 'failed'; cause: string; file: string }
  /** There was no evidence to send, so no call was made. */
  | { state: 'skipped'; cause: string }
);

export interface AssistReport {
  reviewer: string;
  calls: number;
  results: AssistResult[];
  /** Failures that the same command would ask about next. */
  remaining: number;
  /** Failures left out because an earlier answer was thrown out. */
  rejectedBefore: number;
  stopped?: 'limit' | 'failures';
}

/** Asks an agent about failures, and stores each sound answer as a model's tag as soon as it comes. */
export async function assist(audit: Audit, options: AssistOptions): Promise<AssistReport> {
  const { command, signal, onResult } = options;
  const { maxCalls, timeoutSeconds, jobs } = limitsOf(options);
  if (command.trim() === '') throw new UserError("Give the agent's command line with --command.");
  const { reviewer, trials, rejectedBefore } = planAssist(audit, options);
  const results: AssistResult[] = [];
  let [calls, failuresInARow, broken] = [0, 0, false];

  const consult = async (trial: TrialSummary): Promise<AssistResult> => {
    // Counted before anything is awaited, so that parallel calls cannot pass the limit.
    calls++;
    const prepared = await questionAbout(audit, trial.id).catch(userErrorOnly);
    if (prepared instanceof UserError) {
      calls--;
      return { trial: trial.id, state: 'skipped', cause: prepared.message };
    }
    const reply = await askAgent(prepared, { command, timeoutSeconds, signal });
    failuresInARow = 'failure' in reply ? failuresInARow + 1 : 0;
    return keep(audit, reviewer, trial, prepared, reply);
  };
  const work = async (): Promise<void> => {
    while (!broken && calls < maxCalls && failuresInARow < FAILURES_IN_A_ROW) {
      const trial = trials.shift();
      if (!trial) return;
      const result = await consult(trial);
      results.push(result);
      onResult?.(result);
    }
  };
  // Calls under way are paid for, so they finish even if another has thrown.
  const errors: unknown[] = [];
  const halt = (error: unknown): void => {
    broken = true;
    errors.push(error);
  };
  await Promise.all(Array.from({ length: Math.min(jobs, trials.length) }, () => work().catch(halt)));
  if (broken) throw errors[0];

  const stopped = trials.length === 0 ? undefined : failuresInARow >= FAILURES_IN_A_ROW ? 'failures' : 'limit';
  const remaining = trials.length + results.filter(({ state }) => state === 'failed').length;
  return { reviewer, calls, results, remaining, rejectedBefore, stopped };
}

/** Exactly what would be sent about a trial, and the task's files to check the answer by. */
export async function questionAbout(audit: Audit, trial: string): Promise<Question & { task: FileTree }> {
  const { evidence, task } = await gatherEvidence(audit, trial);
  return { trial, evidence, prompt: promptFor(evidence), task };
}

export function limitsOf(options: Partial<AssistOptions>): Record<keyof typeof assistDefaults, number> {
  const { maxCalls = assistDefaults.maxCalls, jobs = assistDefaults.jobs } = options;
  const { timeoutSeconds = assistDefaults.timeoutSeconds } = options;
  for (const [flag, value] of Object.entries({ '--max-calls': maxCalls, '--jobs': jobs })) {
    if (!Number.isInteger(value) || value < 1) throw new UserError(`${flag} takes a whole number, 1 or more.`);
  }
  if (!(timeoutSeconds > 0 && timeoutSeconds <= 86_400)) throw new UserError('--timeout takes seconds, up to 86400.');
  return { maxCalls, timeoutSeconds, jobs };
}

function keep(
  audit: Audit,
  reviewer: string,
  { id: trial, submission }: TrialSummary,
  { prompt, task }: { prompt: string; task: FileTree },
  reply: Reply,
): AssistResult {
  const unusable = (state: 'rejected' | 'failed', cause: string, output?: string): AssistResult => {
    const attempt = { trial, submission: submission?.digest, state, cause, output };
    return { trial, state, cause, file: saveAttempt(attemptsFolder(audit.paths, reviewer), attempt) };
  };
  if ('failure' in reply) return unusable('failed', reply.failure);
  let answer: Answer;
  try {
    answer = readAnswer(reply.output, prompt, task);
  } catch (error) {
    return unusable('rejected', userErrorOnly(error).message, reply.output);
  }
  const { tag, reason, quotes } = answer;
  recordTags(audit, [{ trial, tag, note: reason, quotes }], { reviewer, reviewerKind: 'model' });
  return { trial, state: 'stored', tag, reason };
}

function userErrorOnly(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}
