import { countBunches, type TrialCounts } from '../audit/trial-counts.js';
import type { FindingState } from '../planning/finding-states.js';
import { countFlaggedPasses } from '../review/flagged-passes.js';
import { keptAnswer } from '../scoring/kept-answer.js';
import { type ReviewCounts, reviewCounts } from '../scoring/review-counts.js';
import { scoresOf } from '../scoring/score.js';
import type { ScoreState } from '../scoring/state.js';
import { attemptWarnings } from '../scoring/statistics/unequal-attempts.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { count } from '../support/text.js';
import { kindConflicts, kindConflictText } from './kind-conflicts.js';
import { type WithheldPoint, withheldPoints } from './withheld.js';

/** Counts are of the population. `trials` takes in its excluded trials too. */
export interface Status extends TrialCounts, ReviewCounts {
  audit: string;
  /** In the population or not. */
  ingested: number;
  /** The tasks whose files were given, tried or not, and the parts of those that have several. */
  taskFiles: { tasks: number; parts: number };
  /** What ingest passed over. */
  skipped: number;
  /** Unread passes for which the last triage has a suggestion. */
  flaggedPasses: number;
  void: number;
  changed: number;
  awaitingReview: number;
  findings: FindingState[];
  /** Changes that tags ask for and the rules do not allow, each with its rule. */
  withheld: WithheldPoint[];
  /** What to do, most pressing first. */
  next: string[];
  warnings: string[];
}

export function status(audit: Audit): Promise<Status> {
  return keptAnswer(audit, 'status', (state) => statusOf(audit, state));
}

function statusOf(audit: Audit, state: ScoreState): Status {
  const scores = scoresOf(audit, state);
  const trialsIn = (changes: { trial: string }[]): number => unique(changes.map(({ trial }) => trial)).length;
  const tasks = audit.catalog.tasks();
  const result = {
    audit: audit.paths.name,
    ...countBunches(state.byTask),
    ingested: state.ingested,
    taskFiles: { tasks: tasks.length, parts: tasks.reduce((sum, { facts }) => sum + (facts.parts ?? 0), 0) },
    skipped: audit.catalog.sources().flatMap(({ problems }) => problems.filter(({ level }) => level === 'skipped'))
      .length,
    ...reviewCounts(state),
    flaggedPasses: countFlaggedPasses(audit, state.selected, state.tags),
    void: scores.voided.length,
    changed: trialsIn(scores.changed),
    awaitingReview: trialsIn(scores.awaitingReview),
    findings: state.findingStates,
    withheld: withheldPoints(audit, state),
    warnings: [...scores.warnings, ...attemptWarnings(audit, state)],
  };
  const conflicts = kindConflicts(audit, state);
  const begun = new Set(
    [...state.findings.filter(({ status }) => status === 'draft'), ...conflicts].map(({ task }) => task),
  );
  const unrepaired = unique(
    scores.kept.filter(({ reason, task }) => reason === 'no-correction' && !begun.has(task)).map(({ task }) => task),
  );
  const uncounted = unique(scores.rows.flatMap((row) => row.uncountedTasks ?? []));
  const complete = `Give the files of ${count(uncounted.length, 'task')}, without which the denominator is unknown: rescore ingest PATH --tasks FOLDER`;
  return {
    ...result,
    next: [
      ...(uncounted.length > 0 ? [complete] : []),
      ...conflicts.map(kindConflictText),
      ...nextSteps(result, unrepaired),
    ],
  };
}

function nextSteps(status: Omit<Status, 'next'>, unrepaired: string[]): string[] {
  if (status.ingested === 0) return ['Ingest an archive: rescore ingest PATH --tasks FOLDER'];
  if (status.trials === 0) return ['The population is empty: widen [population] in audit.toml'];
  const findings = (wanted: (finding: FindingState) => boolean): number => status.findings.filter(wanted).length;
  const steps: [number, (n: number) => string][] = [
    [findings(({ state }) => state === 'unverified'), (n) => `Verify ${count(n, 'finding')}: rescore rerun`],
    [
      findings(({ state }) => state === 'rejected'),
      (n) => `Mend ${count(n, 'rejected finding')}: rescore finding list`,
    ],
    [status.awaitingReview, (n) => `Review ${count(n, 'trial')} that would change: rescore queue --awaiting`],
    [
      status.disputed,
      (n) => `Settle ${count(n, 'dispute')}: rescore queue --tag disputed, then rescore tag --ruling or void --ruling`,
    ],
    [status.unreviewed, (n) => `Review ${count(n, 'failure')}: rescore queue, then rescore show and rescore tag`],
    [status.flaggedPasses, (n) => `Read ${count(n, 'pass', 'passes')} that triage flags: rescore queue --outcome pass`],
    [
      unrepaired.length,
      (n) => `Correct ${count(n, 'task')} with failures tagged defect: rescore finding new ${unrepaired[0]} NAME`,
    ],
    [
      findings(({ status }) => status === 'draft'),
      (n) => `Finish ${count(n, 'draft')}: rescore finding edit, then rescore finding accept`,
    ],
  ];
  const unread = status.passes - status.passesRead;
  if (status.flaggedPasses === 0 && status.passesRead === 0)
    steps.push([unread, () => 'Read some passes, the most suspect first: rescore queue --outcome pass']);
  return [...steps.filter(([n]) => n > 0).map(([n, text]) => text(n)), 'See the table: rescore score'];
}
