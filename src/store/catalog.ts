import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type Database from 'better-sqlite3';
import type { Task } from '../audit/task.js';
import type { SubmissionRef, Trial, TrialSummary } from '../audit/trial.js';
import { portablePath } from '../audit/workspace.js';
import { type Connection, openDatabase } from './database.js';
import { Memos } from './memos.js';
import { PACKING_VERSION, type PackedSummaries, packSummaries } from './packed-summaries.js';
import { TrialSet } from './trial-set.js';

/** Something that ingest could not read (`skipped`), or read with a doubt (`warning`). */
export interface Problem {
  level: 'skipped' | 'warning';
  /** Shared by problems of one kind, so that they can be counted together. */
  reason: string;
  place: string;
  detail?: string;
}

export interface IngestedSource {
  name: string;
  position: number;
  /** A digest of the source's entry in `audit.toml`, to detect an edit. */
  signature: string;
  format: string;
  /** The absolute path that its trials' locations are relative to. */
  root: string;
  problems: Problem[];
}

interface SummaryRow {
  id: string;
  task: string;
  part: string | null;
  system: string;
  model: string;
  source: string;
  verdicts: string;
  exclusion: string | null;
  submission_kind: SubmissionRef['kind'] | null;
  submission_digest: string;
  submission_bytes: number;
  began_in: string | null;
}

type StoredTrial = SummaryRow & { required_tests: string | null; detail: string };

const SUMMARY_COLUMNS =
  'id, task, part, system, model, source, verdicts, exclusion, submission_kind, submission_digest, submission_bytes, began_in';

const SUMMARIES_MEMO = 'summaries';
/** New with every packing of the summaries, and so whenever the catalog has changed. */
const REVISION_MEMO = 'revision';

/** The index of what was ingested. It holds nothing that the archives and `audit.toml` cannot give again. */
export class Catalog {
  readonly memos: Memos;
  readonly #db: Connection;
  readonly #workspace: string;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(file: string, workspace: string) {
    this.#db = openDatabase(file);
    this.memos = new Memos(this.#db);
    this.#workspace = workspace;
  }

  close(): void {
    this.#db.close();
  }

  /** Other commands see all of the work or none of it. */
  async transaction<T>(work: () => Promise<T>): Promise<T> {
    this.#db.exec('BEGIN IMMEDIATE');
    try {
      const result = await work();
      this.#packedSummaries();
      this.#db.exec('COMMIT');
      return result;
    } finally {
      if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
    }
  }

