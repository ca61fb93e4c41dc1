import type { Receipt, RunSpec } from '../audit/run.js';
import type { Sandbox, Turn } from '../executors/executor.js';
import { archivedSeconds, claimOf } from './claims.js';
import { execute } from './execute.js';
import type { ProgressMeter } from './progress.js';
import type { Demand } from './rules/ledger.js';
import type { Job, Scheduler } from './scheduler.js';
import type { TaskPlan, TaskStanding } from './task-plan.js';
import { warmed } from './warm-cache.js';

export interface RunContext {
  scheduler: Scheduler;
  meter: ProgressMeter;
  /** The most runs of one task that may wait or run at once. */
  width: number;
  retryErrors: boolean;
  signal: AbortSignal;
}

/** Endings that other runs on the machine can cause. */
const UNDER_CONTENTION: readonly Receipt['ending'][] = ['timed-out', 'killed', 'out-of-memory'];

/** Assessing takes at most one part in this many of the time, however many trials a task has. */
const ASSESSING_SHARE = 10;

export function isDue({ id, state }: Demand, tried: ReadonlySet<string>, retryErrors: boolean): boolean {
  return !tried.has(id) && (state === 'untried' || (state === 'errored' && retryErrors));
}

/** Makes the runs that the rules call for, and asks again as results come, until they call for no more. */
export class TaskRuns {
  /** The demands that were executed. */
  readonly tried = new Set<string>();
  readonly #context: RunContext;
  readonly #plan: TaskPlan;
  readonly #unpatched: RunSpec | undefined;
  readonly #seconds: number | undefined;
  readonly #underWay = new Map<string, Promise<void>>();
  readonly #failures: unknown[] = [];
  #sandbox: Sandbox | undefined;
  /** In the order of running, each with whether it is a control. */
  #wanted = new Map<string, { demand: Demand; control: boolean }>();

  constructor(context: RunContext, plan: TaskPlan, sandbox: Sandbox | undefined) {
    this.#context = context;
    this.#plan = plan;
    this.#sandbox = sandbox;
    this.#unpatched = sandbox && plan.bench.unpatchedRun();
    this.#seconds = archivedSeconds(plan.bench.trials);
  }

  async warmUp(): Promise<void> {
    const sandbox = this.#sandbox;
    this.#assess();
    if (!sandbox?.keeping || this.#wanted.size === 0) return;
    const { scheduler, meter, signal } = this.#context;
    const onStart = (): void => meter.announce(`warming the compile cache of ${this.#plan.bench.task.id}`);
    const warm = (): Promise<Sandbox> => warmed(sandbox, this.#unpatched, { signal, onStart });
    this.#sandbox = (await scheduler.run(this.#job(true), warm)).result;
  }

  /** After one run's executor fails, those not yet started are dropped, and those under way are kept. */
  async runAll(): Promise<void> {
    let assessAfter = 0;
    while (this.#failures.length === 0) {
      const start = performance.now();
      if (start >= assessAfter || this.#wanted.size === 0) {
        this.#assess();
        assessAfter = start + (performance.now() - start) * ASSESSING_SHARE;
      }
      for (const [id, { demand, control }] of this.#wanted) {
        if (this.#underWay.size >= this.#context.width) break;
        if (!this.#underWay.has(id)) this.#underWay.set(id, this.#meet(demand, control));
      }
      if (this.#underWay.size === 0) return;
      await Promise.race(this.#underWay.values());
    }
    await Promise.all(this.#underWay.values());
    throw this.#failures[0];
  }

  #assess(): void {
    const standing = this.#plan.standing();
    const due = (demand: Demand): boolean => isDue(demand, this.tried, this.#context.retryErrors);
    const rank = ranking(standing);
    const demands = standing.demands.filter(due).sort((a, b) => rank(a) - rank(b));
    this.#wanted = new Map(demands.map((demand) => [demand.id, { demand, control: rank(demand) === 0 }]));
    const left = demands.length + standing.laterDemands.filter(due).length;
    this.#context.meter.expect(this.#plan.bench.task.id, left, this.#seconds);
  }

  #job(control: boolean): Job {
    const { receipts } = this.#plan;
    const claim = (): ReturnType<Job['claim']> => claimOf(this.#sandbox?.capacity, this.#unpatched, receipts);
    return { claim, control, seconds: this.#seconds ?? receipts.at(-1)?.seconds ?? 0 };
  }

  async #meet(demand: Demand, control: boolean): Promise<void> {
    const { scheduler } = this.#context;
    try {
      const job = this.#job(control);
      const awaitsTurn = this.#sandbox?.awaitsTurn && demand.inputs.kind !== 'regrade';
      const first = await scheduler.run({ ...job, awaitsTurn }, (turn) => this.#runIfWanted(demand, turn));
      const crowded = first.hadCompany && UNDER_CONTENTION.includes(first.result?.ending);
      if (crowded) await scheduler.run({ ...job, alone: true }, () => this.#run(demand));
    } catch (error) {
      this.#failures.push(error);
    } finally {
      this.#underWay.delete(demand.id);
    }
  }

  /** A run that was set up ahead of its turn may be wanted no longer when that comes. */
  async #runIfWanted(demand: Demand, turn: Turn): Promise<Receipt | undefined> {
    const isWanted = (): boolean => this.#wanted.has(demand.id) && this.#failures.length === 0;
    let withdrawn = false;
    const begin = async (): Promise<void> => {
      await turn.begin();
      withdrawn = !isWanted();
      if (withdrawn) throw new Error('The run was withdrawn.');
    };
    try {
      return isWanted() ? await this.#run(demand, { ...turn, begin }) : undefined;
    } catch (error) {
      if (withdrawn) return undefined;
      throw error;
    }
  }

  async #run(demand: Demand, turn?: Turn): Promise<Receipt | undefined> {
    if (this.#failures.length > 0) return undefined;
    const { signal, meter } = this.#context;
    signal.throwIfAborted();
    const receipt = await execute(this.#plan.bench, this.#sandbox, demand, signal, turn);
    this.tried.add(demand.id);
    this.#wanted.delete(demand.id);
    this.#plan.receipts.push(receipt);
    meter.finish(demand.subject.name, receipt);
    return receipt;
  }
}

/** Controls, then failures tagged none, which may reject the correction, then the other tagged trials, then the rest. */
function ranking({ corrections }: TaskStanding): (demand: Demand) => number {
  const ranks = new Map<string, number>();
  for (const { controls, trials } of corrections) {
    for (const { trial, tag } of trials) if (tag) ranks.set(trial, tag === 'none' ? 1 : 2);
    for (const { control } of controls) ranks.set(control.name, 0);
  }
  return ({ subject }) => ranks.get(subject.name) ?? 3;
}
