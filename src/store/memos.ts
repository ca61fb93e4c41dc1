import v8 from 'node:v8';
import type Database from 'better-sqlite3';
import { codeOf } from '../support/errors.js';
import { BUSY_WAIT_MS, type Connection } from './database.js';

/** Results that are slow to work out, each kept with a stamp of what it was worked out from. Any may be deleted. */
export class Memos {
  readonly #db: Connection;
  readonly #select: Database.Statement;
  readonly #find: Database.Statement;
  readonly #insert: Database.Statement;
  readonly #delete: Database.Statement;

  constructor(db: Connection) {
    this.#db = db;
    this.#select = db.prepare('SELECT value FROM memos WHERE key = ? AND stamp = ?').pluck();
    this.#find = db.prepare('SELECT 1 FROM memos WHERE key = ? AND stamp = ?');
    this.#insert = db.prepare('INSERT OR REPLACE INTO memos VALUES (?, ?, ?)');
    this.#delete = db.prepare('DELETE FROM memos WHERE key = ?');
  }

  get<T>(key: string, stamp: string): T | undefined {
    const value = this.#select.get(key, stamp) as string | undefined;
    return value === undefined ? undefined : JSON.parse(value);
  }

  has(key: string, stamp: string): boolean {
    return this.#find.get(key, stamp) !== undefined;
  }

  put(key: string, stamp: string, value: object): void {
    this.#insert.run(key, stamp, JSON.stringify(value));
  }

  /** As `get` and `put`, for a value with typed arrays or long texts, which JSON is slow to read. */
  getBinary<T>(key: string, stamp: string): T | undefined {
    const value = this.#select.get(key, stamp) as Buffer | undefined;
    try {
      return value && v8.deserialize(value);
    } catch {
      // A newer Node may have written it.
      return undefined;
    }
  }

  putBinary(key: string, stamp: string, value: object): void {
    this.#insert.run(key, stamp, v8.serialize(value));
  }

  /** For a command that only reads. It does not wait for an ingest, nor fail on a full or read-only disk. */
  ifWritable<T>(write: () => T): T | undefined {
    this.#db.pragma('busy_timeout = 0');
    try {
      return this.#db.transaction(write).immediate();
    } catch (error) {
      if (!codeOf(error)?.startsWith('SQLITE_')) throw error;
      return undefined;
    } finally {
      this.#db.pragma(`busy_timeout = ${BUSY_WAIT_MS}`);
    }
  }

  forget(key: string): void {
    this.#delete.run(key);
  }
}
