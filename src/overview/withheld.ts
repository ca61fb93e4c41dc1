import type { TrialSummary } from '../audit/trial.js';
import type { CorrectionSummary } from '../planning/corrections.js';
import { problemsOf } from '../planning/finding-states.js';
import { populationOf } from '../review/queue.js';
import { reasonTexts, type Standing } from '../scoring/outcomes.js';
import { correctionBehind, type ScoreState } from '../scoring/state.js';
import type { Audit } from '../store/audit.js';

/** A change that a tag asks for, and that a rule does not allow. */
export interface WithheldPoint {
  trial: string;
  metric: string;
  column: 'corrected' | 'hypothetical' | 'tested hypothetical';
  /** Ends with the name of the rule. */
  why: string;
}

export function withheldText({ trial, metric, column, why }: WithheldPoint): string {
  return `${trial}${metric === 'pass' ? '' : ` (${metric})`} does not change in the ${column} column: ${why}`;
}

/** It leaves out trials that a correction does not move, and tasks of which nothing has been run. */
export function withheldPoints(audit: Audit, state: ScoreState): WithheldPoint[] {
  return populationOf(audit, state.tagged).flatMap((trial) =>
    Object.entries(state.scored(trial).standings).flatMap(([metric, standing]) => {
      const found = withheld(audit, state, trial, metric, standing);
      return found ? [{ trial: trial.id, metric, ...found }] : [];
    }),
  );
}

function withheld(
  audit: Audit,
  state: ScoreState,
  trial: TrialSummary,
  metric: string,
  standing: Standing,
): Pick<WithheldPoint, 'column' | 'why'> | undefined {
  const { archived, corrected, testedHypothetical, tag, reason } = standing;
  if (trial.exclusion !== undefined) {
    const counted = tag === 'ambiguity' && audit.settings.population.excluded === 'fail';
    return counted
      ? { column: 'hypothetical', why: "an excluded trial is in no column's passes [excluded]" }
      : undefined;
  }
  const whyUnder = (purpose: CorrectionSummary['purpose']): string | undefined =>
    whyNot(
      state.correctionsOf(trial.task).find((one) => one.purpose === purpose),
      trial.id,
      metric,
      tag !== null,
    );
  if (tag === 'ambiguity') {
    const why = testedHypothetical === 'fail' && (whyUnder('ambiguities') ?? whyUnder('defects'));
    return why ? { column: 'tested hypothetical', why } : undefined;
  }
  if ((tag ?? state.tags.judgement(trial)) !== 'defect' || corrected !== archived) return undefined;
  const why =
    reason === 'undone-by-steps'
      ? `${reasonTexts[reason]} [${reason}]`
      : whyNot(correctionBehind(state, trial, standing), trial.id, metric, tag !== null);
  return why ? { column: 'corrected', why } : undefined;
}

function whyNot(
  correction: CorrectionSummary | undefined,
  trial: string,
  metric: string,
  tagged: boolean,
): string | undefined {
  if (!correction?.hasReceipts) return undefined;
  const comparison = correction.trials.find((one) => one.trial === trial && one.metric === metric);
  if (comparison?.state === 'same-outcome' || (!tagged && comparison?.state !== 'would-change')) return undefined;
  if (correction.state !== 'verified' || !comparison) {
    const problems = problemsOf(correction).slice(0, 2);
    return `its correction is ${correction.state}: ${problems.join(' ')}`;
  }
  const reason = comparison.state === 'would-change' ? 'awaiting-review' : comparison.state;
  return `${reasonTexts[reason]}${comparison.detail ? `: ${comparison.detail}` : ''} [${reason}]`;
}
