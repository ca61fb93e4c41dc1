import fs from 'node:fs';
import path from 'node:path';
import { isMissingFile, UserError } from './errors.js';
import { unfinishedPath } from './leftovers.js';
import { limits } from './limits.js';
import { noteRead } from './reads.js';
import { compareText } from './text.js';

/** Whether a slash-separated path stays below the folder that it is joined to, on any platform. */
export function isSafeRelativePath(relative: string): boolean {
  if (relative.includes('\0') || /^[a-z]:[\\/]/i.test(relative)) return false;
  return relative.split(/[\\/]/).every((part) => part !== '' && part !== '.' && part !== '..');
}

export function isInside(root: string, target: string): boolean {
  const relative = path.relative(root, target);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

export function toPosix(file: string): string {
  return file.split(path.sep).join('/');
}

/** Any id as one file name. Ordinary ids stay as they are. */
export function fileNameFor(id: string): string {
  return id.replace(/^\.|[^\p{L}\p{N}_.@+=,() -]/gu, (character) =>
    [...Buffer.from(character)].map((byte) => `%${byte.toString(16).padStart(2, '0').toUpperCase()}`).join(''),
  );
}

export function idFromFileName(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

export function isFolder(target: string): boolean {
  noteRead(target);
  return unlessMissing(() => fs.statSync(target))?.isDirectory() ?? false;
}

export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissingFile(error)) return undefined;
    throw error;
  }
}

/** A folder's entries in a fixed order; none if it does not exist. */
export function listFolder(folder: string): fs.Dirent[] {
  noteRead(folder);
  const entries = unlessMissing(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.sort((a, b) => compareText(a.name, b.name));
}

/** Resolves a path in an untrusted folder, refusing links that lead out of it. Undefined if nothing is there. */
export function resolveInside(root: string, relative: string): string | undefined {
  const given = path.join(root, relative);
  noteRead(given);
  const real = unlessMissing(() => fs.realpathSync.native(given));
  // A real path has no `..` in it, so its start settles the usual case.
  if (real === undefined || (path.isAbsolute(root) && real.startsWith(root + path.sep))) return real;
  if (!isInside(root, real) && !isInside(fs.realpathSync.native(root), real)) {
    throw new UserError(`${given} leads outside ${root}, so it is not read.`);
  }
  return real;
}

/** Reads a file of the audit's own. Undefined if it is missing. */
export function readOwn(file: string): Buffer | undefined {
  noteRead(file);
  return unlessMissing(() => fs.readFileSync(file));
}

/** Reads a regular file of an untrusted folder. Undefined if it is missing. */
export function readInside(root: string, relative: string): Buffer | undefined {
  const file = resolveInside(root, relative);
  return file === undefined ? undefined : readRegular(file);
}

/** For an untrusted file whose path is known to lead through no link. */
export function readRegular(file: string): Buffer {
  const stats = fs.statSync(file);
  if (!stats.isFile()) throw new UserError(`${file} is not a regular file.`);
  if (stats.size > limits.fileBytes) {
    throw new UserError(`${file} has ${stats.size} bytes, over the limit of ${limits.fileBytes}.`);
  }
  return readKnown(file, stats.size);
}

/** Quicker than `readFileSync`, which would ask for the size again. */
function readKnown(file: string, size: number): Buffer {
  const descriptor = fs.openSync(file, 'r');
  try {
    // One byte more shows that the file has grown since.
    const content = Buffer.allocUnsafe(size + 1);
    const isWhole = fs.readSync(descriptor, content, 0, size + 1, 0) === size;
    return isWhole ? content.subarray(0, size) : fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export interface WriteOptions {
  /** Whether to wait for the disk, so that the file outlasts a power cut. True by default. */
  flush?: boolean;
  /** Where the file is until it is whole: its own folder, or one above it. */
  staging?: string;
}

/** Readers see the old content or the new, never a part. */
export function writeAtomically(file: string, content: Uint8Array | string, options: WriteOptions = {}): void {
  const folder = path.dirname(file);
  const { flush = true, staging = folder } = options;
  const created = fs.mkdirSync(folder, { recursive: true });
  const partial = unfinishedPath(staging);
  try {
    fs.writeFileSync(partial, content, { flush });
    fs.renameSync(partial, file);
  } catch (error) {
    fs.rmSync(partial, { force: true });
    // A failed write does not say which file it was.
    throw Object.assign(error as Error, { path: file });
  }
  if (flush) flushFolder(folder);
  if (flush && created) flushFolder(path.dirname(created));
}

/** For output that is made again often, and mostly comes out the same. */
export function writeIfChanged(file: string, content: Buffer | string, options?: WriteOptions): void {
  if (!holds(file, content)) writeAtomically(file, content, options);
}

/** Whether a regular file has exactly this content. */
export function holds(file: string, content: Buffer | string): boolean {
  const stats = unlessMissing(() => fs.lstatSync(file, { throwIfNoEntry: false }));
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return !!stats?.isFile() && stats.size === bytes.length && readKnown(file, stats.size).equals(bytes);
}

/** A new name is on disk only once its folder is. */
export function flushFolder(folder: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(folder, 'r');
    fs.fsyncSync(descriptor);
  } catch {
    // Windows and some file systems cannot flush a folder.
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

export interface FolderVisit {
  /** Slash-separated and relative to the root, which is itself the empty string. */
  folder: string;
  entries: fs.Dirent[];
  /** Call to leave out the folders below this one. */
  prune(): void;
}

/** Visits folders depth first in a fixed order. Links are not followed. */
export function* walkFolders(
  root: string,
  onUnreadable?: (folder: string, error: unknown) => void,
  folder = '',
): Generator<FolderVisit> {
  let entries: fs.Dirent[];
  try {
    if (folder.split('/').length > limits.folderDepth) {
      throw new UserError(`${path.join(root, folder)} is nested more than ${limits.folderDepth} folders deep.`);
    }
    entries = listFolder(path.join(root, folder));
  } catch (error) {
    if (!onUnreadable) throw error;
    return onUnreadable(folder, error);
  }
  let pruned = false;
  yield {
    folder,
    entries,
    prune: () => {
      pruned = true;
    },
  };
  if (pruned) return;
  for (const entry of entries) {
    if (entry.isDirectory()) yield* walkFolders(root, onUnreadable, path.posix.join(folder, entry.name));
  }
}
