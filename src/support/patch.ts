import type { StructuredPatch, StructuredPatchHunk } from 'diff';
import { messageOf, UserError } from './errors.js';
import { onFirstUse } from './on-first-use.js';
import { fromByteString, splitLines, toByteString } from './text.js';
import { changedPaths, type FileTree, sameFile, type TreeFile } from './tree.js';

const differ = onFirstUse<typeof import('diff')>('diff');

// Text in this file is in byte strings, so patches of files in any encoding stay exact.

/** One file's part of a patch. */
export interface FilePatch {
  /** Undefined for a file that the patch creates. */
  oldPath?: string;
  /** Undefined for a file that the patch deletes. */
  newPath?: string;
  /** Set where the patch states the resulting mode. */
  mode?: string;
  binary: boolean;
  hunks: Hunk[];
  /** Lines past a hunk's stated length, which git drops without a word. Blank ones are not listed. */
  stray: string[];
  /** This part of the patch, as written. */
  text: string;
}

export interface Hunk {
  /** Where `before` begins in the old file, counted from 0. */
  start: number;
  /** Lines with their endings. */
  before: string[];
  after: string[];
}

const GIT_HEADER = 'diff --git ';

export function readPatch(content: Buffer, name: string): FilePatch[] {
  // PowerShell redirects to UTF-16, in which git finds no patch.
  if (['fffe', 'feff'].includes(content.toString('hex', 0, 2)))
    throw new UserError(`${name} is UTF-16, not valid UTF-8, so git cannot apply it. Save it as UTF-8.`);
  try {
    // Lines of content start with a sign, so these headers cannot occur inside a hunk.
    return toByteString(content)
      .split(`\n${GIT_HEADER}`)
      .map((rest, index, all) => (index > 0 ? GIT_HEADER : '') + rest + (index < all.length - 1 ? '\n' : ''))
      .flatMap((section) => {
        const { counted, stray } = withoutStrayLines(section);
        const parts = differ()
          .parsePatch(counted)
          .filter((part) => part.oldFileName ?? part.newFileName);
        return parts.map((part) => ({
          ...filePatchOf(part, parts.length === 1 ? section : differ().formatPatch(part)),
          stray,
        }));
      });
  } catch (error) {
    throw new UserError(`${name} is a damaged patch: ${messageOf(error).slice(0, 200)}`);
  }
}

/** Reads hunks as git does, by their counts, since that is what a verifier applies. The library would refuse them. */
function withoutStrayLines(section: string): { counted: string; stray: string[] } {
  const stray: string[] = [];
  let left: { old: number; fresh: number } | undefined;
  let [counted, kept] = ['', 0];
  for (let at = 0, end = 0; at < section.length; at = end) {
    end = section.indexOf('\n', at) + 1 || section.length;
    const sign = section[at];
    if (left && (left.old > 0 || left.fresh > 0)) {
      if (sign !== '+' && sign !== '\\') left.old--;
      if (sign !== '-' && sign !== '\\') left.fresh--;
      continue;
    }
    const line = section.slice(at, end);
    const header = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    if (header) left = { old: Number(header[1] ?? 1), fresh: Number(header[2] ?? 1) };
    if (!left || !/^[+ -]/.test(line) || /^(--- |\+\+\+ |-- \n)/.test(line)) continue;
    if (line.trim() !== '') stray.push(line);
    [counted, kept] = [counted + section.slice(kept, at), end];
  }
  return { counted: counted + section.slice(kept), stray };
}

function filePatchOf(part: StructuredPatch, text: string): Omit<FilePatch, 'stray'> {
  return {
    oldPath: part.isCreate ? undefined : pathOf(part.oldFileName, text),
    newPath: part.isDelete ? undefined : pathOf(part.newFileName, text),
    // The flag m would also start a line after a carriage return in the content.
    mode: part.newMode ?? /\nindex \S+ (\d{6})\r?\n/.exec(text)?.[1],
    binary: part.isBinary === true || /\nGIT binary patch\r?\n/.test(text),
    hunks: part.hunks.map(hunkOf),
    text,
  };
}

