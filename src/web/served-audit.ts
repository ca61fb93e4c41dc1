import type { TrialSummary } from '../audit/trial.js';
import { ALL_TASKS, type Finding, readFindings } from '../corrections/finding.js';
import { TagBook } from '../review/tag-book.js';
import type { Reviewer } from '../review/tag-log.js';
import { type ReviewerOptions, reviewerOf } from '../review/tagging.js';
import type { StoredJudgements } from '../scoring/kept-answer.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { digestOf, digestOfValue } from '../support/digest.js';
import { fileNameFor } from '../support/disk.js';
import { once } from '../support/on-first-use.js';
import { Recent } from '../support/recent.js';
import { TaskReader } from '../triage/views.js';
import { BackgroundRerun } from './background-rerun.js';
import type { PagedLog } from './evidence/log.js';
import { diskStamp, EntryStamps } from './stamps.js';
import { Totals } from './totals.js';
import { BackgroundTriage } from './triage.js';

export interface ServeOptions extends ReviewerOptions {
  /** Withholds others' tags, all suggestions, and whatever follows from them. */
  blind?: boolean;
  /** For reruns. No request can choose it. */
  executor?: string;
  jobs?: number;
}

export interface TaskAtHand {
  reader: TaskReader;
  /** Why its files are not at hand. */
  problems: string[];
}

/** An audit as served to one reviewer, with the caches that keep requests quick. */
export class ServedAudit {
  readonly audit: Audit;
  readonly reviewer: Reviewer;
  readonly blind: boolean;
  readonly triage: BackgroundTriage;
  readonly runner: BackgroundRerun;
  readonly totals: Totals;
  readonly logs = new Recent<PagedLog | undefined>(3);
  readonly #tasks = new Recent<Promise<TaskAtHand>>(12);
  #findings: { revision: string; read: () => Finding[] } | undefined;
  readonly #findingStamps: EntryStamps;
  readonly #runStamps: EntryStamps;
  #catalog: string | undefined;
  #stampOfTask: (task: string) => string = () => '';
  #tags: { revision: string; book: TagBook } | undefined;
  #trials: Map<string, TrialSummary> | undefined;

  constructor(audit: Audit, options: ServeOptions) {
    this.audit = audit;
    this.reviewer = reviewerOf(audit, options);
    this.blind = options.blind ?? false;
    this.#findingStamps = new EntryStamps(audit.paths.corrections, 3);
    this.#runStamps = new EntryStamps(audit.paths.runs, 0);
    this.totals = new Totals(audit);
    this.triage = new BackgroundTriage(audit);
    // A rerun may have read whole files from the environment.
    this.runner = new BackgroundRerun(audit, options, ({ task, trial }) => {
      this.#tasks.clear();
      // What an experiment found out is among the suggestions.
      if (trial) this.triage.renew(task);
    });
  }

  /** The name that a new draft bears, if the reviewer is a model. */
  get drafter(): string | undefined {
    return this.reviewer.kind === 'model' ? this.reviewer.reviewer : undefined;
  }

  /** Changes whenever a tag file or `audit.toml` does, whoever wrote it. */
  revision(): string {
    const { tags, settings } = this.audit.paths;
    return digestOfValue([diskStamp(settings), diskStamp(tags, 1)]);
  }

  /** Changes whenever a finding, one of its files or a task's receipts do. */
  findingsRevision(): string {
    const [ofFindings, ofRuns] = [this.#findingStamps.now(), this.#runStamps.now()];
    const revision = digestOf([...ofFindings].join());
    // What a tag counts for, and the name of its finding, follow the findings.
    if (revision !== this.#findings?.revision) {
      this.#tags = undefined;
      this.#findings = { revision, read: once(() => readFindings(this.audit)) };
    }
    this.#stampOfTask = (task) =>
      [ofFindings.get(fileNameFor(task)), ofFindings.get(ALL_TASKS), ofRuns.get(fileNameFor(task))].join();
    return digestOf(revision + [...ofRuns].join());
  }

  /** The findings and tags as they are on disk, with a stamp of each task's files of findings and receipts. */
  fresh(): StoredJudgements & { stampOfTask: (task: string) => string } {
    // A finding for many tasks is read as one for each task of the catalog.
    const catalog = this.audit.catalog.revision();
    if (catalog !== this.#catalog) this.#findings = undefined;
    this.#catalog = catalog;
    const ofFindings = this.findingsRevision();
    const [findings, tags] = [this.#findings?.read() ?? [], this.tags()];
    return { findings, tags, revision: ofFindings + this.#tags?.revision, stampOfTask: this.#stampOfTask };
  }

  tags(): TagBook {
    const revision = this.revision();
    if (this.#tags?.revision !== revision) {
      this.audit.reloadSettings();
      this.#tags = { revision, book: new TagBook(this.audit) };
    }
    return this.#tags.book;
  }

  trials(): Map<string, TrialSummary> {
    this.#trials ??= new Map(this.audit.catalog.summaries().map((trial) => [trial.id, trial]));
    return this.#trials;
  }

  startTriage(): void {
    // Failure groups follow from the rules and are titled by them, so a blind reviewer gets neither.
    if (!this.blind) this.triage.include(unique([...this.trials().values()].map(({ task }) => task)).sort());
  }

  task(id: string): Promise<TaskAtHand> {
    return this.#tasks.get(id, async () => {
      const met: string[] = [];
      const reader = await TaskReader.open(this.audit, id, (problem) => met.length > 0 || met.push(problem));
      const absent = `The files of ${id} were not ingested. Run "rescore ingest PATH --tasks FOLDER".`;
      return { reader, problems: reader.opened ? [] : met.length > 0 ? met : [absent] };
    });
  }

  /** Called when the page loads, so that a reload shows what was ingested meanwhile. */
  forget(): void {
    this.audit.reloadSettings();
    this.#trials = undefined;
    this.#tasks.clear();
    this.#findings = undefined;
    this.totals.forget();
    this.logs.clear();
  }

  async close(): Promise<void> {
    this.triage.stop();
    await this.runner.stop();
  }
}
