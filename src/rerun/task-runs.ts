import type { NeededRun } from '../running/lookup.js';
import { likelyReplays } from './likely-replays.js';
import type { TaskPlan, TaskStanding } from './task-plan.js';

export interface LoopOptions {
  /** The most runs of one task that may wait or run at once. */
  width: number;
  /** Start every run without a warm compile cache. */
  cold: boolean;
  isDue(needed: NeededRun): boolean;
}

/** Assessing takes at most one part in this many of the time, however many trials a task has. */
const ASSESSING_SHARE = 10;

/**
 * Makes the runs that the rules call for, and asks again as results come, until they call for no more.
 * After one run's executor fails, those not yet started are dropped, and those under way are kept.
 */
export async function makeNeededRuns(plan: TaskPlan, { width, cold, isDue }: LoopOptions): Promise<void> {
  const { runner } = plan;
  const underWay = new Map<string, Promise<void>>();
  const failures: unknown[] = [];
  /** In the order of running. */
  let wanted = new Map<string, { needed: NeededRun; control: boolean }>();
  let likely: NeededRun[] = [];

  const assess = (): void => {
    const standing = plan.standing();
    const rank = ranking(standing);
    const due = standing.neededRuns.filter(isDue).sort((a, b) => rank(a) - rank(b));
    wanted = new Map(due.map((needed) => [needed.id, { needed, control: rank(needed) === 0 }]));
    likely = standing.corrections.flatMap((correction) => likelyReplays(correction, wanted));
    runner.expect(due.length + standing.laterRuns.filter(isDue).length);
  };
  const make = async (needed: NeededRun, control: boolean, spare = false): Promise<void> => {
    try {
      const isWanted = (): boolean => (spare || wanted.has(needed.id)) && failures.length === 0;
      if (await runner.make(needed, { control, isWanted })) wanted.delete(needed.id);
    } catch (error) {
      failures.push(error);
    } finally {
      underWay.delete(needed.id);
    }
  };

  assess();
  if (!cold && wanted.size > 0) await runner.warmUp();
  let assessAfter = 0;
  while (failures.length === 0) {
    const start = performance.now();
    if (start >= assessAfter || wanted.size === 0) {
      // Processor time, since one stall of a busy machine would put off the next assessment for many runs.
      const before = process.cpuUsage();
      assess();
      const { user, system } = process.cpuUsage(before);
      assessAfter = start + ((user + system) / 1000) * ASSESSING_SHARE;
    }
    for (const [id, { needed, control }] of wanted) {
      if (underWay.size >= width) break;
      if (!underWay.has(id)) underWay.set(id, make(needed, control));
    }
    if (underWay.size === 0) return;
    for (const replay of likely) {
      if (underWay.size >= width || !runner.hasPlaceToSpare()) break;
      if (!underWay.has(replay.id) && isDue(replay)) underWay.set(replay.id, make(replay, false, true));
    }
    await Promise.race(underWay.values());
  }
  await Promise.all(underWay.values());
  throw failures[0];
}

/** Controls, then failures tagged none, which may reject the correction, then the other tagged trials, then the rest. */
function ranking({ corrections }: TaskStanding): (needed: NeededRun) => number {
  const ranks = new Map<string, number>();
  for (const { controls, trials } of corrections) {
    for (const { trial, tag } of trials) if (tag) ranks.set(trial, tag === 'none' ? 1 : 2);
    for (const { control } of controls) ranks.set(control.name, 0);
  }
  return ({ subject }) => ranks.get(subject.name) ?? 3;
}