  sources(): IngestedSource[] {
    type Row = Omit<IngestedSource, 'problems'> & { problems: string };
    return this.#all<Row>('SELECT * FROM sources ORDER BY position').map((row) => ({
      ...row,
      root: path.resolve(this.#workspace, row.root),
      problems: JSON.parse(row.problems),
    }));
  }

  sourceFormats(): string[] {
    return this.#sql('SELECT format FROM sources').pluck().all() as string[];
  }

  rootOf(source: string): string | undefined {
    const root = this.#sql('SELECT root FROM sources WHERE name = ?').pluck().get(source) as string | undefined;
    return root === undefined ? undefined : path.resolve(this.#workspace, root);
  }

  putSource(source: IngestedSource): void {
    this.memos.forget(SUMMARIES_MEMO);
    this.#sql('INSERT OR REPLACE INTO sources VALUES (@name, @position, @signature, @format, @root, @problems)').run({
      ...source,
      root: portablePath(this.#workspace, source.root),
      problems: JSON.stringify(source.problems),
    });
  }

  removeSource(name: string): void {
    this.memos.forget(SUMMARIES_MEMO);
    this.#sql('DELETE FROM trials WHERE source = ?').run(name);
    this.#sql('DELETE FROM tasks WHERE source = ?').run(name);
    this.#sql('DELETE FROM sources WHERE name = ?').run(name);
  }

  /** Where two sources have a task of one id, the earlier source's is used. */
  tasks(): Task[] {
    // With min(), SQLite takes the other columns from the row that holds the minimum.
    return this.#tasks('GROUP BY id ORDER BY id');
  }

  task(id: string): Task | undefined {
    return this.#tasks('WHERE id = ? GROUP BY id', id)[0];
  }

  addTask(source: string, task: Task): void {
    this.memos.forget(SUMMARIES_MEMO);
    const record = JSON.stringify({ ...task, path: portablePath(this.#workspace, task.path) });
    this.#sql('INSERT INTO tasks VALUES (?, ?, ?)').run(task.id, source, record);
  }

  /** Changes whenever a source, a task or a trial does. */
  revision(): string {
    const isPacked = (): boolean => this.memos.has(SUMMARIES_MEMO, PACKING_VERSION);
    if (!isPacked()) this.#packedSummaries();
    // An index that cannot be written has no revision, and none that is made up is seen twice.
    return (isPacked() && this.memos.get<string[]>(REVISION_MEMO, PACKING_VERSION)?.[0]) || randomUUID();
  }

  /** Every trial, in the order of ingest. */
  summaries(): TrialSummary[] {
    return this.trialSet().toArray();
  }

  /** The same, for selecting and counting. */
  trialSet(): TrialSet {
    return TrialSet.unpack(this.#packedSummaries());
  }

  trial(id: string): Trial | undefined {
    return this.#trials('WHERE id = ?', id)[0];
  }

  trialsOfTask(task: string): Trial[] {
    return this.#trials('WHERE task = ? ORDER BY id', task);
  }

  trialIdsOfTask(task: string): string[] {
    return this.#sql('SELECT id FROM trials WHERE task = ?').pluck().all(task) as string[];
  }

  trialIdsContaining(text: string): string[] {
    const rows = this.#all<{ id: string }>('SELECT id FROM trials WHERE instr(id, ?) > 0 ORDER BY id', text);
    return rows.map((row) => row.id);
  }

  /** Trials that the archive gave this name and content. */
  copiesOf(name: string, fingerprint: string): Trial[] {
    return this.#trials('WHERE name = ? AND fingerprint = ?', name, fingerprint);
  }

  /** For each set of required ids seen in a task's trials: one such trial, and how many there are. */
  requiredTestSets(): { task: string; digest: string; trial: string; trials: number }[] {
    return this.#all(
      `SELECT task, required_tests AS digest, min(id) AS trial, count(*) AS trials FROM trials
       WHERE required_tests IS NOT NULL GROUP BY task, required_tests`,
    );
  }

  /** Returns false, and adds nothing, if the id is taken. */
  addTrial(trial: Trial, name: string, fingerprint: string | undefined): boolean {
    const {
      id,
      source,
      task,
      part,
      system,
      model,
      verdicts,
      exclusion,
      submission,
      beganIn,
      requiredTests,
      ...detail
    } = trial;
    const insert = this.#sql(`INSERT INTO trials VALUES (${'?, '.repeat(15)}?) ON CONFLICT (id) DO NOTHING`);
    const identity = [id, name, fingerprint, source, task, part, system, model];
    const stored = [submission?.kind, submission?.digest, submission?.bytes, beganIn];
    const values = [...identity, JSON.stringify(verdicts), exclusion, ...stored, requiredTests, JSON.stringify(detail)];
    this.memos.forget(SUMMARIES_MEMO);
    return insert.run(values.map((value) => value ?? null)).changes === 1;
  }

  #packedSummaries(): PackedSummaries {
    const kept = this.memos.getBinary<PackedSummaries>(SUMMARIES_MEMO, PACKING_VERSION);
    if (kept) return kept;
    const packAndKeep = (): PackedSummaries => {
      const packed = packSummaries(this.#summaryRows());
      this.memos.putBinary(SUMMARIES_MEMO, PACKING_VERSION, packed);
      this.memos.put(REVISION_MEMO, PACKING_VERSION, [randomUUID()]);
      return packed;
    };
    // Without the lock, another command could change the trials between the reading and the keeping.
    return this.#db.inTransaction
      ? packAndKeep()
      : (this.memos.ifWritable(packAndKeep) ?? packSummaries(this.#summaryRows()));
  }

  *#summaryRows(): Generator<TrialSummary> {
    const rows = this.#sql(`SELECT ${SUMMARY_COLUMNS} FROM trials ORDER BY rowid`).iterate();
    for (const row of rows) yield summaryOf(row as SummaryRow);
  }

  #tasks(clause: string, ...values: string[]): Task[] {
    const sql = `SELECT record, min(position) FROM tasks JOIN sources ON name = source ${clause}`;
    return this.#all<{ record: string }>(sql, ...values).map(({ record }) => {
      const task: Task = JSON.parse(record);
      return { ...task, path: path.resolve(this.#workspace, task.path) };
    });
  }

  #trials(clause: string, ...values: string[]): Trial[] {
    return this.#all<StoredTrial>(`SELECT * FROM trials ${clause}`, ...values).map((row) => ({
      ...summaryOf(row),
      requiredTests: row.required_tests ?? undefined,
      ...JSON.parse(row.detail),
    }));
  }

  #all<Row>(sql: string, ...values: string[]): Row[] {
    return this.#sql(sql).all(...values) as Row[];
  }

  #sql(sql: string): Database.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#db.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

function summaryOf(row: SummaryRow): TrialSummary {
  return {
    id: row.id,
    task: row.task,
    part: row.part ?? undefined,
    system: row.system,
    model: row.model,
    source: row.source,
    verdicts: JSON.parse(row.verdicts),
    exclusion: row.exclusion ?? undefined,
    beganIn: row.began_in ?? undefined,
    submission: row.submission_kind
      ? { kind: row.submission_kind, digest: row.submission_digest, bytes: row.submission_bytes }
      : undefined,
  };
}
