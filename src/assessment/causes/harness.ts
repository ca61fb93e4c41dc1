import type { GradedResult } from '../../audit/run.js';
import { unique } from '../../support/collections.js';
import { sample } from '../../support/text.js';
import { failingIn, type GateContext, passesAny, ranAndFailed, runsOf, type TrialRuns } from '../context.js';
import { mayShowTests, standsFor } from '../controls.js';
import type { Fault } from '../faults.js';
import { type GateTrial, subjectOf } from '../inputs.js';
import { passedIn } from '../required.js';
import type { RuleSet, TrialChecks } from '../rule-set.js';
import { type Examined, unfinished, ungraded, withReceipts } from '../would-change.js';
import { checkUncorrected, uncorrectedFaults } from './controls.js';

export const OTHER_TESTS: Examined = {
  state: 'not-reproduced',
  detail: 'the archive required other tests of it than the task does now',
};

/** For archived verdicts that do not follow from the trials' own logs or answers, which are graded again. */
export const harnessRules: RuleSet = {
  checkControls(context) {
    const { setting, controls, trials, formerTrials } = context.gate;
    if (setting.kind === 'run') return controls.map((control) => checkUncorrected(context, control, 1));
    // Logs are graded with no environment, so only archived runs of the controls can be.
    return controls
      .flatMap((control) =>
        [...trials, ...formerTrials]
          .filter((trial) => trial.rawResults && standsFor(trial, control))
          .map((trial) => checkUncorrected(context, { ...control, ...subjectOf(trial) }, 1)),
      )
      .filter(mayShowTests);
  },

  controlFaults: (context, controls) =>
    uncorrectedFaults(context, controls, "The benchmark's own rule is at fault too: correct it with steps."),

  compare(context, trial, metric) {
    if (trial.outcome === 'excluded') return { state: 'excluded', tests: [], receipts: [] };
    if (!hasRecord(context, trial))
      return {
        state: 'missing-results',
        detail: 'the archive has no log of it to grade again',
        tests: [],
        receipts: [],
      };
    return withReceipts(context, trial, (runs) => examine(context, trial, metric, runs));
  },

  checkTrials(context) {
    const evidence: TrialChecks = { faults: [], waiting: [], notes: [] };
    for (const trial of [...context.gate.trials, ...context.gate.formerTrials]) {
      const found = keepsDeservedOutcomes(context, trial);
      if (found === 'not-tried') evidence.waiting.push(trial.id);
      else if (found) evidence.faults.push(found);
    }
    return evidence;
  },
};

function hasRecord({ gate }: GateContext, trial: GateTrial): boolean {
  return gate.setting.kind === 'run' || !!trial.rawResults;
}

/** An outcome that a reviewer has called deserved must follow from the rule too. */
function keepsDeservedOutcomes(context: GateContext, trial: GateTrial): Fault | 'not-tried' | undefined {
  const { id, verdicts: archived, tags } = trial;
  const deserved = Object.keys(archived).filter((metric) => tags[metric] === 'none');
  const runsUnder = runsOf(context, trial);
  if (deserved.length === 0 || trial.outcome === 'excluded' || !runsUnder) return undefined;
  const fault = { rule: 'respects-none', findings: context.gate.own } as const;
  const doubt = (why: string, next: string): Fault => ({
    ...fault,
    rejects: false,
    message: `${id} is not shown to keep its outcome: ${why}`,
    next,
  });
  if (!hasRecord(context, trial)) {
    // A failure may never have run, but a pass had a log, though it was gone before the last ingest.
    const hadLog = trial.regradable || passesAny(trial);
    return hadLog ? doubt('its archived log is missing', 'Restore the archive.') : undefined;
  }

  const { results, pending, error } = runsUnder(context.gate.original, 1);
  const turned = deserved.find((metric) =>
    results.some(({ verdicts }) => verdicts[metric] && verdicts[metric] !== archived[metric]),
  );
  if (turned) {
    const message = `${id} is tagged none, but would ${archived[turned] === 'pass' ? 'fail' : 'pass'} when graded again`;
    return { ...fault, rejects: true, message, next: 'Change the tag if it is wrong.' };
  }
  if (!trial.intact) return doubt('its stored submission is missing or damaged', 'Restore it with "rescore ingest".');
  if (pending) return 'not-tried';
  return error === undefined ? undefined : doubt(error, 'Mend the cause, and run "rescore rerun".');
}

function examine(context: GateContext, trial: GateTrial, metric: string, runs: TrialRuns): Examined {
  const graded = runs(context.gate.original, 1);
  const { results } = graded;
  const early = unfinished(graded) ?? ungraded(results, metric);
  if (early) return early;
  const same = results.find(({ verdicts }) => verdicts[metric] === trial.verdicts[metric]);
  if (same) return { state: 'same-outcome', tests: failingIn(same, metric) };
  if (trial.otherTestsRequired) return OTHER_TESTS;
  const [result] = results as [GradedResult];
  return trial.verdicts[metric] === 'pass'
    ? loseAPass(context, metric, result)
    : gainAPass(context, trial, metric, result);
}

/** A rule that takes a missing result for a success would let a crash pass, so every listed test must have one. */
function gainAPass({ gate }: GateContext, trial: GateTrial, metric: string, result: GradedResult): Examined {
  const [tests, passed] = [failingIn(trial, metric), passedIn(gate, [result], metric)];
  const refused = (detail: string): Examined => ({ state: 'missing-results', detail, tests });
  const listed = gate.testsOf(result);
  if (!listed) return refused('the stored test results of a run are missing');
  if (passed.size === 0) return refused('it is given a pass, but no test ran');
  const missing = listed.filter(({ status }) => status === 'missing').map(({ id }) => id);
  const unmet = unique([...tests, ...missing]).filter((id) => !passed.has(id));
  if (unmet.length > 0) return refused(`it is given a pass without passing ${sample(unmet)}`);
  return { state: 'would-change', tests };
}

/** A result that no log of the task gives may be one that is misread now, so its absence shows nothing. */
function loseAPass({ gate, lookup }: GateContext, metric: string, result: GradedResult): Examined {
  const failed = ranAndFailed(result, metric);
  if (failed.length > 0) return { state: 'would-change', tests: failed };
  const subjects = gate.trials.flatMap((other) => subjectOf(other) ?? []);
  const others = subjects.flatMap((subject) => lookup.find(gate.setting, gate.original, subject).results);
  const given = passedIn(gate, others, metric);
  const tests = failingIn(result, metric).filter((id) => given.has(id));
  if (tests.length > 0) return { state: 'would-change', tests };
  return { state: 'missing-results', detail: 'no test ran and failed, and none that it lacks is in another log' };
}
