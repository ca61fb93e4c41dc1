import { contextOf } from '../../assessment/context.js';
import { controlName } from '../../assessment/control-result.js';
import { checkControls } from '../../assessment/controls.js';
import type { GateInputs } from '../../assessment/inputs.js';
import { type Setting, UNKNOWN } from '../../audit/run.js';
import type { Finding } from '../../corrections/finding.js';
import type { Executor } from '../../executors/executor.js';
import { resultText } from '../../overview/trial-detail.js';
import { gateInputsOf } from '../../planning/plan.js';
import type { NeededRun } from '../../running/lookup.js';
import { readReceipts } from '../../running/receipts.js';
import { allRuns, RunService } from '../../running/service.js';
import type { AuditState } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { UserError } from '../../support/errors.js';
import type { LoadedTask } from '../../tasks/loaded-task.js';
import { loadedTaskOf } from '../loaded-task-of.js';

/** How the reference and an empty submission fare with one finding's patch and no other. */
export interface PatchCheck {
  state: 'held' | 'broken' | 'not-run';
  rows: { name: string; before: string; after: string }[];
  /** The runs that it still lacks. */
  due: NeededRun[];
}

export async function checkPatch(loaded: LoadedTask, finding: Finding, state: AuditState): Promise<PatchCheck> {
  const assessed = state.correctionsOf(finding.task).filter((one) => one.loaded === loaded && one.gate);
  const receipts = assessed[0]?.gate?.receipts ?? readReceipts(loaded);
  const planned =
    assessed.find(({ applied }) => applied.length === 1 && applied[0] === finding)?.gate ??
    (await gateInputsOf(loaded, { own: [finding], applied: [finding] }, state.tags, receipts));
  const gate = {
    ...planned,
    setting: settingOf(planned),
    controls: planned.controls.filter((control) => !control.finding),
  };
  const context = contextOf(gate);
  const results = checkControls(context);
  const rows = results.map(({ control }) => {
    const under = (evaluator = ''): string => {
      const { receipts } = context.lookup.need(gate.setting, evaluator, control);
      const shown = receipts.findLast(({ result }) => result.status === 'graded') ?? receipts.at(-1);
      return shown ? resultText(shown) : 'not run';
    };
    return { name: controlName(control), before: under(gate.original), after: under(gate.stages[0]?.evaluator) };
  });
  const due = context.lookup.takeNeeded().filter(({ state }) => state !== 'done');
  const outcome = results.some((result) => result.state === 'broken')
    ? 'broken'
    : results.every((result) => result.state === 'held')
      ? 'held'
      : 'not-run';
  return { state: outcome, rows, due };
}

/** The score of a regraded correction may follow no environment. Then it is the last in which the patch was run. */
function settingOf({ controlSetting, receipts, stages }: GateInputs): Setting {
  const last = receipts.findLast(({ inputs }) => inputs.kind === 'run' && inputs.evaluator === stages[0]?.evaluator);
  if (controlSetting.environment !== UNKNOWN || !last) return controlSetting;
  const { environment, executor, values } = last.inputs;
  return { ...controlSetting, environment, executor, values };
}

/** Makes the runs that a finding's own check lacks. */
export async function runPatchCheck(
  audit: Audit,
  finding: Finding,
  state: AuditState,
  options: { executor?: string | Executor; signal?: AbortSignal },
): Promise<void> {
  const loaded = await loadedTaskOf(audit, state, finding.task);
  if ((await checkPatch(loaded, finding, state)).due.length === 0) return;
  const used = loaded.environment?.resolved?.executor;
  const service = await RunService.start(audit, 'experiment', options);
  // The check is read from the environment that the score follows.
  if (used && used !== service.executor.name)
    throw new UserError(`its correction was run with the ${used} executor. Pass --executor ${used}.`);
  const runner = await service.prepare(loaded.task);
  const { due } = await checkPatch(runner.loaded, finding, state);
  await allRuns(due.map((needed) => runner.make(needed)));
}
