import { assess } from '../../assessment/assess.js';
import { evaluatorsOf, type GateInputs } from '../../assessment/inputs.js';
import type { Combination } from '../../planning/combinations.js';
import type { Correction } from '../../planning/corrections.js';
import { canonicalJson } from '../../support/digest.js';
import type { BundledCorrection, BundledGate } from './format.js';

export function bundledCorrection(
  { task, purpose, own, state, environment, gate, asked }: Correction,
  { request, logs }: Pick<BundledGate, 'request' | 'logs'> = {},
): BundledCorrection {
  const names = { task, purpose, finding: causedFinding(own) };
  if (!gate || !asked) return { ...names, state };
  const { setting, controlSetting, original, stages, controls, renames, ineffective, trials } = gate;
  const regraded = setting.kind === 'regrade' && {
    controlSetting,
    rawResults: Object.fromEntries(trials.map(({ id, rawResults }) => [id, rawResults])),
  };
  const claim = { setting, ...regraded, request, logs, original, stages, controls, renames, ineffective, ...asked };
  return { ...names, state, environment, case: claim };
}

function causedFinding(own: Combination['own']): string | undefined {
  return own.find(({ cause }) => cause)?.id;
}

export function isClaimOf({ task, purpose, own }: Combination): (claim: BundledCorrection) => boolean {
  return (claim) => claim.task === task && claim.purpose === purpose && claim.finding === causedFinding(own);
}

/** How a claim, and the inputs that were made from it, differ from what the task's own files give, if they do. */
export function claimMismatch(claim: BundledGate, claimed: GateInputs, real: GateInputs): string | undefined {
  if (real.original !== claim.original) return 'the task given is not the version that was audited';
  // Version 1 names no controls for a regrade.
  const namesControls = claim.setting.kind === 'run' || claim.controlSetting;
  const parts = ({ stages, controls, renames, setting }: BundledGate | GateInputs): string =>
    canonicalJson([stages, namesControls && controls, renames, setting.kind]);
  if (parts(real) !== parts(claim))
    return 'its findings do not give the evaluators and controls that the receipts name';

  const hidden = real.ineffective.find((finding) => !claim.ineffective?.includes(finding));
  if (hidden) return `the steps of ${hidden} change nothing that grades`;
  const own = evaluatorsOf(real);
  const [test] =
    claim.touched.find(([id, findings]) => canonicalJson(findings) !== canonicalJson(real.touching(id))) ??
    claim.sources?.find(
      ([id, evaluator, source]) => own.includes(evaluator) && source !== real.sourceOf(id, evaluator),
    ) ??
    [];
  if (test !== undefined) return `its findings do not do to the test ${test} what the bundle says`;
  // A test that the claim leaves out was taken as edited, which favours a fitted step.
  const [fault] = assess({ ...claimed, touching: real.touching }).faults;
  return fault && `${fault.message} [${fault.rule}]`;
}
