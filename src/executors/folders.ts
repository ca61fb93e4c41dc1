import fs from 'node:fs';
import path from 'node:path';
import { type Digest, digestOf, digestOfValue } from '../support/digest.js';
import { unlessMissing, walkFolders } from '../support/disk.js';
import { limits } from '../support/limits.js';
import { type FileTree, fileOf, type TreeFile } from '../support/tree.js';

/** Covers names, contents, links and execute bits. Of `.git`, which changes when it is only read, it covers `HEAD`. */
export function digestOfFolder(root: string): Digest {
  const manifest: unknown[] = [];
  for (const { folder, entries, prune } of walkFolders(root)) {
    if (folder === '.git') prune();
    for (const entry of entries) {
      const relative = path.posix.join(folder, entry.name);
      const file = path.join(root, relative);
      if (folder === '.git' && entry.name !== 'HEAD') continue;
      if (entry.isSymbolicLink()) manifest.push([relative, fs.readlinkSync(file)]);
      if (entry.isFile()) manifest.push([relative, digestOf(fs.readFileSync(file)), fs.statSync(file).mode & 0o100]);
    }
  }
  return digestOfValue(manifest);
}

/** The regular files that a run left in a folder of the host. Undefined if there are too many or they are too large. */
export function collectOutput(root: string): FileTree | undefined {
  const files = new Map<string, TreeFile>();
  if (unlessMissing(() => fs.realpathSync(root)) !== root) return files;
  let bytes = 0;
  for (const { folder, entries } of walkFolders(root, () => {})) {
    for (const entry of entries.filter((candidate) => candidate.isFile())) {
      const relative = path.posix.join(folder, entry.name);
      bytes += fs.statSync(path.join(root, relative)).size;
      if (bytes > limits.runOutputBytes || files.size >= limits.runOutputFiles) return undefined;
      files.set(relative, fileOf(fs.readFileSync(path.join(root, relative))));
    }
  }
  return files;
}
