import { type Finding, meetsTheGate } from '../corrections/finding.js';
import type { TagBook } from '../review/tag-book.js';
import type { Audit } from '../store/audit.js';
import { groupBy } from '../support/collections.js';
import { type Combination, combinationsOf } from './combinations.js';
import type { Correction, CorrectionSummary } from './corrections.js';
import { KeptByTask } from './kept-by-task.js';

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

/** From the files alone. */
export const assessCorrections: Assessor<Correction> = async (audit, findings, tags) => {
  const { default: pLimit } = await import('p-limit');
  const assessed = await pLimit(TASKS_AT_ONCE).map(gatedByTask(findings), async ([task, own]) =>
    (await assessor()).assessTask(audit, task, own, tags),
  );
  return assessed.flat();
};

type KeptCorrection = Omit<CorrectionSummary, keyof Combination>;

/** The same answer in brief. A task is assessed again only when something that its assessment read has changed. */
export const summariseCorrections: Assessor<CorrectionSummary> = async (audit, findings, tags) => {
  const kept = new KeptByTask(audit, tags);
  const summaries = [...gatedByTask(findings)].map(async ([task, own]) => {
    const make = async () => {
      const corrections = await (await assessor()).assessTask(audit, task, own, tags);
      return { result: corrections.map(inBrief), corrections };
    };
    const brief = await kept.obtain({ key: `assessment ${task}`, tasks: [task], inputs: own, make });
    return combinationsOf(task, own).map((one, index) => ({ ...one, ...(brief[index] as KeptCorrection) }));
  });
  return (await Promise.all(summaries)).flat();
};

function inBrief(correction: Correction): KeptCorrection {
  const { state, faults, notes, ineffective, flaky, error, environment, regraded, hasReceipts, warning } = correction;
  const trials = correction.trials.map(({ trial, metric, state, detail, otherTestsTagged, underSteps, ...rest }) => ({
    ...{ trial, metric, state, detail, otherTestsTagged, underSteps },
    receipts: rest.tag === 'ambiguity' ? rest.receipts.map(({ id }) => ({ id })) : undefined,
  }));
  return { state, faults, notes, ineffective, flaky, error, environment, regraded, hasReceipts, warning, trials };
}
