import { selector } from '../audit/population.js';
import type { VoidReason } from '../audit/tag.js';
import type { Verdict } from '../audit/trial.js';
import { ALL_TASKS, type Cause, nameOf, ownNameOf } from '../corrections/finding.js';
import { deletedFindings } from '../corrections/finding-life.js';
import type { FindingState } from '../planning/finding-states.js';
import type { Judgement } from '../review/judgement.js';
import type { Audit } from '../store/audit.js';
import { groupBy, unique } from '../support/collections.js';
import { once } from '../support/on-first-use.js';
import { count, sample } from '../support/text.js';
import { attemptsOf, type ScoredPart, type SolvedRow, solvedRows, uncountedTasks } from './attempts.js';
import { type CauseRow, causeRows } from './causes.js';
import { notesOnDenominators, withDenominators } from './denominators.js';
import { type HypotheticalPass, hypotheticalPasses } from './hypotheticals.js';
import { keptAnswer } from './kept-answer.js';
import { type MeasureRow, measureRows, notesOnMeasures, type Trend, trendsOf } from './measures.js';
import type { Reason, ScoredTrial } from './outcomes.js';
import { reviewCounts } from './review-counts.js';
import { cellsWhere, correctionBehind, type ScoreState } from './state.js';
import { type ScoreRow, scoreRows } from './table.js';
import { harnessFaults, type Tally, tallyTasks } from './tally.js';
import { VALID_MEANING, voidedTrials, voidWarnings } from './voids.js';

/** One metric of one trial that changed, or that was kept from changing. */
export interface TrialChange {
  trial: string;
  task: string;
  system: string;
  metric: string;
  archived: Verdict;
  corrected: Verdict;
  tag: Judgement;
  reason: Reason;
  /** Set where the reason is about a finding with a cause, and not about steps. */
  cause?: Cause;
}

/** A trial of the population whose void counts. */
export interface VoidEntry extends Pick<TrialChange, 'trial' | 'task' | 'system'> {
  because: VoidReason;
}

export interface Scores {
  rows: ScoreRow[];
  /** These three are empty unless tasks have parts. */
  solved: SolvedRow[];
  measures: MeasureRow[];
  trends: Trend[];
  /** The change of each row, by what caused it. Empty where nothing has changed. */
  causes: CauseRow[];
  tally: Tally;
  /** The findings for many tasks that count. Each is tallied once, apart from the tasks. */
  harnessFaults: string[];
  changed: TrialChange[];
  /** Would change under a verified correction, but are untagged or disputed. */
  awaitingReview: TrialChange[];
  /** Could not be judged under a verified correction, or are tagged `defect` and did not change. */
  kept: TrialChange[];
  /** Every trial behind a hypothetical pass. */
  hypothetical: HypotheticalPass[];
  voided: VoidEntry[];
  findings: FindingState[];
  /** Whether any tag or void that counts is a model's. */
  modelLabelled: boolean;
  /** What a reader of the table must be told. */
  notes: string[];
  warnings: string[];
}

const OBSTACLES: Reason[] = [
  'altered-submission',
  'error',
  'not-reproduced',
  'flaky',
  'other-direction',
  'missing-results',
  'no-submission',
  'undone-by-steps',
];

export async function score(audit: Audit): Promise<Scores> {
  // Stryker disable next-line StringLiteral: any name serves that no other answer has
  return keptAnswer(audit, 'scores', (state) => scoresOf(audit, state));
}

/** Warns of a finding that a reviewer's latest tag names, and whose folder was renamed or removed by hand. */
function goneFindings(audit: Audit, { tagged, tags }: ScoreState): string[] {
  const named = tagged.flatMap((trial) =>
    [...new Map(tags.counted(trial).map((record) => [record.reviewer, record])).values()].flatMap((record) =>
      record.finding && !tags.findingOf(trial, record) ? { task: trial.task, id: record.finding } : [],
    ),
  );
  const deleted = once(() => deletedFindings(audit));
  const gone = named.filter(
    ({ task, id }) => !deleted().some((one) => [task, ALL_TASKS].includes(one.task) && one.names.includes(id)),
  );
  return unique(gone.map(nameOf)).map(
    (name) =>
      `Tags name the finding ${name}, which is gone. If it was renamed by hand, add its old name to former_names.`,
  );
}

