import { selector } from '../audit/population.js';
import type { Verdict } from '../audit/trial.js';
import { ALL_TASKS, type Finding, nameOf, readFindings } from '../corrections/finding.js';
import { withoutIdleCopies } from '../planning/archived-logs.js';
import { assessCorrections } from '../planning/assessments.js';
import type { FindingState } from '../planning/finding-states.js';
import { TagBook } from '../review/tag-book.js';
import { type AuditState, stateOf } from '../scoring/state.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { type KindConflict, kindConflicts } from './kind-conflicts.js';

/** One outcome in the population that moves. */
export interface MovedOutcome {
  trial: string;
  system: string;
  metric: string;
  /** The second only where the first stays. */
  column: 'corrected' | 'testedHypothetical';
  from: Verdict;
  to: Verdict;
  /** Whether a change that had counted is given up. */
  lost: boolean;
}

/** What a change to a finding does, by today's receipts and tags. Nothing is run for it. */
export interface FindingEffect {
  moved: MovedOutcome[];
  /** The other accepted findings whose state changes with it. */
  others: { finding: string; from: FindingState['state']; to: FindingState['state'] }[];
  /** Its own afterwards, one for each task. Empty once it is deleted. */
  states: FindingState[];
  /** The trials that would change only afterwards, and await review. */
  awaitingReview: string[];
  /** Those of its tasks, afterwards. */
  kindConflicts: KindConflict[];
  /** Whether it gives up a change that had counted, or another finding's verification. */
  costly: boolean;
}

type FindingScope = Pick<Finding, 'task' | 'id' | 'tasks'>;

/** What it would do to give a finding these fields, such as `{ status: 'accepted' }`, or to delete it. Nothing is written. */
export async function previewEffect(
  audit: Audit,
  finding: Finding,
  change: Partial<Finding> | 'deleted',
): Promise<FindingEffect> {
  const findings = readFindings(audit);
  const changed = findings.flatMap((one) =>
    one.file !== finding.file ? one : change === 'deleted' ? [] : { ...one, ...change },
  );
  const [before, after] = [await stateFor(audit, finding, findings), await stateFor(audit, finding, changed)];
  return effectBetween(audit, before, after, finding.id);
}

/** Makes any change to a finding, and says what that did. */
export async function withEffect<Result>(
  audit: Audit,
  finding: FindingScope,
  change: () => Result | Promise<Result>,
): Promise<{ result: Result; effect: FindingEffect }> {
  const before = await stateFor(audit, finding, readFindings(audit));
  const result = await change();
  const after = await stateFor(audit, finding, readFindings(audit));
  return { result, effect: effectBetween(audit, before, after, finding.id) };
}

/** Only the finding's task is assessed, unless it is for many. */
async function stateFor(audit: Audit, finding: FindingScope, all: readonly Finding[]): Promise<AuditState> {
  const task = finding.tasks || finding.task === ALL_TASKS ? undefined : finding.task;
  const findings = await withoutIdleCopies(
    audit,
    all.filter((one) => task === undefined || one.task === task),
  );
  const tags = new TagBook(audit, all);
  return stateOf(audit, { tags, findings, corrections: await assessCorrections(audit, findings, tags) }, task);
}

function effectBetween(audit: Audit, before: AuditState, after: AuditState, id: string): FindingEffect {
  const tasks = unique([...before.corrections, ...after.corrections].map(({ task }) => task));
  const cells = tasks
    .flatMap((task) => audit.catalog.trialsOfTask(task))
    .filter(selector(audit.settings.population))
    .flatMap((trial) => {
      const earlier = before.scored(trial).standings;
      return Object.entries(after.scored(trial).standings).map(([metric, now]) => ({
        place: { trial: trial.id, system: trial.system, metric },
        was: earlier[metric] ?? now,
        now,
      }));
    });
  const moved = cells.flatMap(({ place, was, now }): MovedOutcome[] => {
    const column = (['corrected', 'testedHypothetical'] as const).find((one) => was[one] !== now[one]);
    return column ? [{ ...place, column, from: was[column], to: now[column], lost: now[column] === now.archived }] : [];
  });
  const earlier = new Map(before.findingStates.map((one) => [nameOf(one), one.state]));
  const others = after.findingStates.flatMap((one) => {
    const from = earlier.get(nameOf(one)) ?? one.state;
    const isOther = one.id !== id && one.status === 'accepted';
    return isOther && from !== one.state ? { finding: nameOf(one), from, to: one.state } : [];
  });
  const awaiting = cells.filter(({ was, now }) => now.reason === 'awaiting-review' && was.reason !== now.reason);
  return {
    moved,
    others,
    states: after.findingStates.filter((one) => one.id === id),
    awaitingReview: unique(awaiting.map(({ place }) => place.trial)),
    kindConflicts: kindConflicts(audit, after),
    costly: moved.some(({ lost }) => lost) || others.some(({ from }) => from === 'verified'),
  };
}
