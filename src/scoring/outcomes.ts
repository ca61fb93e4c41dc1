import type { CorrectionState } from '../assessment/assess.js';
import type { Stage } from '../assessment/inputs.js';
import type { TrialComparison } from '../assessment/trials.js';
import type { ComparisonState } from '../assessment/would-change.js';
import type { TrialSummary, Verdict } from '../audit/trial.js';
import type { Cause } from '../corrections/finding.js';
import type { Judgement } from '../review/judgement.js';

export type Reason =
  | Exclude<ComparisonState, 'would-change'>
  | 'changed'
  | 'awaiting-review'
  | 'tagged-ambiguity'
  | 'no-correction'
  | 'correction-rejected'
  | 'correction-unverified'
  | 'undone-by-steps';

/** What a correction made of one metric of one trial. */
export interface Tried extends Pick<Standing, 'cause' | 'finding'> {
  correction: CorrectionState;
  comparison?: Pick<TrialComparison, 'state' | 'otherTestsTagged' | 'underSteps'>;
  /** Of its steps. */
  directions?: readonly Stage['direction'][];
}

/** One metric of one trial, in every column. */
export interface Standing {
  archived: Verdict;
  corrected: Verdict;
  hypothetical: Verdict;
  testedHypothetical: Verdict;
  tag: Judgement;
  /** Why the corrected outcome is, or is not, the archived one. */
  reason: Reason;
  /** These two are set where that reason is about a finding with a cause, and not about steps. */
  cause?: Cause;
  finding?: string;
}

/** An outcome changes when the correction is verified, the trial would change, and it is tagged `defect`. */
function reasonOf(tag: Judgement, defects: Tried | undefined): Reason {
  if (!defects) return 'no-correction';
  if (defects.correction !== 'verified') return `correction-${defects.correction}`;
  if (!defects.comparison) return 'not-tried';
  const { state, otherTestsTagged } = defects.comparison;
  if (state !== 'would-change') return state;
  if (otherTestsTagged) return 'awaiting-review';
  return tag === 'defect' ? 'changed' : tag === 'ambiguity' ? 'tagged-ambiguity' : 'awaiting-review';
}

/**
 * A change by a cause is made under the original evaluator, so it must also meet steps that go the other way. Unverified
 * ones hold it too, or losing their evidence would bring the change about.
 */
function isUndone(archived: Verdict, defects: Tried | undefined): boolean {
  const [against, outcome] = archived === 'pass' ? (['loosen', 'fail'] as const) : (['tighten', 'pass'] as const);
  if (!defects?.directions?.includes(against) || defects.correction === 'rejected') return false;
  return defects.comparison?.underSteps !== outcome;
}

type Why = Pick<Standing, 'reason' | 'cause' | 'finding'>;

/** From the most telling down. Any other reason comes before the last two. */
const FIRST_REASONS: readonly Reason[] = ['changed', 'awaiting-review', 'tagged-ambiguity', 'undone-by-steps'];
const LAST_REASONS: readonly Reason[] = ['no-signature', 'no-correction'];

function rankOf({ reason }: Pick<Standing, 'reason'>): number {
  if (FIRST_REASONS.includes(reason)) return FIRST_REASONS.indexOf(reason);
  return FIRST_REASONS.length + 1 + LAST_REASONS.indexOf(reason);
}

/** `defects` and `ambiguities` are the task's two accepted corrections, and `causes` its accepted findings with a cause. */
export function standingOf(
  archived: Verdict,
  tag: Judgement,
  defects?: Tried,
  ambiguities?: Tried,
  causes: readonly Tried[] = [],
): Standing {
  const ofCauses = causes.map((tried): Why => {
    const own = tried.comparison?.state === 'no-signature' ? 'no-signature' : reasonOf(tag, tried);
    const undone = FIRST_REASONS.includes(own) && isUndone(archived, defects);
    return { reason: undone ? 'undone-by-steps' : own, cause: tried.cause, finding: tried.finding };
  });
  const reasons = [{ reason: reasonOf(tag, defects) }, ...ofCauses].sort((a, b) => rankOf(a) - rankOf(b));
  const [why] = reasons as [Why];
  const { reason } = why;
  const corrected = reason !== 'changed' ? archived : archived === 'pass' ? 'fail' : 'pass';
  const excused = tag === 'ambiguity';
  const tested = excused && [defects, ambiguities].some((tried) => reasonOf(tag, tried) === 'tagged-ambiguity');
  return {
    archived,
    corrected,
    hypothetical: excused ? 'pass' : corrected,
    testedHypothetical: tested ? 'pass' : corrected,
    tag,
    ...why,
  };
}

/** An excluded trial is in no column's passes, whatever its tag. */
export function excludedStanding(standing: Standing): Standing {
  return { ...standing, hypothetical: standing.archived };
}

/** A trial with its standing on each of its metrics. */
export interface ScoredTrial {
  trial: TrialSummary;
  standings: Record<string, Standing>;
}

/** One that stands for `count` like trials, itself among them. */
export interface CountedTrial extends ScoredTrial {
  count: number;
}

export const reasonTexts: Record<Reason, string> = {
  changed: 'the correction is verified, the trial changes under it, and it is tagged defect',
  'awaiting-review':
    'it would change, and awaits review: it counts once it is tagged defect, for this metric and all of these tests',
  'tagged-ambiguity': 'it would change, but is tagged ambiguity, so it counts only as hypothetical',
  'no-correction': 'its task has no accepted defect finding with steps or a cause',
  'correction-rejected': "its task's correction is rejected",
  'correction-unverified': "its task's correction is unverified",
  'same-outcome': 'the corrected evaluator gives the archived outcome',
  'not-tried': 'not tried yet',
  'no-submission': 'no submission was archived',
  'altered-submission':
    'the stored submission no longer has the digest recorded at ingest; "rescore ingest" restores it',
  excluded: 'the archive excludes it, and a rerun does not change the population',
  error: 'error in a rerun, which is never a fail and is tried again next time',
  'not-reproduced': 'not reproduced under the original evaluator',
  flaky: 'flaky',
  'other-direction': "it would move against its correction's direction",
  'no-signature': "it is not a failure whose archived log holds the signature of its task's finding",
  'undone-by-steps': "it would change, but is not shown to keep that outcome under its task's accepted steps",
  'missing-results': 'its tests under the correction do not show the other outcome',
};
