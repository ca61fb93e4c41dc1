import Database from 'better-sqlite3';
import { checkVersion, codeOf, UserError } from '../support/errors.js';
import { migrations } from './migrations.js';

export type Connection = Database.Database;

export function openDatabase(file: string): Connection {
  const db = new Database(file, { timeout: 60_000 });
  try {
    const version = (): number => db.pragma('user_version', { simple: true }) as number;
    checkVersion(file, version(), migrations.length);
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = NORMAL');
    if (version() < migrations.length) {
      db.transaction(() => {
        // Read again under the lock: another command may have migrated meanwhile.
        for (const migration of migrations.slice(version())) db.exec(migration);
        db.pragma(`user_version = ${migrations.length}`);
      }).immediate();
    }
    return db;
  } catch (error) {
    db.close();
    if (codeOf(error) !== 'SQLITE_NOTADB' && codeOf(error) !== 'SQLITE_CORRUPT') throw error;
    throw new UserError(`${file} is damaged. Delete it: it is only an index, and is rebuilt from the archives.`);
  }
}
