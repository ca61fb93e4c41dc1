import { selector } from '../audit/population.js';
import { type Outcome, outcomeOf, type TrialSummary } from '../audit/trial.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { compareText } from '../support/text.js';
import { type Judgement, judge } from './judgement.js';
import { TagBook } from './tag-book.js';

export interface QueueFilter {
  /** Names or `*` patterns. */
  tasks?: string[];
  systems?: string[];
  sources?: string[];
  /** Null selects the unreviewed. */
  tags?: Judgement[];
  reviewer?: string;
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
}

export function populationOf(audit: Audit, trials: TrialSummary[] = audit.catalog.summaries()): TrialSummary[] {
  return trials.filter(selector(audit.settings.population));
}

/** The trials to review: unreviewed first, then disputed, and each of those by task. */
export function queue(audit: Audit, filter: QueueFilter = {}, tags: TagBook = new TagBook(audit)): QueueItem[] {
  const { tasks, systems, sources, outcomes = ['fail'] } = filter;
  const rank = ({ tag }: QueueItem): number => (tag === null ? 0 : tag === 'disputed' ? 1 : 2);
  return (filter.everySource ? audit.catalog.summaries() : populationOf(audit))
    .filter((trial) => outcomes.includes(outcomeOf(trial)))
    .filter(selector({ tasks, systems, sources }))
    .map((trial) => itemOf(trial, tags))
    .filter((item) => filter.tags?.includes(item.tag) ?? true)
    .filter((item) => filter.reviewer === undefined || item.reviewers.includes(filter.reviewer))
    .sort((a, b) => rank(a) - rank(b) || compareText(a.task, b.task) || compareText(a.trial, b.trial));
}

function itemOf(trial: TrialSummary, tags: TagBook): QueueItem {
  const records = tags.records(trial);
  const counted = tags.counted(trial);
  const uncounted = records.filter((record) => !counted.includes(record));
  return {
    trial: trial.id,
    task: trial.task,
    part: trial.part,
    system: trial.system,
    source: trial.source,
    outcome: outcomeOf(trial),
    tag: tags.judgement(trial),
    modelTag: uncounted.length > 0 ? judge(uncounted, []) : undefined,
    reviewers: unique(records.map((record) => record.reviewer)),
    note: records.findLast((record) => record.note)?.note,
    submission: !trial.submission ? 'absent' : trial.submission.bytes === 0 ? 'empty' : 'present',
  };
}
