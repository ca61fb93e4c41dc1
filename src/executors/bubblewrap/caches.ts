import fs from 'node:fs';
import path from 'node:path';
import type { RunSpec } from '../../audit/run.js';
import { type Digest, digestOfValue, hexOf } from '../../support/digest.js';
import { isFolder, walkFolders } from '../../support/disk.js';
import { unfinishedPath } from '../../support/leftovers.js';
import { digestOfTree } from '../../support/tree.js';
import { userCache } from '../digest-memo.js';

/** Where the folder that this run fills in this environment is kept, from one command to the next. */
export function cachePlace(environment: Digest, spec: RunSpec, folder: string): string {
  const recipe = digestOfValue([environment, folder, { ...spec, files: digestOfTree(spec.files) }]);
  return path.join(userCache('rescore'), hexOf(recipe));
}

/** A run wrote these files, so only plain files and folders are kept, in a place that other users cannot enter. */
export async function saveCache(filled: string, place: string): Promise<void> {
  fs.mkdirSync(path.dirname(place), { recursive: true, mode: 0o700 });
  const unfinished = unfinishedPath(path.dirname(place));
  const isPlain = (file: string): boolean => fs.lstatSync(file).isFile() || fs.lstatSync(file).isDirectory();
  try {
    // A folder cannot be moved to another file system.
    await fs.promises
      .rename(filled, unfinished)
      .catch(() => fs.promises.cp(filled, unfinished, { recursive: true, preserveTimestamps: true, filter: isPlain }));
    for (const { folder, entries } of walkFolders(unfinished)) {
      const others = entries.filter((entry) => !entry.isFile() && !entry.isDirectory());
      for (const { name } of others) fs.unlinkSync(path.join(unfinished, folder, name));
    }
    // Another command may have saved the same meanwhile.
    if (!isFolder(place)) fs.renameSync(unfinished, place);
  } finally {
    await fs.promises.rm(unfinished, { recursive: true, force: true });
  }
}
