import type { TrialSummary } from '../audit/trial.js';
import type { CorrectionSummary } from '../planning/corrections.js';
import { unique } from '../support/collections.js';
import type { Digest } from '../support/digest.js';
import { type AuditState, cellsWhere, type ScoreState } from './state.js';

/** One metric of one trial that passes only in the hypothetical column. */
export interface HypotheticalPass {
  trial: string;
  task: string;
  system: string;
  metric: string;
  /** Whether it passes a verified rerun that accepts both readings. */
  tested: boolean;
  /** Of that rerun. */
  receipts: Digest[];
  /** Those that its tags name or, failing that, that were tested on it. */
  findings: string[];
  reviewers: string[];
  /** Each reviewer's last. */
  notes: string[];
}

/** The correction, and its runs, by which a trial passes in the tested hypothetical and not in the corrected column. */
export function testBehind<C extends CorrectionSummary>(
  state: AuditState<C>,
  trial: TrialSummary,
  metric: string,
): { correction: C; comparison: C['trials'][number] } | undefined {
  const standing = state.scored(trial).standings[metric];
  if (standing?.testedHypothetical === standing?.corrected) return undefined;
  return (['defects', 'ambiguities'] as const).flatMap((purpose) => {
    const correction = state.correctionsOf(trial.task).find((one) => one.purpose === purpose);
    const comparison = correction?.trials.find((one) => one.trial === trial.id && one.metric === metric);
    return correction?.state === 'verified' && comparison?.state === 'would-change' ? { correction, comparison } : [];
  })[0];
}

export function hypotheticalPasses(state: ScoreState): HypotheticalPass[] {
  return cellsWhere(state, ({ corrected, hypothetical }) => corrected !== hypothetical).map(({ trial, metric }) => {
    const test = testBehind(state, trial, metric);
    const tags = state.tags.counted(trial).filter(({ tag }) => tag === 'ambiguity');
    const named = unique(tags.flatMap((record) => state.tags.findingOf(trial, record) ?? []));
    const noted = new Map(tags.filter(({ note }) => note).map((one) => [`${one.reviewer} ${one.tests}`, one.note]));
    return {
      ...{ trial: trial.id, task: trial.task, system: trial.system, metric, tested: !!test },
      receipts: test?.comparison.receipts?.map(({ id }) => id) ?? [],
      findings: named.length > 0 ? named : (test?.correction.own.map(({ id }) => id) ?? []),
      reviewers: unique(tags.map(({ reviewer }) => reviewer)),
      notes: unique([...noted.values()].flatMap((note) => note ?? [])),
    };
  });
}
