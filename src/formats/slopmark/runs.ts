import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../support/decode.js';
import { isFolder, readInside, resolveInside, walkFolders } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { arrayAt, asText, parseJson, valueAt } from '../../support/json.js';
import { scratchFolder } from '../../support/leftovers.js';
import { decodeSheet } from '../../support/spreadsheet/encoding.js';
import { holdsRecords, readRecordRows } from '../../support/spreadsheet/records.js';
import type { ReadContext } from '../format.js';

/** One file of stored runs. */
export interface RunFile {
  /** Relative to the source. */
  name: string;
  runs: unknown[];
  /** A challenge or a session has these two. */
  manifest?: unknown;
  summaries?: unknown[];
}

const IN_FOLDERS = ['results.json', 'eval-runs.json', 'local.db'];
const CSV_COLUMNS = ['id', 'model', 'model_slug', 'task_id', 'passed', 'score'];
const MORE_COLUMNS = [
  'latency_ms',
  'output',
  'details',
  'domain',
  'error',
  'harness_mode',
  'harness_version',
  'task_prompt',
  'task_pool_version',
];
const HEAD_BYTES = 8192;

function* candidates(root: string): Generator<{ base: string; name: string }> {
  if (!isFolder(root)) return yield { base: path.dirname(root), name: path.basename(root) };
  for (const { folder, entries, prune } of walkFolders(root, () => {})) {
    if (/(^|\/)(node_modules|\.git|\.next)$/.test(folder)) prune();
    for (const entry of entries) {
      if (entry.isFile() && IN_FOLDERS.includes(entry.name))
        yield { base: root, name: path.posix.join(folder, entry.name) };
    }
  }
}

function kindOf(name: string, content: Buffer): 'json' | 'csv' | 'sqlite' | undefined {
  if (content.subarray(0, 15).toString() === 'SQLite format 3') return 'sqlite';
  if (/\.csv$/i.test(name))
    return holdsRecords(decodeText(content.subarray(0, HEAD_BYTES)), CSV_COLUMNS) ? 'csv' : undefined;
  return /\.json$/i.test(name) ? 'json' : undefined;
}

export function detect(root: string): boolean {
  for (const { base, name } of candidates(root)) {
    const content = /\.(json|csv|db|sqlite3?)$/i.test(name) ? readInside(base, name) : undefined;
    const kind = content && kindOf(name, content);
    if (!content || !kind) continue;
    if (kind === 'csv') return true;
    const text = kind === 'json' ? decodeText(content) : content.toString('latin1') + journalOf(base, name);
    if (['model_slug', 'task_id', 'latency_ms'].every((key) => text.includes(key))) return true;
  }
  return false;
}

function journalOf(base: string, name: string): string {
  return readInside(base, `${name}-wal`)?.toString('latin1') ?? '';
}

export async function* readRunFiles(root: string, report: ReadContext['report']): AsyncGenerator<RunFile> {
  for (const { base, name } of candidates(root)) {
    try {
      yield { name, ...(await readRunFile(base, name)) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      report({ level: 'skipped', reason: 'file of runs that cannot be read', place: name, detail: error.message });
    }
  }
}

async function readRunFile(base: string, name: string): Promise<Omit<RunFile, 'name'>> {
  const content = readInside(base, name) ?? Buffer.alloc(0);
  const kind = kindOf(name, content);
  if (kind === 'csv') return { runs: csvRuns(content, name) };
  if (kind === 'sqlite') return { runs: await databaseRuns(base, name) };
  const value = parseJson(content, path.basename(name));
  if (Array.isArray(value)) return { runs: value };
  if (!Array.isArray(valueAt(value, 'runs'))) throw new UserError('it has no "runs"');
  return { runs: arrayAt(value, 'runs'), manifest: valueAt(value, 'manifest'), summaries: arrayAt(value, 'summaries') };
}

function csvRuns(content: Buffer, name: string): unknown[] {
  return readRecordRows(decodeSheet(content, name).text, name, CSV_COLUMNS, MORE_COLUMNS).map((row) => ({
    ...row,
    passed: { true: true, false: false, 1: true, 0: false }[asText(row.passed).trim().toLowerCase()],
    score: Number.parseFloat(row.score ?? ''),
    latency_ms: Number.parseFloat(row.latency_ms ?? ''),
  }));
}

/** Reads a copy, since SQLite writes beside a database even to read it. */
async function databaseRuns(base: string, name: string): Promise<unknown[]> {
  const { default: Database } = await import('better-sqlite3');
  const scratch = scratchFolder('slopmark');
  try {
    for (const suffix of ['', '-wal']) {
      const file = resolveInside(base, name + suffix);
      if (file) fs.copyFileSync(file, path.join(scratch, `runs${suffix}`));
    }
    const database = new Database(path.join(scratch, 'runs'), { readonly: true });
    try {
      // Ordering by rowid fails on a view, which also rules out a view that yields rows without end.
      const rows = database.prepare<[], { passed: unknown }>('SELECT * FROM eval_runs ORDER BY rowid').all();
      return rows.map((row) => ({ ...row, passed: [false, true][Number(row.passed ?? Number.NaN)] }));
    } finally {
      database.close();
    }
  } catch (error) {
    throw new UserError(`its table eval_runs cannot be read: ${messageOf(error)}`);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
