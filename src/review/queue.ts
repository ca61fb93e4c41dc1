import { selected } from '../audit/population.js';
import { type Outcome, outcomeOf, type TrialSummary } from '../audit/trial.js';
import type { Audit } from '../store/audit.js';
import { groupBy, unique } from '../support/collections.js';
import { type Judgement, judge } from './judgement.js';
import { inOrder, origins } from './queue-order.js';
import type { RuleName } from './suggestion.js';
import { TagBook } from './tag-book.js';
import { taskSuspicion } from './task-suspicion.js';
import { readTriaged, stampOf, type Triaged } from './triage-cache.js';

export interface QueueFilter {
  /** Names or `*` patterns. */
  tasks?: string[];
  systems?: string[];
  sources?: string[];
  /** Null selects the unreviewed. */
  tags?: Judgement[];
  reviewer?: string;
  /** Only trials for which one of these rules has a suggestion. */
  rules?: RuleName[];
  /** The ids of groups of like failures. */
  groups?: string[];
  /** Failures by default. */
  outcomes?: Outcome[];
  /** Also list trials outside the population. */
  everySource?: boolean;
}

export interface QueueItem {
  trial: string;
  task: string;
  part?: string;
  system: string;
  source: string;
  outcome: Outcome;
  tag: Judgement;
  /** What models say, where their tags do not count. */
  modelTag?: Judgement;
  reviewers: string[];
  note?: string;
  submission: 'present' | 'empty' | 'absent';
  /** Whether triage has seen it. Until then it has no rules and no group. */
  triaged: boolean;
  /** The rules that have a suggestion, the likeliest to matter first. */
  rules: RuleName[];
  /** What the first of them says. */
  suggestion?: string;
  group?: string;
  groupTitle?: string;
  /** The earlier part of its attempt in which all of its failures began, and the trial of that part. */
  beganIn?: string;
  under?: string;
}

export function populationOf(audit: Audit, trials: TrialSummary[] = audit.catalog.summaries()): TrialSummary[] {
  return selected(trials, audit.settings.population);
}

/** The trials to review, the likeliest to matter first. It uses what the last triage found, and runs no rule itself. */
export function queue(audit: Audit, filter: QueueFilter = {}, tags: TagBook = new TagBook(audit)): QueueItem[] {
  const { tasks, systems, sources, outcomes = ['fail'] } = filter;
  const trials = filter.everySource ? audit.catalog.summaries() : populationOf(audit);
  const listed = selected(trials, { tasks, systems, sources }).filter((trial) => outcomes.includes(outcomeOf(trial)));
  const under = origins(listed, (task) => audit.catalog.trialsOfTask(task));
  const isWanted = (item: QueueItem): boolean =>
    (filter.tags?.includes(item.tag) ?? true) &&
    (filter.reviewer === undefined || item.reviewers.includes(filter.reviewer)) &&
    (filter.rules?.some((rule) => item.rules.includes(rule)) ?? true) &&
    (filter.groups?.includes(item.group ?? '') ?? true);
  const items: QueueItem[] = [];
  // Task by task, as they are ordered and printed, which keeps a long queue's items together in memory.
  for (const [task, own] of groupBy(listed, (trial) => trial.task)) {
    const triaged = readTriaged(audit, task);
    for (const trial of own) {
      const item = itemOf(trial, tags, triaged.get(trial.id), trial.beganIn && under.get(trial.id));
      if (isWanted(item)) items.push(item);
    }
  }
  return inOrder(items, taskSuspicion(trials));
}

function itemOf(trial: TrialSummary, tags: TagBook, cached: Triaged | undefined, under: string | undefined): QueueItem {
  const triaged = cached && cached.stamp === stampOf(trial) ? cached : undefined;
  const records = tags.records(trial);
  const counted = records.length > 0 ? tags.counted(trial) : records;
  const uncounted = records.length > 0 ? records.filter((record) => !counted.includes(record)) : records;
  return {
    trial: trial.id,
    task: trial.task,
    part: trial.part,
    system: trial.system,
    source: trial.source,
    outcome: outcomeOf(trial),
    tag: tags.judgement(trial),
    modelTag: uncounted.length > 0 ? judge(uncounted, []) : undefined,
    reviewers: records.length > 0 ? unique(records.map((record) => record.reviewer)) : [],
    note: records.findLast((record) => record.note)?.note,
    submission: !trial.submission ? 'absent' : trial.submission.bytes === 0 ? 'empty' : 'present',
    triaged: triaged !== undefined,
    rules: triaged?.suggestions.map(({ rule }) => rule) ?? [],
    suggestion: triaged?.suggestions[0]?.summary,
    group: triaged?.group?.id,
    groupTitle: triaged?.group?.title,
    beganIn: trial.beganIn,
    under,
  };
}
