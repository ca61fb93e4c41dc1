import type { TagRecord } from '../audit/tag.js';
import { countsTowards, type TrialSummary } from '../audit/trial.js';
import type { Audit } from '../store/audit.js';
import { groupBy } from '../support/collections.js';
import { isAbout, type Judgement, judge, standingRecords } from './judgement.js';
import { readTagLog } from './tag-log.js';

/** An audit's tags as they stand at one moment. */
export class TagBook {
  readonly warnings: string[];
  readonly #audit: Audit;
  readonly #byTrial: Map<string, TagRecord[]>;

  constructor(audit: Audit) {
    const log = readTagLog(audit.paths.tags);
    this.#audit = audit;
    this.#byTrial = groupBy(standingRecords(log.records), (record) => record.trial);
    this.warnings = log.warnings;
  }

  /** The ids of the trials that have records, whether or not they are ingested. */
  taggedIds(): string[] {
    return [...this.#byTrial.keys()];
  }

  /** Every reviewer's standing records about the trial's present submission, oldest first. */
  records(trial: TrialSummary): TagRecord[] {
    return this.#byTrial.get(trial.id)?.filter((record) => isAbout(record, trial)) ?? [];
  }

  /** Those that `audit.toml` lets count. */
  counted(trial: TrialSummary): TagRecord[] {
    return this.records(trial).filter((record) => record.kind === 'human' || this.#audit.settings.policy.model_tags);
  }

  /** Of one metric, or of all the trial's failures. */
  judgement(trial: TrialSummary, metric?: string): Judgement {
    if (!this.#byTrial.has(trial.id)) return null;
    const records = this.counted(trial);
    const failing = records.some((record) => record.tests) ? (this.#audit.catalog.trial(trial.id)?.failing ?? []) : [];
    const relevant = failing.filter((test) => metric === undefined || countsTowards(test, metric));
    return judge(
      records,
      relevant.map((test) => test.id),
    );
  }
}
