import type { Audit } from '../store/audit.js';
import { type Reading, readingsOf, taggedTrials } from './readings.js';
import { TagBook } from './tag-book.js';

export interface Dispute {
  trial: string;
  task: string;
  system: string;
  readings: Reading[];
}

/** The trials on which reviewers whose tags count differ, and on which nobody has ruled. */
export function disputes(audit: Audit, tags: TagBook = new TagBook(audit)): Dispute[] {
  return taggedTrials(audit, tags)
    .filter((trial) => tags.judgement(trial) === 'disputed')
    .map((trial) => ({
      trial: trial.id,
      task: trial.task,
      system: trial.system,
      readings: readingsOf(audit, trial, tags.counted(trial)),
    }));
}
