import fs from 'node:fs';
import Database from 'better-sqlite3';
import { unlessMissing } from '../support/disk.js';
import { checkVersion, codeOf } from '../support/errors.js';
import { migrations } from './migrations.js';

export type Connection = Database.Database;

export const BUSY_WAIT_MS = 60_000;

export function isBusy(error: unknown): boolean {
  return codeOf(error)?.startsWith('SQLITE_BUSY') ?? false;
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error) ?? '');
}

/** Opens the index at the newest version. One that is too damaged to open is replaced by an empty one. */
export function openDatabase(file: string): Connection {
  try {
    return connect(file);
  } catch (error) {
    if (!isDamage(error)) throw error;
    setAside(file);
    return connect(file);
  }
}

/** Reads every page, and sets a damaged index aside. Returns whether it was sound. */
export function checkDatabase(file: string): boolean {
  let db: Connection | undefined;
  try {
    db = connect(file);
    if (db.pragma('integrity_check', { simple: true }) === 'ok') return true;
  } catch (error) {
    if (!isDamage(error)) throw error;
  } finally {
    db?.close();
  }
  setAside(file);
  return false;
}

/** A damaged index is renamed and not deleted, since it may be the only record of an archive that is gone. */
function setAside(file: string): void {
  // The journal is moved first, so that SQLite cannot apply it to a new index.
  for (const suffix of ['-wal', '-shm', ''])
    unlessMissing(() => fs.renameSync(file + suffix, `${file}.damaged${suffix}`));
}

function connect(file: string): Connection {
  const db = new Database(file, { timeout: BUSY_WAIT_MS });
  try {
    const version = (): number => db.pragma('user_version', { simple: true }) as number;
    checkVersion(file, version(), migrations.length);
    useWriteAheadLog(db);
    // A power cut may then cost the last ingest, which is read again, but never the index's integrity.
    db.pragma('synchronous = NORMAL');
    if (version() < migrations.length) {
      db.transaction(() => {
        // Read again under the lock: another command may have migrated meanwhile.
        checkVersion(file, version(), migrations.length);
        for (const migration of migrations.slice(version())) db.exec(migration);
        db.pragma(`user_version = ${migrations.length}`);
      }).immediate();
    }
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/**
 * Switching to WAL upgrades a read lock to a write lock. SQLite does not wait for that, to avoid deadlock, so this
 * retries.
 */
function useWriteAheadLog(db: Connection): void {
  for (const deadline = Date.now() + BUSY_WAIT_MS; ; ) {
    try {
      db.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}
