import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { areFilesUnchanged, noteRead, withReads } from '../../src/support/reads.js';
import { temporaryFolder, writeFiles } from '../support/files.js';
import { later, pathsGivenTo } from '../support/index-use.js';

describe('the files that some work read', () => {
  const names = Array.from({ length: 1001 }, (_unused, index) => String(index));
  let files: string[];
  before(() => {
    const folder = writeFiles(temporaryFolder(), Object.fromEntries(names.map((name) => [name, ''])));
    files = names.map((name) => path.join(folder, name));
  });
  const read = async () => (await later(() => withReads(async () => files.forEach(noteRead)))).reads;

  it('are changed by a change to any one, however many they are', async () => {
    for (const index of [0, 499, 500, 999, 1000]) {
      const reads = await read();
      assert.equal(areFilesUnchanged(reads), true);
      fs.appendFileSync(files[index], 'more');
      assert.equal(areFilesUnchanged(reads), false, `file ${index}`);
    }
  });

  it('are not all looked at when an early one has changed', async () => {
    const reads = await read();
    fs.appendFileSync(files[0], 'more');
    const seen = await pathsGivenTo(['statSync'], async () => areFilesUnchanged(reads));
    assert.deepEqual([seen.includes(files[0]), seen.includes(files[1000])], [true, false]);
  });
});
