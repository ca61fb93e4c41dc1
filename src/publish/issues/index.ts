import path from 'node:path';
import { type Finding, nameOf } from '../../corrections/finding.js';
import type { Executor } from '../../executors/executor.js';
import { deriveScoreState, type ScoreState } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { UserError } from '../../support/errors.js';
import { stateOfTasks } from '../parts.js';
import type { DraftOptions } from './draft.js';
import { runPatchCheck } from './patch-check.js';
import { type DraftedIssue, draftIssues, type WrittenIssue, writeIssues } from './write.js';

export interface CheckOptions {
  executor?: string | Executor;
  onCheck?: (finding: string) => void;
  signal?: AbortSignal;
}

/** Gives each patch the reference and empty runs of its own that it lacks. Returns what could not be run. */
export async function checkPatches(audit: Audit, options: CheckOptions = {}): Promise<string[]> {
  const state = await deriveScoreState(audit);
  return runPatchChecks(audit, state, lackingRuns(state, await draftIssues(audit, state), options), options);
}

function lackingRuns(state: ScoreState, drafts: readonly DraftedIssue[], { executor }: CheckOptions): DraftedIssue[] {
  // A regrade needs no environment, so none is fetched for it unless an executor is named.
  const isRegraded = ({ task, id }: DraftedIssue): boolean =>
    state.correctionsOf(task).some(({ own, regraded }) => regraded && own.some((one) => one.id === id));
  return drafts.filter((draft) => draft.unchecked && (executor !== undefined || !isRegraded(draft)));
}

async function runPatchChecks(
  audit: Audit,
  state: ScoreState,
  drafts: readonly DraftedIssue[],
  options: CheckOptions,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const draft of drafts) {
    const own = await stateOfTasks(audit, state, [draft.task]);
    try {
      options.onCheck?.(nameOf(draft));
      await runPatchCheck(audit, own.findings.find(({ id }) => id === draft.id) as Finding, own, options);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warnings.push(`The patch of ${nameOf(draft)} could not be checked alone: ${error.message}`);
    }
  }
  return warnings;
}

/** Writes the issues into the audit's report folder. With `check`, it first does what `checkPatches` does. */
export async function issues(
  audit: Audit,
  options: DraftOptions & { check?: CheckOptions } = {},
): Promise<{ issues: WrittenIssue[]; warnings: string[] }> {
  const state = await deriveScoreState(audit);
  const drafts = await draftIssues(audit, state, options);
  const lacking = options.check ? lackingRuns(state, drafts, options.check) : [];
  if (lacking.length === 0) return writeIssues(drafts, path.join(audit.paths.reports, 'issues'));
  const warnings = await runPatchChecks(audit, state, lacking, options.check ?? {});
  const written = await issues(audit, { ...options, check: undefined });
  return { ...written, warnings: [...warnings, ...written.warnings] };
}
