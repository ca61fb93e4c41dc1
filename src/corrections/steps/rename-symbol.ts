import path from 'node:path';
import { HIDDEN, isKnownOnlyByHunks } from '../../audit/task.js';
import { UserError } from '../../support/errors.js';
import { didYouMean } from '../../support/text.js';
import type { FileTree } from '../../support/tree.js';
import { goPackageOf, goTestKind } from '../../syntax/go.js';
import type { Language } from '../../syntax/language.js';
import { languages } from '../../syntax/languages.js';
import { applyEdits, type Grammar, grammarOf, lineOf, replacing, withSyntax } from '../../syntax/parser.js';
import { carryGoFilters } from '../carry/go-filters.js';
import { carryIds, idsForRenamedSymbol } from '../carry/ids.js';
import { carryInScripts, sourceOf, withSource, wordPattern } from '../carry/scripts.js';
import { defineStep, existingFile, text } from './step.js';

const keys = {
  type: 'object',
  required: ['file', 'from', 'to'],
  properties: { file: text, from: text, to: text },
} as const;

interface Rename {
  file: string;
  from: string;
  to: string;
  grammar: Grammar;
  language: Language;
}

/** Renames a top-level name of `file` by syntax, with the required ids, filters and script lines that depend on it. */
export const renameSymbol = defineStep('rename-symbol', keys, async ({ file, from, to }, context) => {
  existingFile(context.files, file);
  const grammar = grammarOf(file);
  const language = grammar && languages[grammar];
  if (!language)
    throw new UserError(`${file} is not Go, Python, JavaScript, TypeScript or Rust. Use a "replace" step.`);
  const rename = { file, from, to, grammar, language };
  checkNames(rename);

  let files = context.files;
  for (const name of await scopeOf(files, rename)) files = withSource(files, name, await renameIn(files, name, rename));
  if (!mayNameTests(context.files, rename)) return { files };

  const tests = context.testList?.read(files) ?? [];
  const renamedTests = idsForRenamedSymbol(tests, rename);
  if (grammar === 'go') files = await carryGoFilters(files, from, to);
  else if (renamedTests.size > 0) {
    files = await carryInScripts(files, [{ pattern: wordPattern(from, '::'), to }], [wordPattern(from)]);
  }
  return carryIds({ ...context, files }, renamedTests);
});

/** A helper must not take along the id of another file's test that happens to share its name. */
function mayNameTests(files: FileTree, { file, from, grammar }: Rename): boolean {
  if (grammar === 'go') return goTestKind(from) !== undefined;
  const rustTest = new RegExp(`(test[^\\]]*\\][^{};]*\\bfn|\\bmod) ${from}\\b`);
  return grammar !== 'rust' || rustTest.test(sourceOf(files, file));
}

function checkNames({ from, to, grammar }: Rename): void {
  if (!/^[\p{L}_$][\p{L}\p{N}_$]*$/u.test(to) || to === from) throw new UserError(`"${to}" cannot be the new name.`);
  if (grammar === 'go' && ['init', 'main', 'TestMain'].includes(from)) {
    throw new UserError(`Go calls ${from} by that name, so it cannot be renamed.`);
  }
  const kindOf = (name: string): string | undefined =>
    grammar === 'go' ? goTestKind(name) : grammar === 'python' ? /^(test|Test)/.exec(name)?.[0] : undefined;
  if (kindOf(from) !== kindOf(to)) {
    throw new UserError(`only one of "${from}" and "${to}" would be run as a test. Keep the start, and add a suffix.`);
  }
}

/** The files that share the name: a Go package's, or just the one. Use from any other is refused. */
async function scopeOf(files: FileTree, { file, from, to, grammar, language }: Rename): Promise<string[]> {
  const describe = (name: string): Promise<{ declared: string[]; goPackage?: string; used: boolean }> => {
    if (isKnownOnlyByHunks(existingFile(files, name).content)) {
      throw new UserError(
        `${name} is known only by its hunks, which cannot be parsed. It unfolds whole once its environment is at hand.`,
      );
    }
    return withSyntax(grammarOf(name) as Grammar, sourceOf(files, name), (root) => ({
      declared: language.declarations(root).map((node) => node.text),
      goPackage: goPackageOf(root),
      used: root.descendantsOfType(language.identifiers).some((node) => node.text === from),
    }));
  };
  const own = await describe(file);
  if (!own.declared.includes(from)) {
    throw new UserError(`${file} does not declare "${from}" at its top level.${didYouMean(from, own.declared)}`);
  }
  const scope = [file];
  for (const [name, { content }] of files) {
    const related = name !== file && languages[grammarOf(name) as Grammar] === language;
    if (!related || name.startsWith(HIDDEN) !== file.startsWith(HIDDEN)) continue;
    if (![from, to].some((word) => wordPattern(word).test(content.toString()))) continue;
    const sameFolder = path.posix.dirname(name) === path.posix.dirname(file);
    if (grammar === 'go' && !sameFolder && file.endsWith('_test.go')) continue;
    const other = await describe(name);
    if (grammar === 'go' && sameFolder && other.goPackage === own.goPackage) scope.push(name);
    else if (other.used && !other.declared.includes(from) && (grammar !== 'go' || /^\p{Lu}/u.test(from))) {
      throw new UserError(
        `could not carry the new name into ${name}, which may import "${from}". Use "rescore finding edit".`,
      );
    }
  }
  return scope;
}

function renameIn(files: FileTree, name: string, { from, to, grammar, language }: Rename): Promise<string> {
  const source = sourceOf(files, name);
  return withSyntax(grammar, source, (root) => {
    const identifiers = root.descendantsOfType(language.identifiers);
    const taken = identifiers.find((node) => node.text === to);
    if (taken) throw new UserError(`${name}:${lineOf(taken)}: "${to}" is in use already.`);
    const inString = root
      .descendantsOfType(['interpreted_string_literal', 'raw_string_literal'])
      .find((node) => node.text.includes('-test.run') && wordPattern(from).test(node.parent?.text ?? ''));
    if (inString)
      throw new UserError(`${name}:${lineOf(inString)}: could not carry the new name into this -test.run filter.`);

    const edits = identifiers
      .filter((node) => node.text === from)
      .flatMap((node) => {
        const occurrence = language.rename(node, to);
        if (occurrence && 'refuse' in occurrence) {
          throw new UserError(`${name}:${lineOf(node)}: could not rename "${from}": ${occurrence.refuse}.`);
        }
        return occurrence ? [replacing(node, occurrence.text)] : [];
      });
    return applyEdits(source, edits);
  });
}
