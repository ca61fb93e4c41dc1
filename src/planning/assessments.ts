import { type Finding, meetsTheGate } from '../corrections/finding.js';
import { isBuiltIn } from '../formats/built-in.js';
import type { TagBook } from '../review/tag-book.js';
import type { Audit } from '../store/audit.js';
import { KeptResults } from '../store/kept-results.js';
import { groupBy, unique } from '../support/collections.js';
import { type Digest, digestOf } from '../support/digest.js';
import { noteRead } from '../support/reads.js';
import { type Identified, identify } from '../tasks/identify.js';
import type { AssessedTask } from './assess-task.js';
import { type Combination, combinationsOf } from './combinations.js';
import type { Correction, CorrectionSummary } from './corrections.js';

/** Gives the corrections of some findings, in the order of their tasks. */
export type Assessor<C extends CorrectionSummary> = (
  audit: Audit,
  findings: readonly Finding[],
  tags: TagBook,
) => Promise<C[]>;

/** Enough to hide the wait for an engine, and few enough that formats still have each task's files at hand. */
const TASKS_AT_ONCE = 8;

// Loaded only when needed, since it brings in every format.
const assessor = () => import('./assess-task.js');

const gatedByTask = (findings: readonly Finding[]) => groupBy(findings.filter(meetsTheGate), ({ task }) => task);

/** From the files alone. Whatever is published or verified comes from here. */
export const assessCorrections: Assessor<Correction> = async (audit, findings, tags) => {
  const { default: pLimit } = await import('p-limit');
  const assessed = await pLimit(TASKS_AT_ONCE).map(gatedByTask(findings), async ([task, own]) =>
    (await assessor()).assessTask(audit, task, own, tags),
  );
  return assessed.flatMap(({ corrections }) => corrections);
};

type KeptCorrection = Omit<CorrectionSummary, keyof Combination>;

/** What the index keeps of a task, with the two inputs that are no files of the task's own. */
interface KeptAssessment {
  corrections: KeptCorrection[];
  /** The trials whose tags bear on it, and the digest of those tags. */
  trials: string[];
  tags: Digest;
  identified?: Identified;
}

/** The same answer in brief. A task is assessed again only when something that its assessment read has changed. */
export const summariseCorrections: Assessor<CorrectionSummary> = async (audit, findings, tags) => {
  const results = new KeptResults(audit);
  const summaries = [...gatedByTask(findings)].map(async ([task, own]) => {
    const digestOfTags = (trials: readonly string[]): Digest => digestOf(tags.textOn(task, trials));
    const { corrections } = await results.obtain<KeptAssessment>(
      `assessment ${task}`,
      own,
      async () => keptOf(await (await assessor()).assessTask(audit, task, own, tags), digestOfTags),
      async ({ trials, tags: digest, identified }) =>
        digest === digestOfTags(trials) && (!identified || identified.present === (await identify(audit, identified))),
    );
    return combinationsOf(task, own).map((one, index) => ({ ...one, ...(corrections[index] as KeptCorrection) }));
  });
  return (await Promise.all(summaries)).flat();
};

function keptOf(
  { corrections, receipts, loaded }: AssessedTask,
  digestOfTags: (trials: readonly string[]) => Digest,
): { value: KeptAssessment; keep: boolean } {
  const present = loaded?.trials ?? [];
  const trials = unique([...present.map(({ id }) => id), ...receipts.flatMap(({ subject }) => subject?.name ?? [])]);
  // Some formats read a part of one large file.
  if (loaded) noteRead(loaded.task.path);
  const value = { corrections: corrections.map(inBrief), trials, tags: digestOfTags(trials) };
  return {
    value: { ...value, identified: loaded?.environment?.identified },
    // A plug-in's format may read anything.
    keep: !!loaded && [loaded.task, ...present].every(({ format }) => isBuiltIn(format)),
  };
}

function inBrief(correction: Correction): KeptCorrection {
  const { state, faults, notes, ineffective, error, environment, regraded, hasReceipts, warning } = correction;
  const trials = correction.trials.map(({ trial, metric, state, detail, otherTestsTagged, underSteps, ...rest }) => ({
    ...{ trial, metric, state, detail, otherTestsTagged, underSteps },
    receipts: rest.tag === 'ambiguity' ? rest.receipts.map(({ id }) => ({ id })) : undefined,
  }));
  return { state, faults, notes, ineffective, error, environment, regraded, hasReceipts, warning, trials };
}
