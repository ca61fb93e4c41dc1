import type { TaskFacts, TrialFacts } from '../../audit/facts.js';
import type { ReportSettings } from '../../audit/settings.js';
import type { Audit } from '../../store/audit.js';
import { unique } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { compareText, didYouMean } from '../../support/text.js';
import type { ScoredTrial } from '../outcomes.js';
import type { Scores } from '../score.js';
import type { ScoreState } from '../state.js';
import type { Resampling } from './bootstrap.js';
import { fewTasks, mixedVersions, type ReviewShare, reviewShareOf, unevenReview, unscoredTasks } from './cautions.js';
import { type CitedComparison, compareCited } from './cited.js';
import type { Counting } from './counts.js';
import {
  type ComparableSystems,
  comparableGroups,
  entrantsOf,
  extentOf,
  type FactsOf,
  sharedGroup,
  versionDifference,
  whyApart,
} from './groups.js';
import { type Ranking, rank } from './ranking.js';
import { unequalAttempts } from './unequal-attempts.js';
import { type Split, splitsOf, type Variation, variationsOf } from './variations.js';

const USUAL_SPLITS = ['origin', 'language', 'difficulty'];

export interface GroupStatistics {
  /** A letter, or `shared`. */
  name: string;
  /** Such as `113 tasks`. */
  extent: string;
  systems: string[];
  versions: string[];
  /** One for each metric, the headline first. */
  rankings: Ranking[];
  /** On the headline metric, as are the splits. */
  variations: Variation[];
  splits: Split[];
}

export interface Statistics extends Resampling {
  /** Systems are ranked only within a group. */
  groups: GroupStatistics[];
  /** Why there is more than one group. */
  notRanked: string[];
  /** Every system on the tasks that all share, where that was asked for and there are several groups. */
  shared: GroupStatistics | null;
  cited: CitedComparison[];
  review: ReviewShare[];
  warnings: string[];
}

export interface StatisticsInput {
  population: readonly ScoredTrial[];
  /** In the population or not. */
  ingested: readonly ScoredTrial[];
  excluded: Counting['excluded'];
  scores: Pick<Scores, 'rows' | 'tally'>;
  factsOf: FactsOf;
  taskFacts: ReadonlyMap<string, TaskFacts>;
  settings: ReportSettings;
}

/** `overrides` outrank the `[report]` table of `audit.toml`. */
export function statisticsOf(
  audit: Audit,
  state: ScoreState,
  scores: Scores,
  overrides: ReportSettings = {},
): Statistics {
  const trialFacts = new Map<string, TrialFacts>();
  for (const task of unique(state.population.map(({ trial }) => trial.task))) {
    for (const { id, facts } of audit.catalog.trialsOfTask(task)) trialFacts.set(id, facts);
  }
  const given = Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined));
  const settings = { ...audit.settings.report, ...given };
  return analyse({
    population: state.population,
    ingested: settings.cited?.length ? state.trials.map(state.scored) : [],
    excluded: audit.settings.population.excluded ?? 'omit',
    scores,
    factsOf: ({ id }) => trialFacts.get(id) ?? {},
    taskFacts: new Map(audit.catalog.tasks().map(({ id, facts }) => [id, facts])),
    settings,
  });
}

export function analyse(input: StatisticsInput): Statistics {
  const { population, excluded, scores, factsOf, taskFacts, settings } = input;
  const resampling = { seed: settings.seed ?? 1, resamples: settings.resamples ?? 10_000 };
  const incomplete = new Set(scores.rows.filter((row) => row.uncountedTasks).map(({ system }) => system));
  const entrants = entrantsOf(population).map((entrant) => ({
    ...entrant,
    incomplete: incomplete.has(entrant.system),
  }));
  const groups = comparableGroups(entrants, factsOf);
  checkNames(input, groups);

  const metricsOf = ({ metrics }: ComparableSystems): string[] =>
    metrics.toSorted((a, b) => Number(b === settings.metric) - Number(a === settings.metric));
  const headline = (group: ComparableSystems): Counting => ({ metric: metricsOf(group)[0] as string, excluded });
  const describe = (group: ComparableSystems, name: string): GroupStatistics => {
    const counted = group.entrants.filter((entrant) => !entrant.incomplete);
    const rankings = metricsOf(group).map((metric) => rank(counted, { metric, excluded }, resampling));
    const systems = unique([...(rankings[0]?.systems ?? []), ...group.entrants].map(({ system }) => system));
    const ordered = counted.toSorted((a, b) => systems.indexOf(a.system) - systems.indexOf(b.system));
    return {
      name,
      extent: extentOf(group),
      systems,
      versions: group.versions,
      rankings,
      variations: variationsOf(ordered, headline(group), scores.tally),
      splits: (settings.split ?? USUAL_SPLITS).flatMap((fact) => splitsOf(ordered, headline(group), fact, taskFacts)),
    };
  };

  const [widest, ...others] = groups as [ComparableSystems, ...ComparableSystems[]];
  const wantsShared = settings.shared_tasks === true && others.length > 0;
  const shared = wantsShared ? sharedGroup(groups, factsOf) : undefined;
  const cited = (settings.cited ?? []).map((score) => compareCited(score, input));
  const review = entrants.map(reviewShareOf);
  return {
    ...resampling,
    groups: groups.map((group, index) => describe(group, letterOf(index))),
    notRanked: others.map((group) => whyApart(group, widest)),
    shared: shared ? describe(shared, 'shared') : null,
    cited: cited.flatMap(({ comparisons }) => comparisons),
    review,
    warnings: [
      ...groups.flatMap((group) => [
        ...unequalAttempts(group, headline(group)),
        ...unscoredTasks(group, headline(group)),
        ...fewTasks(group, headline(group)),
        ...mixedVersions(group, factsOf),
      ]),
      ...[...incomplete].map(
        (system) => `The denominator of ${system} is unknown, so its rates are upper bounds and have no statistics.`,
      ),
      ...unevenReview(review),
      ...(wantsShared && !shared ? ['No task and metric is shared by all the systems, so they stay unranked.'] : []),
      ...(shared
        ? [
            ...unique(others.flatMap((group) => versionDifference(group, widest))).map(
              (difference) => `The ranking on shared tasks was made on request, although ${difference}.`,
            ),
            ...fewTasks(shared, headline(shared)).map((warning) => `On the shared tasks: ${warning}`),
          ]
        : []),
      ...cited.flatMap(({ warnings }) => warnings),
    ],
  };
}

/** A to Z, then AA. Letters are used since numbers would suggest a ranking. */
export function letterOf(index: number): string {
  return (index >= 26 ? letterOf(Math.floor(index / 26) - 1) : '') + String.fromCharCode(65 + (index % 26));
}

function checkNames({ settings, taskFacts }: StatisticsInput, groups: readonly ComparableSystems[]): void {
  const check = (what: string, name: string, known: string[], setting: string): void => {
    if (known.includes(name)) return;
    const hint = didYouMean(name, known) || (known.length > 0 ? ` There are: ${known.join(', ')}.` : '');
    throw new UserError(`No ${what} "${name}".${hint} Change --${setting}, or report.${setting} in audit.toml.`);
  };
  if (settings.metric !== undefined)
    check('trial has the metric', settings.metric, unique(groups.flatMap(({ metrics }) => metrics)), 'metric');
  const facts = unique([...taskFacts.values()].flatMap(Object.keys)).sort(compareText);
  for (const fact of settings.split ?? []) check('task has the fact', fact, facts, 'split');
}
