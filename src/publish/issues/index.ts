import path from 'node:path';
import { nameOf } from '../../corrections/finding.js';
import type { Executor } from '../../executors/executor.js';
import { type AuditState, deriveState } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { UserError } from '../../support/errors.js';
import { type DraftOptions, hasOwnPatch } from './draft.js';
import { runPatchCheck } from './patch-check.js';
import { findingsToReport, type WrittenIssue, writeIssues } from './write.js';

export interface CheckOptions {
  executor?: string | Executor;
  onCheck?: (finding: string) => void;
  signal?: AbortSignal;
}

/** Gives each patch the reference and empty runs of its own that it lacks. Returns what could not be run. */
export async function checkPatches(audit: Audit, options: CheckOptions = {}): Promise<string[]> {
  return (await runPatchChecks(audit, await deriveState(audit), options)).warnings;
}

async function runPatchChecks(
  audit: Audit,
  state: AuditState,
  options: CheckOptions,
): Promise<{ warnings: string[]; mayHaveRun: boolean }> {
  const warnings: string[] = [];
  let hasRun = false;
  for (const finding of findingsToReport(state).filter(hasOwnPatch)) {
    // A regrade needs no environment, so none is fetched for it unless an executor is named.
    const regraded = state.correctionsOf(finding.task).some((one) => one.own.includes(finding) && one.regraded);
    if (regraded && options.executor === undefined) continue;
    try {
      options.onCheck?.(nameOf(finding));
      if (await runPatchCheck(audit, finding, state, options)) hasRun = true;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warnings.push(`The patch of ${nameOf(finding)} could not be checked alone: ${error.message}`);
    }
  }
  return { warnings, mayHaveRun: hasRun || warnings.length > 0 };
}

/** Writes the issues into the audit's report folder. With `check`, it first does what `checkPatches` does. */
export async function issues(
  audit: Audit,
  options: DraftOptions & { check?: CheckOptions } = {},
): Promise<{ issues: WrittenIssue[]; warnings: string[] }> {
  const before = await deriveState(audit);
  const checks = options.check && (await runPatchChecks(audit, before, options.check));
  const state = checks?.mayHaveRun ? await deriveState(audit) : before;
  const written = await writeIssues(audit, state, path.join(audit.paths.reports, 'issues'), options);
  return { ...written, warnings: [...(checks?.warnings ?? []), ...written.warnings] };
}
