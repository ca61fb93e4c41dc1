import type { JudgementKind, TagRecord } from '../audit/tag.js';
import { countsTowards, type TrialSummary } from '../audit/trial.js';
import { type Finding, findingCalled, readFindings } from '../corrections/finding.js';
import type { Audit } from '../store/audit.js';
import { groupBy, unique } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { once } from '../support/on-first-use.js';
import {
  isAbout,
  type Judgement,
  judge,
  recordsOn,
  rulingOver,
  settle,
  standingRecords,
  type VoidJudgement,
} from './judgement.js';
import { readTagLog } from './tag-log.js';

type TaggedTrial = Pick<TrialSummary, 'id' | 'task' | 'verdicts' | 'submission'>;

/** An audit's tags and voids as they stand at one moment. Only a caller that asks for voids is given any. */
export class TagBook {
  readonly warnings: string[];
  readonly #audit: Audit;
  readonly #byTrial: Record<JudgementKind, Map<string, TagRecord[]>>;
  readonly #renamed = new Map<TagRecord, TagRecord>();
  /** A finding that is half written stops scoring, but not reviewing. */
  readonly #canReadFindings = once(() => {
    try {
      return !!this.#findings();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return false;
    }
  });
  readonly #findings: () => Map<string, Finding[]>;

  /** `findings` stand in for those on disk. */
  constructor(audit: Audit, findings?: readonly Finding[]) {
    this.#findings = once(() => groupBy(findings ?? readFindings(audit), ({ task }) => task));
    const log = readTagLog(audit.paths.tags);
    this.#audit = audit;
    const byTrial = (question: JudgementKind): Map<string, TagRecord[]> =>
      groupBy(standingRecords(log.records, question), (record) => record.trial);
    this.#byTrial = { tag: byTrial('tag'), void: byTrial('void') };
    this.warnings = log.warnings;
  }

  /** The ids of the trials that have records, whether or not they are ingested. */
  taggedIds(question: JudgementKind = 'tag'): string[] {
    return [...this.#byTrial[question].keys()];
  }

  isTagged(trial: string): boolean {
    return this.#byTrial.tag.has(trial);
  }

  /** As `taggedIds`, for records of either kind. */
  judgedIds(): string[] {
    return unique([...this.taggedIds(), ...this.taggedIds('void')]);
  }

  /** Every reviewer's standing records about the trial's present submission, oldest first. A renamed finding has its new name in them. */
  records(trial: TaggedTrial, question: JudgementKind = 'tag'): TagRecord[] {
    const own = this.#byTrial[question].get(trial.id);
    if (!own) return [];
    const isOnItsPatch = ({ submission }: TagRecord): boolean =>
      trial.submission?.kind === 'tree' && submission === this.#audit.catalog.trial(trial.id)?.facts.patchDigest;
    return own
      .filter((record) => isAbout(record, trial) || isOnItsPatch(record))
      .map((record) => this.#withNewName(trial, record));
  }

  #withNewName(trial: TaggedTrial, record: TagRecord): TagRecord {
    const known = this.#renamed.get(record);
    if (known || !record.finding) return known ?? record;
    const finding = this.findingOf(trial, record) ?? record.finding;
    const named = finding === record.finding ? record : Object.freeze({ ...record, finding });
    this.#renamed.set(record, named);
    return named;
  }

  /** The present name of the finding that a record names. Undefined if it is gone, or the findings cannot be read. */
  findingOf(trial: TaggedTrial, { finding }: TagRecord): string | undefined {
    return finding && this.#canReadFindings() ? this.#finding(trial, finding)?.id : undefined;
  }

  #finding({ task }: TaggedTrial, name: string): Finding | undefined {
    return findingCalled(this.#findings().get(task) ?? [], task, name);
  }

  /** The ruling because of which a plain tag or void does not count. */
  rulingOver(record: TagRecord): TagRecord | undefined {
    if (record.undoes) return undefined;
    return rulingOver(record, this.counted(this.#audit.trial(record.trial), record.void ? 'void' : 'tag'));
  }

  /** Those that `audit.toml` lets count. */
  counted(trial: TaggedTrial, question: JudgementKind = 'tag'): TagRecord[] {
    return this.records(trial, question).filter(
      (record) => record.kind === 'human' || this.#audit.settings.policy.model_tags,
    );
  }

  /** All that the judgements of some tasks' trials follow from, apart from the catalog and the settings. */
  textOn(tasks: readonly string[], trials: readonly string[]): string {
    const findings = this.#canReadFindings() && tasks.map((task) => this.#findings().get(task));
    return JSON.stringify([findings, trials.flatMap((id) => this.#byTrial.tag.get(id) ?? [])]);
  }

  /** The ids of the trials whose tags may not be those that an earlier book had. */
  differingFrom(earlier: TagBook): string[] {
    const [now, then] = [this.#byTrial.tag, earlier.#byTrial.tag];
    if (now === then) return [];
    // A line that was read before gives the same object.
    const differs = (id: string): boolean => {
      const [own, other] = [now.get(id) ?? [], then.get(id) ?? []];
      return own.length !== other.length || own.some((record, index) => record !== other[index]);
    };
    return [...now.keys()].filter(differs).concat([...then.keys()].filter((id) => !now.has(id)));
  }

  /** The digests of the submissions that a trial's records judged, its present one or not. */
  judgedSubmissions(trial: string): string[] {
    return unique(this.#byTrial.tag.get(trial)?.flatMap(({ submission }) => submission ?? []) ?? []);
  }

  /** Of one metric, or of all the trial's failures. */
  judgement(trial: TaggedTrial, metric?: string): Judgement {
    if (!this.#byTrial.tag.has(trial.id)) return null;
    const records = this.#about(trial, metric);
    const failing = records.some((record) => record.tests) ? (this.#audit.catalog.trial(trial.id)?.failing ?? []) : [];
    const relevant = failing.filter((test) => metric === undefined || countsTowards(test, metric)).map(({ id }) => id);
    // Where all of its failing tests are another metric's, so are the tags that name them.
    return judge(
      failing.length > 0 && relevant.length === 0 ? records.filter(({ tests }) => !tests) : records,
      relevant,
    );
  }

  /** It is about the whole trial, on every metric. */
  voidOf(trial: TaggedTrial): VoidJudgement {
    return this.#byTrial.void.has(trial.id) ? settle(this.counted(trial, 'void'), 'void') : null;
  }

  /** The tests that the tags on a metric name. Undefined if one of them is about all of its tests, or there is none. */
  namedTests(trial: TaggedTrial, metric: string): string[] | undefined {
    const records = this.#about(trial, metric);
    return records.length > 0 && records.every(({ tests }) => tests)
      ? records.flatMap(({ tests }) => tests ?? [])
      : undefined;
  }

  #about(trial: TaggedTrial, metric: string | undefined): TagRecord[] {
    const tightens = (id: string): boolean | 'either-way' => {
      const finding = this.#finding(trial, id);
      if (finding?.status !== 'accepted') return false;
      return finding.cause === 'harness' ? 'either-way' : finding.direction === 'tighten';
    };
    return recordsOn(this.counted(trial), trial.verdicts, metric, tightens);
  }
}
