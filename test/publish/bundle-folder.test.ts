import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { checkFiles } from '../../src/publish/bundle/files.js';
import { BundleFolder } from '../../src/publish/bundle/folder.js';
import { digestOf } from '../../src/support/digest.js';
import { readFiles, temporaryFolder, writeFiles } from '../support/files.js';

function staged(place: string, files: Record<string, string>): BundleFolder {
  const folder = new BundleFolder(place);
  for (const [name, content] of Object.entries(files)) folder.put(name, content, digestOf(content));
  return folder;
}

describe("a bundle's folder", () => {
  const first = { 'audit.json': '{}', 'tags/same': 'a', 'tags/changed': 'b', 'findings/gone/file': 'c', moved: 'd' };
  const second = { 'audit.json': '{}', 'tags/same': 'a', 'tags/changed': 'B', 'moved/down': 'd' };
  let place: string;
  beforeEach(() => {
    place = path.join(temporaryFolder(), 'bundle');
    staged(place, first).finish();
  });

  it('ends with only the new files, and keeps its history', () => {
    const { ino } = fs.statSync(path.join(place, 'tags/same'));
    writeFiles(place, { '.git/HEAD': 'main', stray: '' });
    staged(place, second).finish();
    const { 'manifest.json': _manifest, ...files } = readFiles(place);
    assert.deepEqual(files, { ...second, '.git/HEAD': 'main' });
    assert.deepEqual(checkFiles(place).problems, []);
    assert.equal(fs.statSync(path.join(place, 'tags/same')).ino, ino);
    assert.ok(!fs.existsSync(path.join(place, 'findings')));
  });

  it('is as it was until the new one is finished', () => {
    const before = readFiles(place);
    staged(place, second);
    assert.deepEqual(readFiles(place), before);
  });

  it('replaces a link, and writes nothing through it', () => {
    const outside = writeFiles(temporaryFolder(), { same: 'a', changed: 'b' });
    fs.rmSync(path.join(place, 'tags'), { recursive: true });
    fs.symlinkSync(outside, path.join(place, 'tags'));
    staged(place, second).finish();
    assert.deepEqual(readFiles(outside), { same: 'a', changed: 'b' });
    assert.deepEqual(checkFiles(place).problems, []);
  });
});
