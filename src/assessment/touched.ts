import type { Setting, Subject } from '../audit/run.js';
import type { GateContext } from './context.js';
import { varyingTests } from './flaky.js';
import { evaluatorsOf, subjectOf } from './inputs.js';

/** Those of the tests that a step edits, or whose result the correction changes for a control or a trial. */
export function touchedAmong(context: GateContext, tests: readonly string[]): string[] {
  const unchanged = new Set(tests);
  for (const id of changedResults(context)) {
    if (!context.flaky.has(id)) unchanged.delete(id);
    // Stryker disable next-line ConditionalExpression: it only saves time
    if (unchanged.size === 0) break;
  }
  return tests.filter((id) => !unchanged.has(id) || context.gate.touching(id).length > 0);
}

function* changedResults(context: GateContext): Generator<string> {
  const { gate } = context;
  for (const control of gate.controls) yield* changedFor(context, gate.controlSetting, control);
  for (const trial of [...gate.trials, ...gate.formerTrials]) {
    const subject = subjectOf(trial);
    if (subject) yield* changedFor(context, gate.setting, subject);
  }
}

function changedFor({ gate, lookup }: GateContext, setting: Setting, subject: Subject): string[] {
  const results = evaluatorsOf(gate).flatMap((evaluator) => lookup.find(setting, evaluator, subject).results);
  return varyingTests(results).map(({ id }) => id);
}
