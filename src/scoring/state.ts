import { unmatchedPatterns } from '../audit/population.js';
import { outcomeOf, type TrialSummary, type Verdicts } from '../audit/trial.js';
import { CAUSES, type Finding, readFindings } from '../corrections/finding.js';
import { UNSURE_OUTCOMES } from '../formats/shared/unsure-outcomes.js';
import { withoutIdleCopies } from '../planning/archived-logs.js';
import { type Assessor, assessCorrections, summariseCorrections } from '../planning/assessments.js';
import type { Correction, CorrectionSummary } from '../planning/corrections.js';
import { type FindingState, findingStates } from '../planning/finding-states.js';
import { populationOf } from '../review/queue.js';
import { TagBook } from '../review/tag-book.js';
import type { Audit } from '../store/audit.js';
import { KeptResults } from '../store/kept-results.js';
import { type Likeness, TrialSet } from '../store/trial-set.js';
import { groupBy, unique } from '../support/collections.js';
import { once } from '../support/on-first-use.js';
import { count, sample } from '../support/text.js';
import {
  type CountedTrial,
  excludedStanding,
  type ScoredTrial,
  type Standing,
  standingOf,
  type Tried,
} from './outcomes.js';

/** Everything that follows from an audit's files at one moment. */
export interface AuditState<C extends CorrectionSummary = Correction> {
  tags: TagBook;
  findings: Finding[];
  findingStates: FindingState[];
  corrections: C[];
  correctionsOf(task: string): C[];
  /** Every ingested trial. Like `population`, it is listed on first use. */
  readonly trials: TrialSummary[];
  ingested: number;
  /** Those of them that have a record of a tag, whether or not it counts. */
  tagged: TrialSummary[];
  /** The trials that `audit.toml` selects, excluded ones among them. */
  readonly population: ScoredTrial[];
  /** The same trials, unlisted. */
  selected: TrialSet;
  /**
   * The population in brief. A trial with a tag, a part or a correction to its task stands for itself alone. Any other
   * stands for those with the same verdicts and exclusion, of the same system, whatever their tasks.
   */
  readonly bySystem: CountedTrial[];
  /** As `bySystem`, but it stands for those with the same outcome, of the same task, whatever their systems. */
  readonly byTask: CountedTrial[];
  /** Any trial's standing, in the population or not. */
  scored(trial: TrialSummary): ScoredTrial;
  /** Things that are probably mistakes. */
  warnings: string[];
}

/** The state without receipts, which is all that scores need. */
export type ScoreState = AuditState<CorrectionSummary>;

/** With `task`, only that task's findings and trials are looked at. `supposing` stands in for the findings on disk. */
interface StateScope {
  task?: string;
  supposing?: Finding[];
  /** The findings and tags on disk, for a caller that has just read them. */
  stored?: Pick<AuditState, 'findings' | 'tags'>;
}

/** From the files alone. */
export function deriveState(audit: Audit, scope: StateScope = {}): Promise<AuditState> {
  return derive(audit, scope, assessCorrections);
}

/** The same scores, with the index's help for the tasks of which nothing has changed. */
export function deriveScoreState(audit: Audit, scope: StateScope = {}): Promise<ScoreState> {
  return derive(audit, scope, summariseCorrections, new KeptResults(audit));
}

async function derive<C extends CorrectionSummary>(
  audit: Audit,
  { task, supposing, stored }: StateScope,
  assessor: Assessor<C>,
  results?: KeptResults,
): Promise<AuditState<C>> {
  const onDisk = stored?.findings ?? readFindings(audit);
  const tags = stored?.tags ?? new TagBook(audit, onDisk);
  const all = supposing ?? (await withoutIdleCopies(audit, onDisk, results));
  const findings = all.filter((finding) => task === undefined || finding.task === task);
  const state = stateOf(audit, { tags, findings, corrections: await assessor(audit, findings, tags) }, task);
  const edited = audit.editedSources.map(
    ({ path }) => `${path} has changed since it was read, so these results may be out of date. Run "rescore ingest".`,
  );
  const unsure = audit.catalog
    .sources()
    .flatMap(({ problems }) => problems.flatMap(({ reason, detail }) => (reason === UNSURE_OUTCOMES && detail) || []));
  state.warnings = [
    ...state.warnings,
    ...edited,
    ...unsure,
    ...unique(state.corrections.flatMap(({ warning }) => warning ?? [])),
  ];
  return state;
}

