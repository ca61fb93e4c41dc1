import type { LimitFunction } from 'p-limit';
import type { Finding } from '../corrections/finding.js';
import type { Executor, Sandbox } from '../executors/executor.js';
import type { TagBook } from '../review/tag-book.js';
import type { Audit } from '../store/audit.js';
import { UserError } from '../support/errors.js';
import { Bench } from './bench.js';
import { failedCorrections } from './corrections.js';
import { environmentOf, prepareEnvironment, recordEnvironment } from './environments.js';
import { execute } from './execute.js';
import type { ProgressMeter } from './progress.js';
import type { Demand } from './rules/ledger.js';
import { planTask, type TaskPlan, type TaskStanding } from './task-plan.js';

/** What the tasks of one rerun share. */
export interface RerunContext {
  audit: Audit;
  executor: Executor;
  tags: TagBook;
  meter: ProgressMeter;
  runSlot: LimitFunction;
  prepareSlot: LimitFunction;
  replayAll: boolean;
  retryErrors: boolean;
  dryRun: boolean;
  signal: AbortSignal;
}

export interface TaskOutcome extends Pick<TaskStanding, 'corrections' | 'replays'> {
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

/** Makes the runs that the rules call for, and asks again, until they call for none that was not tried. */
export async function rerunTask(
  context: RerunContext,
  task: string,
  findings: readonly Finding[],
): Promise<TaskOutcome> {
  const { audit, executor, tags, meter, replayAll } = context;
  let plan: TaskPlan;
  try {
    plan = await planTask(await Bench.open(audit, task, executor), findings, tags, replayAll);
  } catch (error) {
    const corrections = failedCorrections(task, findings, error);
    const problem = corrections.length === 0 ? (error as UserError).message : undefined;
    return { task, corrections, replays: [], executed: 0, cached: 0, remaining: [], problem };
  }

  const tried = new Set<string>();
  const isDue = ({ id, state }: Demand): boolean =>
    state === 'untried' || (state === 'errored' && context.retryErrors && !tried.has(id));
  let standing = plan.standing();
  let problem: string | undefined;
  try {
    let sandbox: Sandbox | undefined;
    while (!context.dryRun) {
      const due = standing.demands.filter(isDue);
      meter.expect(task, due.length + standing.laterDemands.filter(isDue).length, archivedSeconds(plan.bench));
      if (!sandbox && needsSandbox(plan.bench, standing, due)) {
        ({ plan, sandbox } = await prepare(context, plan.bench, findings));
      } else if (due.length > 0) {
        await runAll(context, plan, sandbox, due, tried);
      } else break;
      standing = plan.standing();
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    problem = error.message;
    standing = plan.standing();
    meter.expect(task, 0);
  }

  const { bench } = plan;
  // Scores follow the last rerun, even one that found everything cached.
  if (!context.dryRun && bench.sandboxGrader && bench.environment)
    recordEnvironment(audit, bench.task, bench.sandboxGrader, bench.environment);
  const remaining = [...standing.demands, ...standing.laterDemands].filter(isDue);
  return {
    task,
    corrections: standing.corrections,
    replays: standing.replays,
    executed: tried.size,
    cached: standing.demands.filter((demand) => demand.state !== 'untried' && !isDue(demand) && !tried.has(demand.id))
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
    plan: await planTask(new Bench(audit, task, environment), findings, context.tags, context.replayAll),
  };
}

/** After one run's executor fails, those not yet started are dropped, and those under way are kept. */
async function runAll(
  context: RerunContext,
  plan: TaskPlan,
  sandbox: Sandbox | undefined,
  due: readonly Demand[],
  tried: Set<string>,
): Promise<void> {
  const failures: unknown[] = [];
  await context.runSlot.map(due, async (demand) => {
    try {
      if (failures.length > 0) return;
      context.signal.throwIfAborted();
      const receipt = await execute(plan.bench, sandbox, demand, context.signal);
      tried.add(demand.id);
      plan.receipts.push(receipt);
      context.meter.finish(demand.subject.name, receipt);
    } catch (error) {
      failures.push(error);
    }
  });
  if (failures.length > 0) throw failures[0];
}

function archivedSeconds({ trials }: Bench): number | undefined {
  const times = trials.map(({ facts }) => facts.verifierSeconds).filter((seconds) => typeof seconds === 'number');
  return times.sort((a, b) => a - b)[Math.floor(times.length / 2)];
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
