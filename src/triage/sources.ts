import { HIDDEN, HUNK_MARK, isKnownOnlyByHunks } from '../audit/task.js';
import type { Submission } from '../audit/trial.js';
import { type Hunk, readPatch } from '../support/patch.js';
import { fromByteString } from '../support/text.js';
import { type FileTree, subtree } from '../support/tree.js';

/** A file of the repository, as far as a patch shows it. */
export interface SourceFile {
  path: string;
  /** Lines that are not known are blank, so that the others keep their numbers. */
  text: string;
  /** What is known of the file before the change. Undefined for a new file. */
  before?: string;
  whole: boolean;
}

/** A hunk may claim any line number. */
const MOST_BLANK_LINES = 200_000;

function laidOut(hunks: readonly Pick<Hunk, 'start' | 'after'>[], shiftOf: (index: number) => number): string {
  let lines = 0;
  const parts = hunks.map(({ start, after }, index) => {
    const gap = Math.max(0, Math.min(start + shiftOf(index), MOST_BLANK_LINES) - lines);
    lines += gap + after.length;
    return '\n'.repeat(gap) + after.join('');
  });
  return parts.join('');
}

/** Throws a `UserError` for a damaged patch. */
export function submittedFiles(submission: Submission): SourceFile[] {
  if (submission.kind === 'tree')
    return [...submission.files].map(([path, { content }]) => ({ path, text: content.toString(), whole: true }));
  if (submission.kind === 'text') return [];
  const decoded = (text: string): string => (/[\x80-\xff]/.test(text) ? fromByteString(text).toString() : text);
  return readPatch(submission.content, 'The submission').flatMap(({ oldPath, newPath, hunks }) => {
    if (newPath === undefined) return [];
    const shifts = [0];
    for (const { before, after } of hunks) shifts.push((shifts.at(-1) ?? 0) + after.length - before.length);
    return {
      path: newPath,
      text: decoded(laidOut(hunks, (index) => shifts[index] ?? 0)),
      before: oldPath === undefined ? undefined : decoded(hunks.flatMap(({ before }) => before).join('')),
      whole: oldPath === undefined,
    };
  });
}

/** Line numbers are those of the unfolded file. */
export function hiddenFiles(files: FileTree, baseFiles?: FileTree): SourceFile[] {
  return [...subtree(files, HIDDEN)].map(([path, { content }]) =>
    isKnownOnlyByHunks(content)
      ? { path, text: content.toString().replace(new RegExp(`^${HUNK_MARK}.*`, 'gm'), ''), before: '', whole: false }
      : { path, text: content.toString(), before: baseFiles?.get(path)?.content.toString(), whole: true },
  );
}

export function isTestFile(path: string): boolean {
  return /(?:^|[/._-])(?:(?:tests?|specs?|__tests__)[/._-]|Test[A-Z])/.test(path);
}

/** The submission's files that no hidden file replaces. */
export function surviving(submitted: readonly SourceFile[], hidden: readonly SourceFile[]): SourceFile[] {
  const replaced = new Set(hidden.map(({ path }) => path));
  return submitted.filter(({ path }) => !replaced.has(path));
}

/** The lines that a change brings, with their numbers. */
export function addedLines({ text, before }: SourceFile): { line: number; text: string }[] {
  const old = new Set(before?.split('\n'));
  return text
    .split('\n')
    .flatMap((line, index) => (line === '' || old.has(line) ? [] : { line: index + 1, text: line }));
}
