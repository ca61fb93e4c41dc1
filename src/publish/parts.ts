import { assessCorrections } from '../planning/assessments.js';
import { KeptByTask } from '../planning/kept-by-task.js';
import { type AuditState, type ScoreState, stateOf } from '../scoring/state.js';
import type { Audit } from '../store/audit.js';
import { groupBy, unique } from '../support/collections.js';

/** What is published of some tasks, and follows from them alone. */
export interface PartMaker<Part> {
  name: string;
  /** Those that have a part, besides the tasks with findings. */
  tasks?: readonly string[];
  /** All that `make` depends on, apart from the audit. */
  inputsOf(tasks: readonly string[]): unknown;
  make(state: AuditState, tasks: readonly string[]): Promise<Part>;
  holds?(kept: Part): boolean;
}

/** The whole state of some tasks, with their receipts. */
export async function stateOfTasks(
  audit: Audit,
  { tags, findings: all }: ScoreState,
  tasks: readonly string[],
): Promise<AuditState> {
  const findings = all.filter(({ task }) => tasks.includes(task));
  return stateOf(audit, { tags, findings, corrections: await assessCorrections(audit, findings, tags) }, tasks);
}

/** Makes again only the parts of which something has changed. The tasks of findings for many tasks share one part. */
export function partsOf<Part>(audit: Audit, state: ScoreState, maker: PartMaker<Part>): Promise<Part[]> {
  const kept = new KeptByTask(audit, state.tags);
  const findingsOf = groupBy(state.findings, ({ task }) => task);
  const isShared = (task: string): boolean => !!findingsOf.get(task)?.some(({ tasks }) => tasks);
  const groups = groupBy(unique([...findingsOf.keys(), ...(maker.tasks ?? [])]), (task) =>
    isShared(task) ? 'shared' : `of ${task}`,
  );
  const parts = [...groups].map(([name, tasks]) =>
    kept.obtain({
      key: `${maker.name} ${name}`,
      tasks,
      inputs: [tasks.map((task) => findingsOf.get(task)), maker.inputsOf(tasks)],
      holds: maker.holds,
      async make() {
        const own = await stateOfTasks(audit, state, tasks);
        return { result: await maker.make(own, tasks), corrections: own.corrections };
      },
    }),
  );
  return Promise.all(parts);
}

/** Things about findings, from all the parts, in the order of the findings. */
export function inOrderOfFindings<T extends { task: string; id: string }>(
  { findings }: ScoreState,
  items: readonly T[],
): T[] {
  const byName = groupBy(items, ({ task, id }) => JSON.stringify([task, id]));
  return findings.flatMap(({ task, id }) => byName.get(JSON.stringify([task, id])) ?? []);
}
