import path from 'node:path';
import { controlName } from '../assessment/control-result.js';
import type { Receipt } from '../audit/run.js';
import { correctedFiles, diffFinding } from '../corrections/editing.js';
import type { Finding } from '../corrections/finding.js';
import { runLabel } from '../overview/run-label.js';
import { resultText } from '../overview/trial-detail.js';
import type { Correction } from '../planning/corrections.js';
import type { FindingState } from '../planning/finding-states.js';
import type { Grid } from '../publish/escape.js';
import { furtherTables, scoreGrid, tallyText } from '../publish/score-table.js';
import { keptAnswer, type StoredJudgements } from '../scoring/kept-answer.js';
import { type Scores, scoresOf } from '../scoring/score.js';
import { deriveState } from '../scoring/state.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { LoadedTask } from '../tasks/loaded-task.js';
import { digestOfFields } from './finding-changes.js';
import { typosIn } from './typos.js';

export interface RunView {
  /** Its receipt's. */
  id: string;
  /** Such as control, replay or repeat. */
  role: string;
  hasLog: boolean;
}

export interface FindingView extends FindingState, Pick<Finding, 'explanation' | 'clarification'> {
  /** Its `finding.toml`, from the workspace. */
  file: string;
  diff: string;
  draftedBy?: string;
  /** Of its fields and steps. */
  digest: string;
  /** Each in a few words. */
  steps: string[];
  /** The syntax errors that its steps bring in. */
  typos: string[];
  controls: { name: string; state: string; result: string; runs: RunView[] }[];
  trials: { trial: string; archived: string; state: string; tag: string; result: string; runs: RunView[] }[];
}

export interface ScoresView extends Pick<Scores, 'findings' | 'notes' | 'warnings'> {
  table: Grid;
  further: { title: string; grid: Grid }[];
  tally: string;
  awaiting: string[];
}

export async function findingView(audit: Audit, finding: Finding): Promise<FindingView> {
  const { findingStates, corrections } = await deriveState(audit, { task: finding.task });
  const correction = corrections.find(({ own }) => own.some(({ id }) => id === finding.id));
  const state = findingStates.find(({ id }) => id === finding.id) as FindingState;
  // A step that does not fit is already among the finding's problems.
  const edits = correction && finding.steps.length > 0 ? await editsOf(audit, finding) : undefined;
  return {
    ...state,
    problems: state.problems.map((problem) =>
      withShortPaths(audit, problem).replace('Run "rescore rerun".', 'Press Run.'),
    ),
    explanation: finding.explanation,
    clarification: finding.clarification,
    draftedBy: finding.drafted_by,
    digest: digestOfFields(finding),
    file: path.relative(audit.paths.workspace, finding.file),
    steps: finding.steps.map((step) => ['kind', 'file', 'id'].flatMap((key) => Reflect.get(step, key) ?? []).join(' ')),
    ...{ diff: '', typos: [], ...edits },
    ...resultsOf(correction, state.wouldChange),
  };
}

async function editsOf(audit: Audit, finding: Finding): Promise<Pick<FindingView, 'diff' | 'typos'> | undefined> {
  try {
    const loaded = await LoadedTask.open(audit, finding.task);
    const typos = await typosIn(loaded.files, await correctedFiles(loaded, finding));
    return { diff: (await diffFinding(audit, finding)).toString(), typos };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return undefined;
  }
}

/** The page names files from the workspace. */
export function withShortPaths(audit: Audit, message: string): string {
  return message.replaceAll(audit.paths.workspace + path.sep, '');
}

export function runViewOf(
  receipt: Receipt,
  correction: Correction | undefined,
  ofControl = !receipt.subject?.archived,
): RunView {
  const plain = ofControl ? 'control' : `repeat ${receipt.repeat}`;
  return { id: receipt.id, role: correction ? runLabel(receipt, correction, ofControl) : plain, hasLog: !!receipt.log };
}

function resultsOf(correction: Correction | undefined, ownChanges: string[]): Pick<FindingView, 'controls' | 'trials'> {
  const stages = correction?.gate?.stages ?? [];
  const under = (stage: number, receipts: Correction['controls'][number]['receipts'], metric?: string): string => {
    const own = receipts.filter(({ inputs }) => inputs.evaluator === stages.at(stage)?.evaluator);
    return unique(own.map((receipt) => resultText(receipt, metric))).join('; ');
  };
  return {
    controls: (correction?.controls ?? []).map(({ control, stage, state, detail, receipts }) => ({
      name: controlName(control) + (stages.length > 1 ? ` (${stages[stage]?.direction})` : ''),
      state,
      result: detail ?? under(stage, receipts),
      runs: receipts.map((receipt) => runViewOf(receipt, correction, true)),
    })),
    trials: (correction?.trials ?? []).map(({ trial, metric, archived, state, tag, detail, receipts }) => ({
      trial,
      archived: metric === 'pass' ? archived : `${archived} (${metric})`,
      state: state === 'would-change' && !ownChanges.includes(trial) ? 'changed-by-another' : state,
      tag: tag ?? '',
      result: detail ?? under(-1, receipts, metric),
      runs: receipts.map((receipt) => runViewOf(receipt, correction, false)),
    })),
  };
}

export function scoresView(audit: Audit, stored: StoredJudgements): Promise<ScoresView> {
  return keptAnswer(audit, 'page', (state) => viewOf(scoresOf(audit, state)), stored);
}

function viewOf(scores: Scores): ScoresView {
  const { rows, findings, notes, warnings, awaitingReview } = scores;
  const awaiting = unique(awaitingReview.map(({ trial }) => trial));
  return {
    table: scoreGrid(rows),
    further: furtherTables(scores),
    tally: tallyText(scores),
    findings,
    notes,
    warnings,
    awaiting,
  };
}
