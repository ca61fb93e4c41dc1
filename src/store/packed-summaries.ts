import type { SubmissionRef, TrialSummary } from '../audit/trial.js';
import { compareText } from '../support/text.js';

/** Raise it whenever `PackedSummaries`, or what is kept with it, changes. */
export const PACKING_VERSION = '4';

/** What many trials have in common. */
export type Cohort = Omit<TrialSummary, 'id' | 'task' | 'submission'> & { submissionKind?: SubmissionRef['kind'] };

/** Texts end to end. One long string is read many times quicker than many short ones. */
interface Texts {
  joined: string;
  ends: Uint32Array;
}

/** Every trial's summary, by column. A row is a trial's place in the order of ingest. */
export interface PackedSummaries {
  tasks: string[];
  cohorts: Cohort[];
  ids: Texts;
  taskIndexes: Uint32Array;
  cohortIndexes: Uint32Array;
  /** The rows, in the order of their ids. */
  byId: Uint32Array;
  /** These two stop at the last trial that has a submission. */
  digests: Texts;
  sizes: Float64Array;
}

export function packSummaries(trials: Iterable<TrialSummary>): PackedSummaries {
  const [ids, digests]: [string[], string[]] = [[], []];
  const [taskIndexes, cohortIndexes, sizes]: [number[], number[], number[]] = [[], [], []];
  const [tasks, cohorts] = [new Map<string, number>(), new Map<string, number>()];
  for (const { id, task, submission, part, system, model, source, verdicts, exclusion, beganIn } of trials) {
    const cohort: Cohort = {
      part,
      system,
      model,
      source,
      verdicts,
      exclusion,
      beganIn,
      submissionKind: submission?.kind,
    };
    ids.push(id);
    taskIndexes.push(indexIn(tasks, task));
    cohortIndexes.push(indexIn(cohorts, JSON.stringify(cohort)));
    digests.push(submission?.digest ?? '');
    sizes.push(submission?.bytes ?? 0);
  }
  const submitted = digests.findLastIndex((digest) => digest !== '') + 1;
  return {
    tasks: [...tasks.keys()],
    cohorts: [...cohorts.keys()].map((cohort) => JSON.parse(cohort)),
    ids: textsOf(ids),
    taskIndexes: new Uint32Array(taskIndexes),
    cohortIndexes: new Uint32Array(cohortIndexes),
    byId: new Uint32Array([...ids.keys()].sort((a, b) => compareText(ids[a] as string, ids[b] as string))),
    digests: textsOf(digests.slice(0, submitted)),
    sizes: new Float64Array(sizes.slice(0, submitted)),
  };
}

function indexIn(known: Map<string, number>, value: string): number {
  if (!known.has(value)) known.set(value, known.size);
  return known.get(value) as number;
}

function textsOf(texts: readonly string[]): Texts {
  let end = 0;
  return { joined: texts.join(''), ends: new Uint32Array(texts.map(({ length }) => (end += length))) };
}

function textAt({ joined, ends }: Texts, row: number): string {
  return joined.slice(row === 0 ? 0 : ends[row - 1], ends[row]);
}

export function summaryAt(packed: PackedSummaries, row: number): TrialSummary {
  const cohort = packed.cohorts[packed.cohortIndexes[row] as number] as Cohort;
  const { part, system, model, source, verdicts, exclusion, beganIn, submissionKind: kind } = cohort;
  const submission = kind && { kind, digest: textAt(packed.digests, row), bytes: packed.sizes[row] as number };
  const task = packed.tasks[packed.taskIndexes[row] as number] as string;
  return { id: textAt(packed.ids, row), task, part, system, model, source, verdicts, exclusion, beganIn, submission };
}

export function rowOf({ ids, byId }: PackedSummaries, id: string): number | undefined {
  for (let low = 0, high = byId.length; low < high; ) {
    const middle = (low + high) >>> 1;
    const order = compareText(textAt(ids, byId[middle] as number), id);
    if (order === 0) return byId[middle];
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return undefined;
}
