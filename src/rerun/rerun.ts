import pLimit from 'p-limit';
import type { Replay } from '../assessment/replays.js';
import { meetsTheGate, readFindings } from '../corrections/finding.js';
import type { Preview } from '../experiments/preview.js';
import { withoutIdleCopies } from '../planning/archived-logs.js';
import { type FindingState, findingStates } from '../planning/finding-states.js';
import { TagBook } from '../review/tag-book.js';
import { archivedSeconds } from '../running/resources.js';
import { PREPARED_AT_ONCE, type RunOptions, RunService } from '../running/service.js';
import type { Audit } from '../store/audit.js';
import { namesMatching } from '../support/choose.js';
import { groupBy, unique } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { compareText } from '../support/text.js';
import { type RerunContext, rerunTask, type TaskOutcome } from './task-rerun.js';

export interface RerunOptions extends RunOptions {
  /** Names or `*` patterns. All by default. */
  tasks?: string[];
  /** Also replay every scored trial, corrected or not. */
  replayAll?: boolean;
  /** Whether runs that ended in an error get another attempt. True by default. */
  retryErrors?: boolean;
  /** Only run the suspected trials, once each and without controls. It changes no score. */
  preview?: boolean;
  /** Start every run without a warm compile cache. */
  cold?: boolean;
  /** Remove each image that was fetched or built, once its task is done. */
  removeImages?: boolean;
  /** Plan only: nothing is fetched, run or written. */
  dryRun?: boolean;
}

export interface PlannedRuns {
  task: string;
  /** Known now. Each trial that turns out to differ adds a replay and repeats. */
  runs: number;
  regrades: number;
  image?: string;
  folder?: string;
  /** Whether the executor has the environment already. */
  present?: boolean;
}

export interface RerunReport {
  executor: string;
  executed: number;
  cached: number;
  findings: FindingState[];
  /** Steps that do not fit, findings that conflict, and tasks that cannot be read. */
  errors: string[];
  /** What kept runs from being made, such as a missing engine or image. */
  problems: string[];
  /** Filled by `replayAll`. */
  replays: Replay[];
  /** Filled by `preview`. */
  previews: Preview[];
  /** What is left to run. */
  plan: PlannedRuns[];
}

/** Without `jobs`, the scheduler decides; no machine has room for more runs of one task than this. */
const WIDEST = 256;

/** Runs the controls, corrected runs, replays and repeats that the findings call for and that have no receipt yet. */
export async function rerun(audit: Audit, options: RerunOptions = {}): Promise<RerunReport> {
  if (options.preview && options.replayAll) throw new UserError('Choose one of --preview and --replay-all.');
  const chosen = chooseTasks(audit, options.tasks);
  const findings = (await withoutIdleCopies(audit, readFindings(audit))).filter(({ task }) => chosen(task));
  const corrected = findings.filter(meetsTheGate).map(({ task }) => task);
  const replayed = options.replayAll ? audit.catalog.summaries().map(({ task }) => task) : [];
  const tasks = unique([...corrected, ...replayed])
    .filter(chosen)
    .sort(compareText);

  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);
  const service = await RunService.start(audit, options.preview ? 'experiment' : 'score', { ...options, signal });
  const context: RerunContext = {
    audit,
    service,
    tags: new TagBook(audit),
    // Two more than may run: one is set up, and the results of the other are collected.
    width: options.jobs === undefined ? WIDEST : options.jobs + 2,
    taskSlot: pLimit(options.removeImages ? service.jobs + PREPARED_AT_ONCE : Infinity),
    preview: options.preview ?? false,
    cold: options.cold ?? false,
    removeImages: options.removeImages ?? false,
    replayAll: options.replayAll ?? false,
    retryErrors: options.retryErrors ?? true,
    dryRun: options.dryRun ?? false,
  };
  const byTask = groupBy(findings, ({ task }) => task);
  // Every task is waited for, so that no run outlives the call.
  const settled = await Promise.all(
    longestFirst(audit, tasks).map((task) =>
      rerunTask(context, task, byTask.get(task) ?? []).catch((error) => failure.abort(error)),
    ),
  );
  signal.throwIfAborted();

  const outcomes = (settled as TaskOutcome[]).sort((a, b) => compareText(a.task, b.task));
  const corrections = outcomes.flatMap((outcome) => outcome.corrections);
  return {
    executor: service.executor.name,
    executed: outcomes.reduce((sum, outcome) => sum + outcome.executed, 0),
    cached: outcomes.reduce((sum, outcome) => sum + outcome.cached, 0),
    findings: findingStates(findings, corrections),
    errors: unique(corrections.flatMap(({ error }) => error ?? [])),
    problems: unique(outcomes.flatMap(({ problem }) => problem ?? [])),
    replays: outcomes.flatMap((outcome) => outcome.replays),
    previews: outcomes.flatMap((outcome) => outcome.previews),
    plan: outcomes.filter(({ remaining }) => remaining.length > 0).map(plannedRuns),
  };
}

function longestFirst(audit: Audit, tasks: readonly string[]): string[] {
  const timed = tasks.map((task) => ({ task, seconds: archivedSeconds(audit.catalog.trialsOfTask(task)) ?? 0 }));
  return timed.sort((a, b) => b.seconds - a.seconds).map(({ task }) => task);
}

function chooseTasks(audit: Audit, patterns: string[] | undefined): (task: string) => boolean {
  if (!patterns) return () => true;
  const known = audit.catalog.tasks().map(({ id }) => id);
  const chosen = new Set(namesMatching(patterns, known, 'ingested task'));
  return (task) => chosen.has(task);
}

function plannedRuns({ task, remaining, needs }: TaskOutcome): PlannedRuns {
  const regrades = remaining.filter(({ inputs }) => inputs.kind === 'regrade').length;
  return { task, runs: remaining.length - regrades, regrades, ...needs };
}