export function scoresOf(audit: Audit, state: ScoreState): Scores {
  const changes = (wanted: (change: Pick<TrialChange, 'reason' | 'tag'>) => boolean): TrialChange[] =>
    cellsWhere(state, (standing, trial) => trial.exclusion === undefined && wanted(standing)).map(
      ({ trial: { id, task, system }, metric, standing: { archived, corrected, tag, reason, cause } }) => ({
        trial: id,
        task,
        system,
        metric,
        archived,
        corrected,
        tag,
        reason,
        ...(cause && { cause }),
      }),
    );
  const changed = changes(({ reason }) => reason === 'changed');
  const awaitingReview = changes(({ reason }) => reason === 'awaiting-review');
  const voided = voidedTrials(state);
  const withVoids = state.selected.withIds(state.tags.taggedIds('void')).toArray();
  const modelLabelled = [
    ...state.tagged.flatMap((trial) => state.tags.counted(trial)),
    ...withVoids.flatMap((trial) => state.tags.counted(trial, 'void')),
  ].some(({ kind }) => kind === 'model');
  const { population } = audit.settings;
  const parts = scoredParts(audit, state.bySystem);
  const uncounted = uncountedTasks(parts, selector(population));
  const counted = scoreRows(state.bySystem, population.excluded, voided).map((row) =>
    uncounted.has(row.system) ? { ...row, uncountedTasks: uncounted.get(row.system) } : row,
  );
  const rows = withDenominators(counted, state.bySystem, (id) => audit.trial(id).facts);
  const systems = unique(rows.map(({ system }) => system));
  const attempts = attemptsOf(parts).sort((a, b) => systems.indexOf(a.system) - systems.indexOf(b.system));
  return {
    rows,
    solved: solvedRows(attempts, population.excluded),
    measures: measureRows(attempts),
    trends: trendsOf(attempts),
    causes: causeRows(rows, changed),
    tally: tallyTasks(state.byTask, state.findingStates),
    harnessFaults: harnessFaults(state.findingStates),
    changed,
    awaitingReview,
    kept: changes(({ reason, tag }) => OBSTACLES.includes(reason) || (tag === 'defect' && reason !== 'changed')),
    hypothetical: hypotheticalPasses(state),
    voided: voided.map(({ trial: { id, task, system }, because }) => ({ trial: id, task, system, because })),
    findings: state.findingStates,
    modelLabelled,
    notes: [
      ...notesOf(audit, state, modelLabelled),
      ...(rows.some((row) => row.void > 0) ? [VALID_MEANING] : []),
      ...notesOnUnfinished(state, awaitingReview),
      ...notesOnParts(parts, uncounted),
      ...notesOnDenominators(rows),
      ...notesOnMeasures(attempts),
    ],
    warnings: [...state.warnings, ...voidWarnings(audit, state), ...goneFindings(audit, state)],
  };
}

/** The trials that answer a part of a task, with their facts, which summaries leave out. */
export function scoredParts(audit: Audit, trials: readonly ScoredTrial[]): ScoredPart[] {
  return trials
    .filter(({ trial }) => trial.part !== undefined)
    .map(({ trial, standings }) => ({ trial, standings, facts: audit.trial(trial.id).facts }));
}

/** The population's trials with a change for which nothing was executed. */
export function changedByRegrade(state: ScoreState): string[] {
  const cells = cellsWhere(
    state,
    (one, trial) => one.reason === 'changed' && !!correctionBehind(state, trial, one)?.regraded,
  );
  return unique(cells.map(({ trial }) => trial.id));
}

function notesOf(audit: Audit, state: ScoreState, modelLabelled: boolean): string[] {
  const { unreviewed, disputed } = reviewCounts(state);
  const ofUncounted = (['tag', 'void'] as const).map((question) => {
    // Stryker disable next-line ConditionalExpression: it only saves time, since every record then counts
    if (audit.settings.policy.model_tags) return false;
    const { length } = state.selected
      .withIds(state.tags.taggedIds(question))
      .toArray()
      .filter((trial) => state.tags.records(trial, question).length > state.tags.counted(trial, question).length);
    return (
      length > 0 && `A model's ${question}s on ${count(length, 'trial')} do not count, since policy.model_tags is off.`
    );
  });
  const verified = state.corrections.filter(
    ({ purpose, state }) => purpose !== 'draft' && purpose !== 'ambiguities' && state === 'verified',
  );
  const substitutes = unique(
    state.corrections
      .filter(({ purpose, environment }) => purpose !== 'draft' && environment && !environment.published)
      .map(({ task }) => task),
  );
  const onRegrades = changedByRegrade(state);
  const remarks = groupBy(
    verified.flatMap(({ task, notes }) => notes.map((note) => ({ task, note }))),
    ({ note }) => note,
  );
  const notes = [
    'Hypothetical scores are untested: they count each failure tagged ambiguity as a pass.',
    unreviewed + disputed > 0 &&
      `The audit is unfinished: ${count(unreviewed, 'failure')} unreviewed, ${disputed} disputed.`,
    modelLabelled && 'These scores are model-labelled: tags by reviewers of kind model count.',
    ...ofUncounted,
    substitutes.length > 0 &&
      `The environment was not the published one for ${sample(substitutes, substitutes.length)}.`,
    onRegrades.length > 0 &&
      `${count(onRegrades.length, 'change rests', 'changes rest')} on regrading archived results: ${sample(onRegrades)}.`,
    ...[...remarks].map(([note, own]) => `${sample(unique(own.map(({ task }) => task)), 5)}: ${note}.`),
  ];
  return notes.filter((note) => note !== false);
}

function notesOnUnfinished({ findingStates }: ScoreState, awaitingReview: readonly TrialChange[]): string[] {
  const awaiting = unique(awaitingReview.map(({ trial }) => trial));
  const ofFindings = ['unverified', 'rejected'].flatMap((wanted) => {
    const names = unique(
      findingStates.filter(({ status, state }) => status === 'accepted' && state === wanted).map(ownNameOf),
    );
    return names.length > 0
      ? [`${count(names.length, 'accepted finding is', 'accepted findings are')} ${wanted} (${sample(names)})`]
      : [];
  });
  const ofTrials =
    awaiting.length > 0
      ? [`${count(awaiting.length, 'trial awaits', 'trials await')} review (${sample(awaiting)})`]
      : [];
  return [...ofFindings, ...ofTrials].map((what) => `The audit is unfinished: ${what}.`);
}

function notesOnParts(parts: readonly ScoredPart[], uncounted: Map<string, string[]>): string[] {
  const unrun = parts.filter(({ facts }) => facts.unrun).length;
  const notes = [
    ...[...uncounted].map(
      ([system, tasks]) =>
        `The denominator of ${system} is unknown, and its rates are only upper bounds: the archive does not say ` +
        `how many parts there are in ${sample(tasks)}. Ingest it again with --tasks.`,
    ),
    unrun > 0 && `${count(unrun, 'part has', 'parts have')} no result in the archive. Unrun parts fail.`,
  ];
  return notes.filter((note) => note !== false);
}
