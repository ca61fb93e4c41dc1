import type { StructuredPatchHunk } from 'diff';
import { HIDDEN, HUNK_MARK } from '../../audit/task.js';
import { isSafeRelativePath } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import {
  applyHunks,
  diffFile,
  diffHunks,
  type FilePatch,
  formatFilePatch,
  type Hunk,
  readPatch,
} from '../../support/patch.js';
import { fromByteString, splitLines, toByteString } from '../../support/text.js';
import { type FileTree, fileOf, sameFile, type TreeFile } from '../../support/tree.js';

/** A file that the patch of hidden tests leaves in the repository. */
interface HiddenFile {
  path: string;
  file: TreeFile;
  /** The part of a patch that gives an edited version. */
  refold(edited: TreeFile): string;
}

/** The existing files that a patch changes. They unfold whole only if given as `baseFiles`. */
export function changedExistingFiles(patch: Buffer, name: string): string[] {
  return readPatch(patch, name).flatMap((part) => (isEditable(part, name) && part.oldPath ? [part.oldPath] : []));
}

/** The files that a patch writes, by repository path. Deletions, renames and binary parts are left out. */
export function unfoldPatch(patch: Buffer, name: string, baseFiles?: FileTree): Map<string, TreeFile> {
  if (patch.includes('\r') && !patch.includes('\n'))
    throw new UserError(`${name} has CR alone for line endings, so it is no patch. Save it with LF.`);
  const files = new Map<string, TreeFile>();
  for (const part of readPatch(patch, name)) {
    const hidden = unfoldPart(part, name, baseFiles);
    if (!hidden) continue;
    if (files.has(hidden.path)) throw new UserError(`${name} changes ${hidden.path} twice, so it cannot be unfolded.`);
    files.set(hidden.path, hidden.file);
  }
  return files;
}

/** The patch that writes `files`. Parts for unchanged files, and those that did not unfold, are kept as written. */
export function foldPatch(patch: Buffer, name: string, files: FileTree, baseFiles?: FileTree): Buffer {
  const added = new Map(files);
  let changed = false;
  const parts = readPatch(patch, name).map((part) => {
    const hidden = unfoldPart(part, name, baseFiles);
    const edited = hidden && files.get(hidden.path);
    if (hidden) added.delete(hidden.path);
    if (!hidden || sameFile(hidden.file, edited)) return part.text.endsWith('\n') ? part.text : `${part.text}\n`;
    changed = true;
    return edited ? hidden.refold(edited) : '';
  });
  if (!changed && added.size === 0) return patch;
  return fromByteString([...parts, ...[...added].map(([path, file]) => diffFile(path, undefined, file))].join(''));
}

function isEditable(part: FilePatch, name: string): part is FilePatch & { newPath: string } {
  if (part.newPath === undefined || part.binary || (part.mode && !part.mode.startsWith('100'))) return false;
  if (!isSafeRelativePath(part.newPath))
    throw new UserError(`${name} writes to "${part.newPath}", outside the repository.`);
  return part.oldPath === undefined || (part.oldPath === part.newPath && part.hunks.length > 0);
}

function unfoldPart(part: FilePatch, name: string, baseFiles: FileTree | undefined): HiddenFile | undefined {
  if (!isEditable(part, name)) return undefined;
  const path = part.newPath;
  const executable = part.mode === '100755';
  if (part.oldPath === undefined) {
    const file = fileOf(fromByteString(part.hunks.flatMap((hunk) => hunk.after).join('')), executable);
    return { path, file, refold: (edited) => diffFile(path, undefined, edited) };
  }
  const mode = { executable: /^old mode /m.test(part.text) ? !executable : executable };
  const base = baseFiles?.get(path)?.content;
  if (base) {
    const file = fileOf(fromByteString(applyHunks(toByteString(base), part.hunks, `${name}: ${path}`)), executable);
    const before = { ...mode, content: base };
    return { path, file, refold: (edited) => (sameFile(before, edited) ? '' : diffFile(path, before, edited)) };
  }
  const view = part.hunks.map((hunk, index) => markOf(hunk, index) + shownLines(hunk).join('')).join('');
  const refold = (edited: TreeFile): string => {
    const hunks = refoldHunks(path, part.hunks, toByteString(edited.content));
    return hunks.length > 0 ? formatFilePatch(path, mode, edited, hunks) : '';
  };
  let shift = 0;
  const hunkStarts = part.hunks.map(({ start, before, after }) => {
    const line = start + 1 + shift;
    shift += after.length - before.length;
    return line;
  });
  return { path, file: { ...fileOf(fromByteString(view), executable), hunkStarts }, refold };
}

function markOf(hunk: Hunk, index: number): string {
  return `${HUNK_MARK}${index + 1}, from line ${hunk.start + 1}; the rest of the file is not at hand. Keep this line. @@\n`;
}

/**
 * A hunk's last line of context, which is hidden from edits: git applies a hunk with no trailing context only at the
 * end of the file.
 */
function anchorOf({ before, after }: Hunk): string {
  return before.at(-1) === after.at(-1) ? (after.at(-1) ?? '') : '';
}

function shownLines(hunk: Hunk): string[] {
  return anchorOf(hunk) ? hunk.after.slice(0, -1) : hunk.after;
}

function refoldHunks(path: string, hunks: Hunk[], view: string): StructuredPatchHunk[] {
  const sections = view.split(new RegExp(`(?<=\\n)(?=${HUNK_MARK})`));
  if (sections.length !== hunks.length || !hunks.every((hunk, i) => sections[i]?.startsWith(markOf(hunk, i)))) {
    throw new UserError(
      `${HIDDEN}${path} is known only by its hunks, so its "${HUNK_MARK.trim()}" lines must stay as they are, with ` +
        'nothing before the first. To edit it whole, run "rescore finding edit" where its environment is at hand.',
    );
  }
  let shift = 0;
  return hunks.flatMap((hunk, index) => {
    const anchor = anchorOf(hunk);
    const shown = (sections[index] ?? '').slice(markOf(hunk, index).length);
    const before = (anchor ? hunk.before.slice(0, -1) : hunk.before).join('');
    const after = anchor && /[^\n]$/.test(shown) ? `${shown}\n` : shown;
    return diffHunks(before, after, Number.MAX_SAFE_INTEGER / 4).map(({ lines }) => {
      const anchorLines = anchor.endsWith('\n')
        ? [` ${anchor.slice(0, -1)}`]
        : [` ${anchor}`, '\\ No newline at end of file'];
      const oldLines = hunk.before.length;
      const newLines = splitLines(after + anchor).length;
      const place = { oldStart: hunk.start + 1, oldLines, newStart: hunk.start + 1 + shift, newLines };
      shift += newLines - oldLines;
      return { ...place, lines: anchor ? [...lines, ...anchorLines] : lines };
    });
  });
}
