import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { openDatabase } from '../../src/store/database.js';
import { withLock } from '../../src/store/lock.js';
import { migrations } from '../../src/store/migrations.js';
import { clearLeftovers, unfinishedPath } from '../../src/support/leftovers.js';
import { packageRoot } from '../../src/support/package-root.js';
import { temporaryFolder } from '../support/files.js';

const newFile = () => path.join(temporaryFolder(), 'audit.db');
const tablesOf = (db) => db.prepare('SELECT sql FROM sqlite_schema ORDER BY name').pluck().all();

describe('the index', () => {
  for (const version of migrations.keys()) {
    it(`migrates from version ${version}, and keeps its rows`, () => {
      const file = newFile();
      const old = new Database(file).exec(migrations.slice(0, version).join('\n'));
      if (version > 0) old.exec("INSERT INTO tasks (id, source, record) VALUES ('task', 'jobs', '{}')");
      old.exec(`PRAGMA user_version = ${version}`).close();
      const [migrated, fresh] = [openDatabase(file), openDatabase(newFile())];
      assert.deepEqual(tablesOf(migrated), tablesOf(fresh));
      assert.equal(migrated.pragma('user_version', { simple: true }), migrations.length);
      assert.equal(migrated.prepare('SELECT count(*) FROM tasks').pluck().get(), Math.min(version, 1));
      for (const db of [migrated, fresh]) db.close();
    });
  }

  it('is opened for the first time while another command is writing to it', async () => {
    const file = newFile();
    const script = `const db = require('better-sqlite3')(process.argv[1]).exec('BEGIN IMMEDIATE');
      console.log('locked'); setTimeout(() => db.close(), 300);`;
    await once(spawn(process.execPath, ['-e', script, file], { cwd: packageRoot }).stdout, 'data');
    const db = openDatabase(file);
    assert.equal(db.pragma('journal_mode', { simple: true }), 'wal');
    db.close();
  });
});

describe('a lock', () => {
  it('lets one work at a time, and is freed by a failure', async () => {
    const [file, events] = [newFile(), []];
    const work = (name: string) =>
      withLock(file, async () => {
        events.push(`${name} starts`);
        await delay(150);
        events.push(`${name} fails`);
        throw new Error(name);
      });
    await Promise.allSettled([work('one'), work('two')]);
    assert.deepEqual(events, ['one starts', 'one fails', 'two starts', 'two fails']);
  });
});

describe('leftovers', () => {
  it('are cleared once their process has ended, and those of another machine once they are old', () => {
    const folder = temporaryFolder();
    const own = unfinishedPath(folder);
    const dead = own.replace(`-${process.pid}-`, `-${spawnSync('true').pid}-`);
    const [foreign, old, users] = ['.000000-1-00000000', '.000000-1-11111111', 'notes'].map((name) =>
      path.join(folder, `${name}.partial`),
    );
    for (const file of [own, dead, foreign, old, users]) fs.writeFileSync(file, '');
    for (const file of [old, users]) fs.utimesSync(file, 0, 0);
    assert.equal(clearLeftovers(folder), 2);
    assert.deepEqual([own, foreign, users].map(fs.existsSync), [true, true, true]);
  });
});
