import { type Assessment, assess, refused } from '../assessment/assess.js';
import type { GateInputs } from '../assessment/inputs.js';
import type { TrialComparison } from '../assessment/trials.js';
import type { Receipt, ResolvedEnvironment } from '../audit/run.js';
import type { Finding } from '../corrections/finding.js';
import type { Digest } from '../support/digest.js';
import { UserError } from '../support/errors.js';
import type { LoadedTask } from '../tasks/loaded-task.js';
import { type Combination, combinationsOf } from './combinations.js';
import type { PlannedCorrection } from './plan.js';

export interface ComparisonSummary
  extends Pick<TrialComparison, 'trial' | 'metric' | 'state' | 'detail' | 'otherTestsTagged' | 'underSteps'> {
  /** Needed only where the trial is tagged `ambiguity`. */
  receipts?: Pick<Receipt, 'id'>[];
}

/** All that scores need of a correction. */
export interface CorrectionSummary
  extends Combination,
    Pick<Assessment, 'state' | 'faults' | 'notes' | 'ineffective' | 'flaky'> {
  trials: ComparisonSummary[];
  /** Why the findings could not be applied. */
  error?: string;
  /** As its receipts give it. Absent where nothing is executed, or nothing has been yet. */
  environment?: ResolvedEnvironment;
  regraded?: boolean;
  /** Whether its task has any. */
  hasReceipts?: boolean;
  /** About its task. */
  warning?: string;
}

/** A combination of findings, and what today's receipts and tags make of it. */
export interface Correction extends Omit<CorrectionSummary, 'trials'>, Assessment {
  /** Absent where the findings could not be applied. */
  gate?: GateInputs;
  /** What the rules asked of the task's files, which a bundle records in their place. */
  asked?: {
    touched: [test: string, findings: string[]][];
    sources: [test: string, evaluator: Digest, source: Digest][];
  };
  /** Its task as it was read, which holds the gate's evaluators and controls. Absent for a bundle's. */
  loaded?: LoadedTask;
}

export function assessPlanned(planned: PlannedCorrection): Correction {
  if (!('gate' in planned))
    return { ...planned, ...refused({ rule: 'steps-fit', rejects: false, message: planned.error, findings: [] }, []) };
  const { gate } = planned;
  const touched = new Map<string, string[]>();
  const sources = new Map<string, [string, Digest, Digest]>();
  const assessment = assess({
    ...gate,
    touching: (test) => touched.set(test, gate.touching(test)).get(test) ?? [],
    sourceOf(test, evaluator) {
      const source = gate.sourceOf(test, evaluator);
      if (source) sources.set(`${evaluator} ${test}`, [test, evaluator, source]);
      return source;
    },
  });
  const used = [...assessment.controls, ...assessment.trials].flatMap(({ receipts }) =>
    receipts.flatMap(({ environment }) => environment ?? []),
  );
  return {
    ...planned,
    ...assessment,
    asked: { touched: [...touched], sources: [...sources.values()] },
    environment: used.find(({ published }) => !published) ?? used[0],
    regraded: gate.setting.kind === 'regrade',
    hasReceipts: gate.receipts.length > 0,
  };
}

/** For a task that cannot be read: none of its corrections can be verified. */
export function failedCorrections(task: string, findings: readonly Finding[], error: unknown): Correction[] {
  if (!(error instanceof UserError)) throw error;
  return combinationsOf(task, findings).map((combination) =>
    assessPlanned({ ...combination, error: `${combination.own[0]?.file}: ${error.message}` }),
  );
}
