import { unmatchedPatterns } from '../audit/population.js';
import type { TrialSummary, Verdicts } from '../audit/trial.js';
import { type Finding, readFindings } from '../corrections/finding.js';
import { assessCorrections, type Correction, type FindingState, findingStates } from '../rerun/corrections.js';
import type { TrialComparison } from '../rerun/rules/assess.js';
import { populationOf } from '../review/queue.js';
import { TagBook } from '../review/tag-book.js';
import type { Audit } from '../store/audit.js';
import { groupBy } from '../support/collections.js';
import { count, sample } from '../support/text.js';
import { type ScoredTrial, standingOf, type Tried } from './outcomes.js';

/** Everything that follows from an audit's files at one moment. None of it is ever stored. */
export interface AuditState {
  tags: TagBook;
  findings: Finding[];
  findingStates: FindingState[];
  corrections: Correction[];
  /** Every ingested trial. */
  trials: TrialSummary[];
  /** Those of them that have a record of a tag, whether or not it counts. */
  tagged: TrialSummary[];
  /** The trials that `audit.toml` selects, excluded ones among them. */
  population: ScoredTrial[];
  /** Any trial's standing, in the population or not. */
  scored(trial: TrialSummary): ScoredTrial;
  /** Things that are probably mistakes. */
  warnings: string[];
}

/** With `task`, only that task's findings and trials are looked at. `supposing` stands in for the findings on disk. */
export async function deriveState(
  audit: Audit,
  { task, supposing }: { task?: string; supposing?: Finding[] } = {},
): Promise<AuditState> {
  const tags = new TagBook(audit);
  const findings = (supposing ?? readFindings(audit)).filter((finding) => task === undefined || finding.task === task);
  return stateOf(audit, { tags, findings, corrections: await assessCorrections(audit, findings, tags) }, task);
}

/** The state that follows from corrections that were assessed already. */
export function stateOf(
  audit: Audit,
  { tags, findings, corrections }: Pick<AuditState, 'tags' | 'findings' | 'corrections'>,
  task?: string,
): AuditState {
  const trials = task === undefined ? audit.catalog.summaries() : audit.catalog.trialsOfTask(task);
  const [defects, ambiguities] = [lookup(corrections, 'defects'), lookup(corrections, 'ambiguities')];
  const standingsOf = (trial: TrialSummary): ScoredTrial['standings'] => {
    const standings: ScoredTrial['standings'] = {};
    for (const [metric, archived] of Object.entries(trial.verdicts)) {
      standings[metric] = standingOf(
        archived,
        tags.judgement(trial, metric),
        defects(trial, metric),
        ambiguities(trial, metric),
      );
    }
    return standings;
  };
  const [taggedIds, corrected] = [new Set(tags.taggedIds()), new Set(corrections.map((one) => one.task))];
  const tagged = trials.filter(({ id }) => taggedIds.has(id));
  // With no tag and no correction, standings follow from the verdicts alone. That is most of a large archive.
  const untouched = new Map<Verdicts, ScoredTrial['standings']>();
  const scored = (trial: TrialSummary): ScoredTrial => {
    if (taggedIds.has(trial.id) || corrected.has(trial.task)) return { trial, standings: standingsOf(trial) };
    let standings = untouched.get(trial.verdicts);
    if (!standings) {
      standings = standingsOf(trial);
      untouched.set(trial.verdicts, standings);
    }
    return { trial, standings };
  };
  return {
    tags,
    findings,
    findingStates: findingStates(findings, corrections),
    corrections,
    trials,
    tagged,
    population: populationOf(audit, trials).map(scored),
    scored,
    warnings: task === undefined ? warningsOf(audit, { trials, tagged, tags, findings }) : tags.warnings,
  };
}

function lookup(
  corrections: readonly Correction[],
  purpose: Correction['purpose'],
): (trial: TrialSummary, metric: string) => Tried | undefined {
  const byTask = new Map<string, { correction: Correction; byTrial: Map<string, TrialComparison[]> }>();
  for (const correction of corrections.filter((candidate) => candidate.purpose === purpose)) {
    byTask.set(correction.task, { correction, byTrial: groupBy(correction.trials, ({ trial }) => trial) });
  }
  return (trial, metric) => {
    const found = byTask.get(trial.task);
    return (
      found && {
        correction: found.correction.state,
        comparison: found.byTrial.get(trial.id)?.find((one) => one.metric === metric),
      }
    );
  };
}

function warningsOf(
  audit: Audit,
  { trials, tagged, tags, findings }: Pick<AuditState, 'trials' | 'tagged' | 'tags' | 'findings'>,
): string[] {
  const held = new Set(tagged.map(({ id }) => id));
  const strays = tags.taggedIds().filter((id) => !held.has(id));
  const lapsed = tagged.filter((trial) => tags.records(trial).length === 0).map(({ id }) => id);
  const tasks = new Set<string>();
  for (const { task } of findings.length > 0 ? trials : []) tasks.add(task);
  const patterns = trials.length > 0 ? unmatchedPatterns(audit.settings.population, trials) : [];
  return [
    ...tags.warnings,
    ...patterns.map((problem) => `${audit.paths.settings}: ${problem}.`),
    ...(strays.length > 0
      ? [`Tags name ${count(strays.length, 'trial')} that no source holds: ${sample(strays)}.`]
      : []),
    ...(lapsed.length > 0 ? [`The tags of ${sample(lapsed)} have lapsed: they judged another submission.`] : []),
    ...findings
      .filter(({ task }) => !tasks.has(task))
      .map(({ file, task }) => `${file} is about "${task}", which has no ingested trials.`),
  ];
}