/** The state that follows from corrections that were assessed already. */
export function stateOf<C extends CorrectionSummary>(
  audit: Audit,
  { tags, findings, corrections }: Pick<AuditState<C>, 'tags' | 'findings' | 'corrections'>,
  task?: string | readonly string[],
): AuditState<C> {
  const all =
    task === undefined
      ? audit.catalog.trialSet()
      : TrialSet.of([task].flat().flatMap((id) => audit.catalog.trialsOfTask(id)));
  const [defects, ambiguities] = [lookup(corrections, 'defects'), lookup(corrections, 'ambiguities')];
  const causes = lookup(corrections, ...CAUSES);
  const standingsOf = (trial: TrialSummary): ScoredTrial['standings'] => {
    const standings: ScoredTrial['standings'] = {};
    for (const [metric, archived] of Object.entries(trial.verdicts)) {
      const standing = standingOf(
        archived,
        tags.judgement(trial, metric),
        defects(trial, metric)[0],
        ambiguities(trial, metric)[0],
        causes(trial, metric),
      );
      standings[metric] = trial.exclusion === undefined ? standing : excludedStanding(standing);
    }
    return standings;
  };
  const corrected = groupBy(corrections, (one) => one.task);
  const withTags = all.withIds(
    task === undefined ? tags.taggedIds() : all.toArray().flatMap(({ id }) => (tags.isTagged(id) ? id : [])),
  );
  const tagged = withTags.toArray();
  // With no tag and no correction, standings follow from the verdicts alone. That is most of a large archive.
  const known = new Map<string | Verdicts, ScoredTrial['standings']>();
  const scored = (trial: TrialSummary): ScoredTrial => {
    const key = tags.isTagged(trial.id) || corrected.has(trial.task) ? trial.id : trial.verdicts;
    let standings = known.get(key);
    if (!standings) {
      standings = standingsOf(trial);
      known.set(key, standings);
    }
    return { trial, standings };
  };
  const selected = all.selected(audit.settings.population);
  const apart = [withTags, all.ofTasks((id) => corrected.has(id)), all.ofCohorts(({ part }) => part !== undefined)];
  const counted = (likeness: Likeness): CountedTrial[] =>
    selected
      .bunches({ ...likeness, apart })
      .map(({ trial, count }) => ({ trial, standings: scored(trial).standings, count }));
  const trials = once(() => all.toArray());
  const population = once(() => populationOf(audit, trials()).map(scored));
  const bySystem = once(() => counted({}));
  const byTask = once(() => counted({ keyOf: outcomeOf, perTask: true }));
  return {
    tags,
    findings,
    findingStates: findingStates(findings, corrections),
    corrections,
    correctionsOf: (id) => corrected.get(id) ?? [],
    get trials() {
      return trials();
    },
    ingested: all.size,
    tagged,
    get population() {
      return population();
    },
    selected,
    get bySystem() {
      return bySystem();
    },
    get byTask() {
      return byTask();
    },
    scored,
    warnings: task === undefined ? warningsOf(audit, all, { tagged, tags, findings }) : tags.warnings,
  };
}

/** The metrics of the population's trials whose standings are wanted. A trial may stand for others, as in `bySystem`. */
export function cellsWhere(
  { bySystem }: ScoreState,
  isWanted: (standing: Standing, trial: TrialSummary) => boolean,
): { trial: TrialSummary; metric: string; standing: Standing }[] {
  const cells: ReturnType<typeof cellsWhere> = [];
  for (const { trial, standings } of bySystem) {
    for (const metric in standings) {
      const standing = standings[metric] as Standing;
      if (isWanted(standing, trial)) cells.push({ trial, metric, standing });
    }
  }
  return cells;
}

/** The inputs of any of a task's corrections. Each has all of the task's receipts. */
export function gateOf({ correctionsOf }: AuditState, task: string): Correction['gate'] {
  return correctionsOf(task).find(({ gate }) => gate)?.gate;
}

/** The correction that a standing's reason is about. */
export function correctionBehind<C extends CorrectionSummary>(
  { correctionsOf }: AuditState<C>,
  trial: Pick<TrialSummary, 'task'>,
  { finding }: Pick<Standing, 'finding'>,
): C | undefined {
  return correctionsOf(trial.task).find(({ purpose, own }) =>
    finding === undefined ? purpose === 'defects' : own.some(({ id }) => id === finding),
  );
}

function lookup(
  corrections: readonly CorrectionSummary[],
  ...purposes: Correction['purpose'][]
): (trial: TrialSummary, metric: string) => Tried[] {
  const indexed = corrections
    .filter(({ purpose }) => purposes.includes(purpose))
    .map((correction) => ({ correction, byTrial: groupBy(correction.trials, ({ trial }) => trial) }));
  const byTask = groupBy(indexed, ({ correction }) => correction.task);
  return (trial, metric) =>
    byTask.get(trial.task)?.map(({ correction, byTrial }) => ({
      correction: correction.state,
      comparison: byTrial.get(trial.id)?.find((one) => one.metric === metric),
      directions: correction.own.map(({ direction }) => direction),
      cause: correction.own[0]?.cause,
      finding: correction.own[0]?.id,
    })) ?? [];
}

function warningsOf(
  audit: Audit,
  all: TrialSet,
  { tagged, tags, findings }: Pick<AuditState, 'tagged' | 'tags' | 'findings'>,
): string[] {
  const held = new Set(tagged.map(({ id }) => id));
  const strays = tags.taggedIds().filter((id) => !held.has(id));
  const lapsed = tagged.filter((trial) => tags.records(trial).length === 0).map(({ id }) => id);
  // A pattern names a task, or else a source or system, so a trial of each is enough to try it on.
  const examples = [...all.bunches(), ...all.bunches({ keyOf: () => '', perTask: true })].map(({ trial }) => trial);
  const tasks = new Set(examples.map(({ task }) => task));
  const patterns = all.size > 0 ? unmatchedPatterns(audit.settings.population, examples) : [];
  return [
    ...tags.warnings,
    ...patterns.map((problem) => `${audit.paths.settings}: ${problem}.`),
    ...(strays.length > 0
      ? [`Tags name ${count(strays.length, 'trial')} that no source holds: ${sample(strays)}.`]
      : []),
    ...(lapsed.length > 0 ? [`The tags of ${sample(lapsed)} have lapsed: they judged another submission.`] : []),
    ...findings
      .filter(({ task }) => !tasks.has(task))
      .map(({ file, task, tasks: many }) =>
        many
          ? `${file}: no task with ingested trials matches ${sample(many)}.`
          : `${file} is about "${task}", which has no ingested trials.`,
      ),
  ];
}
