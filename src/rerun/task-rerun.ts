import type { LimitFunction } from 'p-limit';
import type { Finding } from '../corrections/finding.js';
import type { Executor, Sandbox } from '../executors/executor.js';
import type { TagBook } from '../review/tag-book.js';
import type { Audit } from '../store/audit.js';
import { UserError } from '../support/errors.js';
import { Bench } from './bench.js';
import { archivedSeconds } from './claims.js';
import { failedCorrections } from './corrections.js';
import { environmentOf, prepareEnvironment, recordEnvironment } from './environments.js';
import type { Demand } from './rules/ledger.js';
import { planTask, type TaskPlan, type TaskStanding } from './task-plan.js';
import { isDue, type RunContext, TaskRuns } from './task-runs.js';

/** What the tasks of one rerun share. */
export interface RerunContext extends RunContext {
  audit: Audit;
  executor: Executor;
  tags: TagBook;
  /** Bounds the tasks whose environments are held at once. */
  taskSlot: LimitFunction;
  prepareSlot: LimitFunction;
  replayAll: boolean;
  preview: boolean;
  cold: boolean;
  removeImages: boolean;
  dryRun: boolean;
}

export interface TaskOutcome extends Pick<TaskStanding, 'corrections' | 'replays' | 'previews'> {
  task: string;
  executed: number;
  cached: number;
  /** Runs that are still called for. */
  remaining: Demand[];
  /** In a dry run: what the remaining runs would need. */
  needs?: { image?: string; folder?: string; present: boolean };
  /** What kept runs from being made. */
  problem?: string;
}

/** Plans a task, prepares its environment if any run needs it, and makes its runs. */
export async function rerunTask(
  context: RerunContext,
  task: string,
  findings: readonly Finding[],
): Promise<TaskOutcome> {
  const { audit, executor, tags, meter, retryErrors } = context;
  let plan: TaskPlan;
  try {
    plan = await planTask(await Bench.open(audit, task, executor), findings, tags, context);
  } catch (error) {
    const corrections = failedCorrections(task, findings, error);
    const problem = corrections.length === 0 ? (error as UserError).message : undefined;
    return { task, corrections, replays: [], previews: [], executed: 0, cached: 0, remaining: [], problem };
  }

  let tried: ReadonlySet<string> = new Set();
  const isLeft = (demand: Demand): boolean => isDue(demand, tried, retryErrors);
  let standing = plan.standing();
  let problem: string | undefined;
  const due = standing.demands.filter(isLeft);
  const sandboxed = needsSandbox(plan.bench, standing, due);
  const work = async (): Promise<void> => {
    let sandbox: Sandbox | undefined;
    if (sandboxed) ({ plan, sandbox } = await prepare(context, plan.bench, findings));
    const runs = new TaskRuns(context, plan, sandbox);
    tried = runs.tried;
    if (!context.cold) await runs.warmUp();
    await runs.runAll();
    if (context.removeImages) await sandbox?.release?.();
  };
  if (!context.dryRun && (sandboxed || due.length > 0)) {
    meter.expect(task, due.length + standing.laterDemands.filter(isLeft).length, archivedSeconds(plan.bench.trials));
    try {
      await context.taskSlot(work);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problem = error.message;
      meter.expect(task, 0);
    }
    standing = plan.standing();
  }

  const { bench } = plan;
  // Scores follow the last rerun, even one that found everything cached.
  if (!context.dryRun && bench.sandboxGrader && bench.environment)
    recordEnvironment(audit, bench.task, bench.sandboxGrader, bench.environment);
  const remaining = [...standing.demands, ...standing.laterDemands].filter(isLeft);
  return {
    task,
    corrections: standing.corrections,
    replays: standing.replays,
    previews: standing.previews,
    executed: tried.size,
    cached: standing.demands.filter((demand) => demand.state !== 'untried' && !isLeft(demand) && !tried.has(demand.id))
      .length,
    remaining,
    needs: context.dryRun ? await needsOf(context, bench, remaining) : undefined,
    problem,
  };
}

/** A step that does not fit a file's hunks may yet fit the whole file, which only the environment has. */
function needsSandbox(
  { sandboxGrader, environment }: Bench,
  { corrections }: TaskStanding,
  due: readonly Demand[],
): boolean {
  if (!sandboxGrader) return false;
  const mayFitWhole = !!sandboxGrader.baseFilesRun && !environment?.baseFiles && corrections.some(({ error }) => error);
  return mayFitWhole || due.some(({ inputs }) => inputs.kind === 'run');
}

async function prepare(
  context: RerunContext,
  { task, sandboxGrader }: Bench,
  findings: readonly Finding[],
): Promise<{ plan: TaskPlan; sandbox: Sandbox }> {
  const { audit, executor, meter, signal } = context;
  const onProgress = (activity: string): void => meter.announce(activity);
  const { sandbox, ...environment } = await context.prepareSlot(() => {
    signal.throwIfAborted();
    return prepareEnvironment(audit, task, sandboxGrader as NonNullable<typeof sandboxGrader>, executor, {
      onProgress,
      signal,
    });
  });
  return {
    sandbox,
    plan: await planTask(new Bench(audit, task, environment), findings, context.tags, context),
  };
}

async function needsOf(
  { audit, executor }: RerunContext,
  bench: Bench,
  remaining: readonly Demand[],
): Promise<TaskOutcome['needs']> {
  if (!bench.sandboxGrader || !remaining.some(({ inputs }) => inputs.kind === 'run')) return undefined;
  const environment = environmentOf(audit, bench.task, bench.sandboxGrader);
  const { image, folder, build } = environment;
  return {
    image: image ?? (build && `(built from ${build})`),
    folder,
    present: (await executor.identify(environment)) !== undefined,
  };
}
