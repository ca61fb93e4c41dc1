/** Entry n takes the database from version n to n + 1. A released entry is never edited. */
export const migrations: readonly string[] = [
  `CREATE TABLE sources (
     name TEXT PRIMARY KEY, position INTEGER NOT NULL, signature TEXT NOT NULL,
     format TEXT NOT NULL, root TEXT NOT NULL, problems TEXT NOT NULL
   );
   CREATE TABLE tasks (
     id TEXT NOT NULL, source TEXT NOT NULL, record TEXT NOT NULL,
     PRIMARY KEY (id, source)
   );
   CREATE TABLE trials (
     id TEXT PRIMARY KEY, name TEXT NOT NULL, fingerprint TEXT, source TEXT NOT NULL,
     task TEXT NOT NULL, part TEXT, system TEXT NOT NULL, model TEXT NOT NULL,
     verdicts TEXT NOT NULL, exclusion TEXT,
     submission_kind TEXT, submission_digest TEXT, submission_bytes INTEGER,
     began_in TEXT, required_tests TEXT, detail TEXT NOT NULL
   );
   CREATE INDEX trials_by_task ON trials (task);
   CREATE INDEX trials_by_name ON trials (name);`,
  'CREATE TABLE memos (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, value TEXT NOT NULL);',
];
