import type { Verdict } from '../audit/trial.js';
import type { Correction } from './corrections.js';
import { type Demand, Ledger } from './rules/ledger.js';
import { failingIn, subjectOf } from './rules/would-change.js';

/** One corrected run of one trial, with no controls, replay or repeats behind it. */
export interface Preview {
  task: string;
  findings: string[];
  trial: string;
  metric: string;
  archived: Verdict;
  result: Verdict | 'error' | 'not-tried';
  failing: string[];
}

const PREVIEW_REPEAT = 0;

/**
 * The suspects of a correction: trials tagged as it is, or else the failures that nobody has called deserved; for a
 * tightening, the passes. A suspect is run only if it was never tried, and that run meets no demand of the rules, so the
 * correction stays unverified and no score changes.
 */
export function previewOf({ task, own, case: theCase }: Correction): { previews: Preview[]; demands: Demand[] } {
  const stage = theCase?.stages.at(-1);
  if (!theCase || !stage) return { previews: [], demands: [] };
  const outcomes = own.map(({ direction }) => (direction === 'tighten' ? 'pass' : 'fail'));
  const candidates = theCase.trials.flatMap((trial) =>
    Object.entries(trial.verdicts).flatMap(([metric, archived]) => {
      const [subject, tag] = [subjectOf(trial), trial.tags[metric]];
      const suspect = subject && trial.outcome !== 'excluded' && outcomes.includes(archived) && tag !== 'none';
      return suspect ? [{ subject, metric, archived, tagged: own.some(({ kind }) => kind === tag) }] : [];
    }),
  );
  const suspects = candidates.some(({ tagged }) => tagged) ? candidates.filter(({ tagged }) => tagged) : candidates;

  const ledger = new Ledger(theCase.setting, theCase.receipts);
  const demands: Demand[] = [];
  const previews = suspects.map(({ subject, metric, archived }): Preview => {
    const { pending, results, receipts } = ledger.observe(stage.evaluator, subject);
    const last = results.at(-1);
    const [first] = ledger.takeDemands() as [Demand];
    const state = last ? 'done' : receipts.length > 0 ? 'errored' : 'untried';
    if (pending || last) demands.push({ ...first, id: `${first.id} preview`, repeat: PREVIEW_REPEAT, state });
    return {
      ...{ task, findings: own.map(({ id }) => id), trial: subject.name, metric, archived },
      result: last?.verdicts[metric] ?? (receipts.length > 0 ? 'error' : 'not-tried'),
      failing: last ? failingIn(last, metric) : [],
    };
  });
  return { previews, demands };
}
