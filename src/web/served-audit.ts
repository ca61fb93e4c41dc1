import path from 'node:path';
import type { TrialSummary } from '../audit/trial.js';
import type { Finding } from '../corrections/finding.js';
import { assessCorrections } from '../planning/corrections.js';
import { TagBook } from '../review/tag-book.js';
import type { Reviewer } from '../review/tag-log.js';
import { type ReviewerOptions, reviewerOf } from '../review/tagging.js';
import type { AuditState } from '../scoring/state.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { digestOfValue } from '../support/digest.js';
import { fileNameFor } from '../support/disk.js';
import { Recent } from '../support/recent.js';
import { TaskReader } from '../triage/views.js';
import { BackgroundRerun } from './background-rerun.js';
import type { PagedLog } from './evidence/log.js';
import { diskStamp } from './stamps.js';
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

type AssessedTask = Pick<AuditState, 'findings' | 'corrections'>;

/** An audit as served to one reviewer, with the caches that keep requests quick. */
export class ServedAudit {
  readonly audit: Audit;
  readonly reviewer: Reviewer;
  readonly blind: boolean;
  readonly triage: BackgroundTriage;
  readonly runner: BackgroundRerun;
  readonly logs = new Recent<PagedLog | undefined>(3);
  readonly #tasks = new Recent<Promise<TaskAtHand>>(12);
  readonly #assessed = new Map<string, AssessedTask & { stamp: string }>();
  #findings: string | undefined;
  #tags: { revision: string; book: TagBook } | undefined;
  #trials: Map<string, TrialSummary> | undefined;

  constructor(audit: Audit, options: ServeOptions) {
    this.audit = audit;
    this.reviewer = reviewerOf(audit, options);
    this.blind = options.blind ?? false;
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
    const { corrections, runs } = this.audit.paths;
    const revision = digestOfValue([diskStamp(corrections, 4), diskStamp(runs, 1)]);
    // What a tag counts for, and the name of its finding, follow the findings.
    if (revision !== this.#findings) this.#tags = undefined;
    this.#findings = revision;
    return revision;
  }

  /** As `tags`, after a look at the findings too. */
  freshTags(): TagBook {
    this.findingsRevision();
    return this.tags();
  }

  /** A task's corrections, assessed again only when its findings, tags or receipts or the settings have changed. */
  async assessed(task: string, findings: Finding[], tags: TagBook): Promise<AssessedTask> {
    const { settings, runs } = this.audit.paths;
    const stamp = digestOfValue([
      [diskStamp(settings), diskStamp(path.join(runs, fileNameFor(task)), 2)],
      findings.map(({ file }) => [file, diskStamp(path.dirname(file), 3)]),
      tags.taggedIds().flatMap((id) => {
        const trial = this.trials().get(id);
        return trial?.task === task ? tags.records(trial).map((record) => record.id) : [];
      }),
    ]);
    const known = this.#assessed.get(task);
    if (known?.stamp === stamp) return known;
    const assessed = { stamp, findings, corrections: await assessCorrections(this.audit, findings, tags) };
    this.#assessed.set(task, assessed);
    return assessed;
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
    this.#assessed.clear();
    this.logs.clear();
  }

  async close(): Promise<void> {
    this.triage.stop();
    await this.runner.stop();
  }
}