function pathOf(name: string | undefined, text: string): string | undefined {
  if (name === undefined || name === '/dev/null') return undefined;
  // The parser decodes quoted names itself; an unquoted one is still in bytes.
  const decoded = text.includes(name) ? fromByteString(name).toString() : name;
  return decoded.replace(/^[ab]\//, '');
}

function hunkOf({ oldStart, lines }: StructuredPatchHunk): Hunk {
  const hunk: Hunk = { start: Math.max(0, oldStart - 1), before: [], after: [] };
  lines.forEach((line, index) => {
    if (line[0] === '\\') return;
    const text = line.slice(1) + (lines[index + 1]?.[0] === '\\' ? '' : '\n');
    if (line[0] !== '+') hunk.before.push(text);
    if (line[0] !== '-') hunk.after.push(text);
  });
  return hunk;
}

/** A hunk applies at its own line, or at the only other place where its lines stand. Anything less sure is refused. */
export function applyHunks(text: string, hunks: readonly Hunk[], file: string): string {
  const lines = splitLines(text);
  const result: string[][] = [];
  let done = 0;
  for (const hunk of hunks) {
    const fitsAt = (at: number): boolean =>
      at >= done && at <= lines.length && hunk.before.every((line, index) => lines[at + index] === line);
    const places = fitsAt(hunk.start) ? [hunk.start] : [...lines.keys()].filter(fitsAt);
    const [place] = places;
    if (place === undefined || places.length > 1) {
      const cause = place === undefined ? 'are not in the file' : `are in ${places.length} other places`;
      throw new UserError(`${file}:${hunk.start + 1}: the lines that the patch expects there ${cause}.`);
    }
    result.push(lines.slice(done, place), hunk.after);
    done = place + hunk.before.length;
  }
  return [...result, lines.slice(done)].flat().join('');
}

export function diffHunks(before: string, after: string, context = 3): StructuredPatchHunk[] {
  return differ().structuredPatch('', '', before, after, undefined, undefined, { context }).hunks;
}

/** One file's part of a patch for `git apply`. Only the presence and mode of `before` and `after` are used. */
export function formatFilePatch(
  file: string,
  before: Pick<TreeFile, 'executable'> | undefined,
  after: Pick<TreeFile, 'executable'> | undefined,
  hunks: StructuredPatchHunk[],
): string {
  const modeOf = (side: typeof before): string | undefined =>
    side && before?.executable !== after?.executable ? (side.executable ? '100755' : '100644') : undefined;
  return differ().formatPatch({
    isGit: true,
    isCreate: !before,
    isDelete: !after,
    oldFileName: before ? `a/${file}` : '/dev/null',
    newFileName: after ? `b/${file}` : '/dev/null',
    oldMode: modeOf(before),
    newMode: modeOf(after),
    oldHeader: undefined,
    newHeader: undefined,
    hunks,
  });
}

export function diffFile(file: string, before: TreeFile | undefined, after: TreeFile | undefined): string {
  const hunks = diffHunks(toByteString(before?.content ?? ''), toByteString(after?.content ?? ''));
  return formatFilePatch(file, before, after, hunks);
}

/** A patch for `git apply` that turns one tree into the other. */
export function diffTrees(before: FileTree, after: FileTree): Buffer {
  const changed = changedPaths(before, after);
  const added = new Set(changed.filter((file) => !before.has(file)));
  const kept = changed
    .filter((file) => before.has(file))
    .map((file) => {
      const moved = after.has(file)
        ? undefined
        : [...added].find((other) => sameFile(before.get(file), after.get(other)));
      if (moved === undefined) return diffFile(file, before.get(file), after.get(file));
      added.delete(moved);
      const names = { oldFileName: `a/${file}`, newFileName: `b/${moved}`, oldHeader: undefined, newHeader: undefined };
      return differ().formatPatch({ ...names, isGit: true, isRename: true, hunks: [] });
    });
  const parts = [...kept, ...[...added].map((file) => diffFile(file, undefined, after.get(file)))];
  return fromByteString(parts.join(''));
}
