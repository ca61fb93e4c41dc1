import path from 'node:path';
import { readSettings, type Settings, type Source } from '../audit/settings.js';
import type { Task } from '../audit/task.js';
import type { Trial } from '../audit/trial.js';
import type { AuditPaths } from '../audit/workspace.js';
import { UserError } from '../support/errors.js';
import { clearLeftovers } from '../support/leftovers.js';
import { didYouMean, sample } from '../support/text.js';
import { Blobs } from './blobs.js';
import { Catalog } from './catalog.js';
import { ReceiptStore } from './receipts.js';

/** An open audit: its paths, settings and stores. Get one from `openAudit`, and close it when done. */
export class Audit {
  readonly paths: AuditPaths;
  readonly catalog: Catalog;
  readonly blobs: Blobs;
  readonly receiptStore: ReceiptStore;
  settings: Settings;
  /** Those that had changed on disk when the audit was opened, and have not been read again. */
  editedSources: Source[] = [];

  constructor(paths: AuditPaths) {
    this.paths = paths;
    this.settings = readSettings(paths.settings);
    this.catalog = new Catalog(paths.database, paths.workspace);
    this.blobs = new Blobs(paths.blobs);
    this.receiptStore = new ReceiptStore(paths.runs);
    for (const folder of [path.dirname(paths.settings), paths.blobs, paths.runs, paths.cache]) clearLeftovers(folder);
  }

  /** @deprecated Use `receiptStore`. */
  get evidence(): ReceiptStore {
    return this.receiptStore;
  }

  reloadSettings(): void {
    this.settings = readSettings(this.paths.settings);
  }

  close(): void {
    this.catalog.close();
  }

  /** A trial by its id, or by an end of its id that follows a separator and fits no other. */
  trial(name: string): Trial {
    const exact = this.catalog.trial(name);
    if (exact) return exact;
    const containing = name === '' ? [] : this.catalog.trialIdsContaining(name);
    const ending = containing.filter((id) => id.endsWith(name) && /[_/:]/.test(id.at(-name.length - 1) ?? ''));
    const only = ending.length === 1 ? this.catalog.trial(ending[0] as string) : undefined;
    if (only) return only;
    const hint =
      containing.length > 0
        ? ` Ids that contain it: ${sample(containing, 5)}.`
        : didYouMean(name, this.catalog.trialIdsContaining(name.slice(0, 3)));
    throw new UserError(`There is no trial "${name}".${hint} "rescore queue" lists the failures.`);
  }

  task(id: string): Task {
    const task = this.catalog.task(id);
    if (task) return task;
    if (this.catalog.trialsOfTask(id).length > 0) {
      throw new UserError(`The files of task "${id}" were not ingested. Run "rescore ingest PATH --tasks FOLDER".`);
    }
    const known = this.catalog.tasks().map((other) => other.id);
    throw new UserError(`There is no task "${id}".${didYouMean(id, known)}`);
  }

  /** The path that a trial's `location` and `files` are relative to. */
  rootOf(trial: Pick<Trial, 'source'>): string {
    const root = this.catalog.rootOf(trial.source);
    if (root === undefined) throw new UserError(`The source "${trial.source}" is no longer in ${this.paths.settings}.`);
    return root;
  }
}
