import type { Trial, TrialSummary } from '../audit/trial.js';
import { groupBy } from '../support/collections.js';
import { compareText } from '../support/text.js';
import type { QueueItem } from './queue.js';
import { RULE_NAMES } from './suggestion.js';

/** For each trial whose failures all began in an earlier part, the trial of that part in the same attempt. */
export function origins(trials: readonly TrialSummary[], ofTask: (task: string) => Trial[]): Map<string, string> {
  const inheriting = trials.filter(({ beganIn }) => beganIn !== undefined);
  const pairs = [...groupBy(inheriting, ({ task }) => task).keys()].flatMap((task) => {
    const all = ofTask(task).filter(({ facts }) => facts.attempt !== undefined);
    const keyOf = ({ source, system, facts }: Trial, part: string | undefined): string =>
      JSON.stringify([source, system, facts.attempt, part]);
    const byPart = new Map(all.map((trial) => [keyOf(trial, trial.part), trial.id]));
    return all.flatMap((trial) => {
      const origin = trial.beganIn === undefined ? undefined : byPart.get(keyOf(trial, trial.beganIn));
      return origin === undefined || origin === trial.id ? [] : [[trial.id, origin] as const];
    });
  });
  return new Map(pairs);
}

const naturally = new Intl.Collator('en', { numeric: true }).compare;

/**
 * Unreviewed first, then disputed. Within each: by the best rule that has a suggestion, then by how suspect the task
 * is, with a group's trials together. A trial with `under` follows that trial, and the two are as urgent as either.
 */
export function inOrder(items: readonly QueueItem[], suspicion: ReadonlyMap<string, number>): QueueItem[] {
  const byId = new Map(items.map((item) => [item.trial, item]));
  const headOf = (item: QueueItem): QueueItem => {
    const seen = new Set([item]);
    let head = item;
    for (let above = byId.get(head.under ?? ''); above && !seen.has(above); above = byId.get(head.under ?? '')) {
      seen.add(above);
      head = above;
    }
    return head;
  };
  const urgency = ({ tag }: QueueItem): number => (tag === null ? 0 : tag === 'disputed' ? 1 : 2);
  const sizes = groupBy(items, ({ group }) => group);
  const families = [...groupBy(items, headOf)].map(([head, members]) => ({
    head,
    members: members.sort((a, b) => Number(b === head) - Number(a === head) || naturally(a.trial, b.trial)),
    urgency: Math.min(...members.map(urgency)),
    rule: head.rules[0] ? RULE_NAMES.indexOf(head.rules[0]) : RULE_NAMES.length,
    suspicion: suspicion.get(head.task) ?? 0,
    size: head.group === undefined ? 0 : (sizes.get(head.group)?.length ?? 0),
  }));
  families.sort(
    (a, b) =>
      a.urgency - b.urgency ||
      a.rule - b.rule ||
      b.suspicion - a.suspicion ||
      compareText(a.head.task, b.head.task) ||
      b.size - a.size ||
      compareText(a.head.group ?? '', b.head.group ?? '') ||
      compareText(a.head.trial, b.head.trial),
  );
  return families.flatMap(({ members }) => members);
}
