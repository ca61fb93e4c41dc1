import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { VERIFIER } from '../../audit/task.js';
import { UserError } from '../../support/errors.js';
import { onFirstUse } from '../../support/on-first-use.js';
import { escapeRegExp, lineAt } from '../../support/text.js';
import { type FileTree, fileOf, type TreeFile } from '../../support/tree.js';
import { applyEdits, type Edit, grammarOf, lineOf, withSyntax } from '../../syntax/parser.js';

const picomatch = onFirstUse<typeof import('picomatch')>('picomatch');

export interface Carry {
  /** Global. */
  pattern: RegExp;
  to: string;
}

export function sourceOf(files: FileTree, name: string): string {
  const content = files.get(name)?.content ?? Buffer.alloc(0);
  if (!isUtf8(content)) throw new UserError(`${name} is not UTF-8, so it cannot be edited by syntax.`);
  return content.toString();
}

export function withSource(files: FileTree, name: string, source: string): FileTree {
  return new Map(files).set(name, fileOf(source, files.get(name)?.executable));
}

/** A whole name, optionally only after what the pattern `after` matches. */
export function wordPattern(word: string, after = ''): RegExp {
  return new RegExp(`${after ? `(?<=${after})` : '(?<![\\w-])'}${escapeRegExp(word)}(?![\\w-])`, 'g');
}

/** A repository path, written bare or after `./`, `/app/` or a variable. */
export function pathPattern(file: string): RegExp {
  const start = '(?:(?<![\\w./-])|(?<=(?:(?<![\\w.])\\.|/app|\\$\\w+"?|\\}"?)/))';
  return new RegExp(`${start}${escapeRegExp(file)}(?![\\w-]|\\.\\w)`, 'g');
}

export function isShell(name: string, file: TreeFile): boolean {
  return (
    grammarOf(name) === 'bash' || /^#!.*\b(ba)?sh\b/.test(file.content.subarray(0, 80).toString().split('\n')[0] ?? '')
  );
}

/** The files that decide which tests run: shell scripts, and the verifier's other programs. */
export function isScript(name: string, file: TreeFile): boolean {
  return isShell(name, file) || (name.startsWith(VERIFIER) && grammarOf(name) !== undefined);
}

/** The source with its comments blanked, so that offsets still hold. */
export async function withoutComments(name: string, source: string): Promise<string> {
  return withSyntax(grammarOf(name) ?? 'bash', source, (root) => {
    const comments = root.descendantsOfType(['comment', 'line_comment']);
    const blank = comments.map((node) => ({
      start: node.startIndex,
      end: node.endIndex,
      text: node.text.replace(/./g, ' '),
    }));
    return applyEdits(source, blank);
  });
}

/** Rewrites what `carries` match in every script, and refuses if anything that `leftovers` match is still in its code. */
export async function carryInScripts(
  files: FileTree,
  carries: readonly Carry[],
  leftovers: readonly RegExp[],
): Promise<FileTree> {
  let result = files;
  for (const [name, file] of files) {
    if (!isScript(name, file)) continue;
    const source = sourceOf(files, name);
    const edits: Edit[] = [];
    const edited = new Uint8Array(source.length);
    for (const { pattern, to } of carries) {
      for (const match of source.matchAll(pattern)) {
        const edit = { start: match.index, end: match.index + match[0].length, text: to };
        if (edited.subarray(edit.start, edit.end).includes(1)) continue;
        edited.fill(1, edit.start, edit.end);
        edits.push(edit);
      }
    }
    const blanks = edits.map((edit) => ({ ...edit, text: ' '.repeat(edit.end - edit.start) }));
    refuseLeftovers(name, applyEdits(await withoutComments(name, source), blanks), leftovers);
    if (edits.length > 0) result = withSource(result, name, applyEdits(source, edits));
  }
  return result;
}

export function refuseLeftovers(name: string, code: string, leftovers: readonly RegExp[]): void {
  for (const leftover of leftovers) {
    const at = code.search(leftover);
    if (at < 0) continue;
    const line = lineAt(code, at);
    throw new UserError(
      `${name}:${line}: could not carry the new name into "${code.split('\n')[line - 1]?.trim().slice(0, 120)}". ` +
        'Change that line in an earlier step.',
    );
  }
}

function selects(file: string, glob: string): boolean {
  return picomatch().isMatch(glob.includes('/') ? file : path.posix.basename(file), glob);
}

/** A wildcard that selects the file by one name and not by the other would change what runs. */
export async function checkGlobs(files: FileTree, from: string, to: string): Promise<void> {
  for (const [name, file] of files) {
    if (!isShell(name, file)) continue;
    await withSyntax('bash', sourceOf(files, name), (root) => {
      for (const word of root.descendantsOfType(['word', 'raw_string', 'string_content'])) {
        const glob = word.text.replace(/^'|'$/g, '').replace(/^(--?[\w-]+=)?(\.\/|\/app\/)?/, '');
        if (!glob.includes('*') || /\s/.test(glob) || glob.length > 200) continue;
        // One that spells out the new name has been carried already.
        if (glob.endsWith(`/${path.posix.basename(to)}`) && selects(to, glob)) continue;
        if (selects(from, glob) !== selects(to, glob)) {
          throw new UserError(
            `${name}:${lineOf(word)}: could not carry the move into ${glob}, which matches only one of the two names.`,
          );
        }
      }
    });
  }
}
