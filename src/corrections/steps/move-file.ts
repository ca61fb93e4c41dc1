import path from 'node:path';
import { HIDDEN, isKnownOnlyByHunks } from '../../audit/task.js';
import { UserError } from '../../support/errors.js';
import { escapeRegExp, lineAt } from '../../support/text.js';
import type { FileTree } from '../../support/tree.js';
import { grammarOf } from '../../syntax/parser.js';
import { carryIds, idsForMovedFile } from '../carry/ids.js';
import { type Carry, carryInScripts, checkGlobs, isScript, pathPattern, wordPattern } from '../carry/scripts.js';
import { checkNewFile, defineStep, existingFile, text } from './step.js';

const keys = { type: 'object', required: ['from', 'to'], properties: { from: text, to: text } } as const;

const { parse, dirname, basename } = path.posix;

/** Moves a hidden file, with the required ids and script lines that name it. */
export const moveFile = defineStep('move-file', keys, async (step, context) => {
  const file = existingFile(context.files, step.from);
  checkNewFile(context.files, step.to);
  if (!step.from.startsWith(HIDDEN) || !step.to.startsWith(HIDDEN))
    throw new UserError(`both paths must be under ${HIDDEN}.`);
  if (isKnownOnlyByHunks(file.content)) {
    throw new UserError(`${step.from} is known only by its hunks. It can be moved once its environment is at hand.`);
  }
  const from = step.from.slice(HIDDEN.length);
  const to = step.to.slice(HIDDEN.length);
  checkStillWorks(from, to, file.content.toString());

  const others = new Map(context.files);
  others.delete(step.from);
  checkNotImported(others, from);
  const carried = await carryInScripts(others, carries(others, from, to), uncarriable(others, from, to));
  await checkGlobs(carried, from, to);
  const files = new Map(carried).set(step.to, file);
  return carryIds(
    { ...context, files },
    idsForMovedFile(context.testList?.read(files) ?? [], from, to, namesake(others, from)),
  );
});

function checkStillWorks(from: string, to: string, source: string): void {
  const role = (name: string): string => /(_test\.go|\.(test|spec)\.\w+|\.\w+)$/.exec(name)?.[0] ?? '';
  if (role(from) !== role(to)) throw new UserError(`the new name must also end in "${role(from)}".`);
  if (dirname(from) === dirname(to)) return;
  if (grammarOf(from) === 'go')
    throw new UserError('a Go file in another folder is in another package. Keep its folder.');
  const relative = /['"]\.\.?\/|^[ \t]*from \.|^[ \t]*mod \w+;/m.exec(source);
  if (relative) {
    throw new UserError(
      `${HIDDEN}${from}:${lineAt(source, relative.index)}: could not carry this relative path to another folder.`,
    );
  }
}

/** Whether the bare file name could mean another hidden file. */
function namesake(others: FileTree, from: string): boolean {
  return [...others.keys()].some((name) => name.startsWith(HIDDEN) && basename(name) === basename(from));
}

function carries(others: FileTree, from: string, to: string): Carry[] {
  const withoutExtension = (file: string): string => file.slice(0, file.length - parse(file).ext.length);
  const dotted = (file: string): string => withoutExtension(file).replaceAll('/', '.');
  const all = [{ pattern: pathPattern(from), to }];
  if (grammarOf(from) === 'python' && from.includes('/'))
    all.push({ pattern: wordPattern(dotted(from)), to: dotted(to) });
  if (grammarOf(from) === 'rust')
    all.push({ pattern: wordPattern(parse(from).name, '--test[ =]'), to: parse(to).name });
  // A script may name it from a folder of its own, by any end of its path.
  if (dirname(from) === dirname(to) && !namesake(others, from)) {
    all.push({
      pattern: new RegExp(`(?<![\\w.-])${escapeRegExp(basename(from))}(?![\\w-]|\\.\\w)`, 'g'),
      to: basename(to),
    });
    const escaped = (file: string): string => basename(file).replaceAll('.', '\\.');
    all.push({ pattern: wordPattern(escaped(from)), to: escaped(to) });
  }
  return all;
}

/** What must not be left in a script, since it may select the file by its old name. */
function uncarriable(others: FileTree, from: string, to: string): RegExp[] {
  if (namesake(others, from)) return [pathPattern(basename(from))];
  const stem = basename(from).replace(/(\.(test|spec))?\.\w+$/, '');
  const stillSelected = grammarOf(from) === 'go' || basename(to).includes(stem);
  const escapedDots = new RegExp(basename(from).split('.').map(escapeRegExp).join('\\\\+\\.'));
  return [pathPattern(basename(from)), escapedDots, ...(stillSelected ? [] : [wordPattern(stem)])];
}

function checkNotImported(others: FileTree, from: string): void {
  const stem = escapeRegExp(parse(from).name);
  const reference = new RegExp(
    `['"/]${stem}(\\.\\w+)?['"]|^[ \\t]*(from|import|mod|use)\\b[^'"\\n]*\\b${stem}\\b`,
    'm',
  );
  for (const [name, file] of others) {
    if (!name.startsWith(HIDDEN) || isScript(name, file) || grammarOf(from) === 'go') continue;
    const source = file.content.toString();
    const found = reference.exec(source);
    if (found) {
      throw new UserError(
        `${name}:${lineAt(source, found.index)}: could not carry this reference to the file. Use "rescore finding edit".`,
      );
    }
  }
}
