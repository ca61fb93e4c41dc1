import { evaluatorsOf } from '../assessment/inputs.js';
import type { Receipt } from '../audit/run.js';
import { resultText } from '../overview/trial-detail.js';
import type { Correction } from '../planning/corrections.js';
import { type RerunOptions, rerun } from '../rerun/rerun.js';
import type { RerunProgress } from '../running/progress.js';
import type { RunOptions } from '../running/service.js';
import { deriveState } from '../scoring/state.js';
import type { Audit } from '../store/audit.js';
import { messageOf, UserError } from '../support/errors.js';
import { type ExperimentAccount, type ExperimentRequest, runExperiment } from './experiments.js';
import { type RunView, runViewOf } from './repair.js';

export interface RunStatus extends Omit<RerunProgress, 'finished'>, Partial<ExperimentAccount> {
  task: string;
  running: boolean;
  /** The runs that have ended, oldest first. */
  results: (RunView & { subject: string; repeat: number; result: string; seconds: number })[];
  problems: string[];
  /** Set for an experiment. */
  trial?: string;
  kind?: ExperimentRequest['kind'];
  /** When it began, in milliseconds since 1970. */
  began: number;
}

/** Makes one rerun or experiment at a time. The page polls for the state, so a reload loses nothing. */
export class BackgroundRerun {
  status: RunStatus | undefined;
  readonly #audit: Audit;
  readonly #options: Pick<RerunOptions, 'executor' | 'jobs'>;
  readonly #onEnd: (status: RunStatus) => void;
  #current: { controller: AbortController; ended: Promise<void> } | undefined;

  constructor(
    audit: Audit,
    { executor, jobs }: Pick<RerunOptions, 'executor' | 'jobs'>,
    onEnd: (status: RunStatus) => void,
  ) {
    this.#audit = audit;
    this.#options = { executor, jobs };
    this.#onEnd = onEnd;
  }

  start(task: string): RunStatus {
    return this.#begin({ task }, async (status, options) => {
      const { corrections } = await deriveState(this.#audit, { task });
      const onProgress = progressInto(status, corrections);
      const report = await rerun(this.#audit, { ...options, tasks: [task], onProgress });
      return { problems: [...report.errors, ...report.problems] };
    });
  }

  experiment({ kind, trial: name, finding }: ExperimentRequest, drafter?: string): RunStatus {
    const { id: trial, task } = this.#audit.trial(name);
    return this.#begin({ task, trial, kind }, (status, options) =>
      runExperiment(this.#audit, { kind, trial, finding }, { ...options, drafter, onProgress: progressInto(status) }),
    );
  }

  async stop(): Promise<void> {
    this.#current?.controller.abort();
    await this.#current?.ended;
  }

  #begin(
    subject: Pick<RunStatus, 'task' | 'trial' | 'kind'>,
    work: (status: RunStatus, options: RunOptions) => Promise<Partial<RunStatus>>,
  ): RunStatus {
    if (this.status?.running) throw new UserError(`${this.status.task} is being rerun. Wait for it, or stop it.`);
    this.#audit.task(subject.task);
    this.#audit.reloadSettings();
    const controller = new AbortController();
    const { signal } = controller;
    const status: RunStatus = {
      ...subject,
      running: true,
      began: Date.now(),
      done: 0,
      total: 0,
      results: [],
      problems: [],
    };
    const ended = work(status, { ...this.#options, signal })
      .catch((error) => ({
        problems: [signal.aborted ? 'Stopped. The runs that had finished are kept.' : messageOf(error)],
      }))
      .then((outcome) => {
        this.#onEnd(status);
        Object.assign(status, outcome, { running: false });
      });
    this.status = status;
    this.#current = { controller, ended };
    return status;
  }
}

/** `corrections` give each run its role. Without them it is an experiment. */
function progressInto(status: RunStatus, corrections?: readonly Correction[]): (progress: RerunProgress) => void {
  return ({ finished, activity, ...counts }) => {
    Object.assign(status, counts, { activity });
    if (!finished) return;
    const { subject, receipt } = finished;
    const { repeat, seconds, inputs } = receipt;
    const correction = corrections?.find(({ gate }) => gate && evaluatorsOf(gate).includes(inputs.evaluator));
    const run = { ...runViewOf(receipt, correction), subject, repeat, result: resultText(receipt), seconds };
    status.results.push(corrections ? run : { ...run, role: 'experiment', result: passesIn(receipt) ?? run.result });
  };
}

/** An experiment may run only a few of the tests, and so its verdict says nothing. */
function passesIn({ result }: Receipt): string | undefined {
  if (result.status === 'error' || !result.applied || result.testCount === 0) return undefined;
  const failed = result.failing.filter(({ status }) => status === 'failed').length;
  return `${result.testCount - result.failing.length} passed, ${failed} failed`;
}
