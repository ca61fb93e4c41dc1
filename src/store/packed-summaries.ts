import type { SubmissionRef, TrialSummary } from '../audit/trial.js';

/** Raise it whenever `PackedSummaries` changes. */
export const PACKING_VERSION = '1';

/** What many trials have in common. */
type Cohort = Omit<TrialSummary, 'id' | 'task' | 'submission'> & { submissionKind?: SubmissionRef['kind'] };

/** Every trial's summary, by column. Parsing this is many times quicker than reading a row for each trial. */
export interface PackedSummaries {
  tasks: string[];
  cohorts: Cohort[];
  ids: string[];
  taskIndexes: number[];
  cohortIndexes: number[];
  /** Only of the trials that have a submission. */
  digests: string[];
  sizes: number[];
}

export function packSummaries(trials: Iterable<TrialSummary>): PackedSummaries {
  const columns: Omit<PackedSummaries, 'tasks' | 'cohorts'> = {
    ids: [],
    taskIndexes: [],
    cohortIndexes: [],
    digests: [],
    sizes: [],
  };
  const [tasks, cohorts] = [new Map<string, number>(), new Map<string, number>()];
  for (const { id, task, submission, ...common } of trials) {
    columns.ids.push(id);
    columns.taskIndexes.push(indexIn(tasks, task));
    columns.cohortIndexes.push(indexIn(cohorts, JSON.stringify({ ...common, submissionKind: submission?.kind })));
    if (!submission) continue;
    columns.digests.push(submission.digest);
    columns.sizes.push(submission.bytes);
  }
  return { ...columns, tasks: [...tasks.keys()], cohorts: [...cohorts.keys()].map((cohort) => JSON.parse(cohort)) };
}

function indexIn(known: Map<string, number>, value: string): number {
  if (!known.has(value)) known.set(value, known.size);
  return known.get(value) as number;
}

/** The trials of a cohort share one object of verdicts, which is frozen for that reason. */
export function unpackSummaries(packed: PackedSummaries): TrialSummary[] {
  const { tasks, cohorts, ids, taskIndexes, cohortIndexes, digests, sizes } = packed;
  for (const { verdicts } of cohorts) Object.freeze(verdicts);
  let submissions = 0;
  return ids.map((id, index) => {
    const cohort = cohorts[cohortIndexes[index] as number] as Cohort;
    const { part, system, model, source, verdicts, exclusion, beganIn, submissionKind: kind } = cohort;
    const submission = kind && { kind, digest: digests[submissions] as string, bytes: sizes[submissions++] as number };
    const task = tasks[taskIndexes[index] as number] as string;
    return { id, task, part, system, model, source, verdicts, exclusion, beganIn, submission };
  });
}
