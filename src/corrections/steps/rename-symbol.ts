import path from 'node:path';
import { HIDDEN, isKnownOnlyByHunks } from '../../audit/task.js';
import { groupBy } from '../../support/collections.js';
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
import { defineStep, existingFile, type StepContext, type StepEffect, text, texts } from './step.js';

const keys = {
  type: 'object',
  required: ['file'],
  properties: { file: text, from: text, to: text, names: texts, suffix: text },
} as const;

interface Rename {
  file: string;
  from: string;
  to: string;
  grammar: Grammar;
  language: Language;
}

/** What a file declares and uses. */
interface Names {
  declared: string[];
  used: Set<string>;
  goPackage?: string;
}

/**
 * Renames a top-level name of `file` by syntax, or gives `suffix` to each of `names`, with the required ids, filters and
 * script lines that depend on them. Each file is parsed once however many names there are.
 */
export const renameSymbol = defineStep('rename-symbol', keys, async ({ file, ...step }, context) => {
  existingFile(context.files, file);
  const grammar = grammarOf(file);
  const language = grammar && languages[grammar];
  if (!language)
    throw new UserError(`${file} is not Go, Python, JavaScript, TypeScript or Rust. Use a "replace" step.`);
  const renames = pairsOf(step).map(([from, to]) => ({ file, from, to, grammar, language }));
  renames.forEach(checkNames);

  const described = new Map<string, Names>();
  const byFile = new Map<string, Rename[]>();
  for (const rename of renames) {
    for (const name of await scopeOf(context.files, rename, described))
      byFile.set(name, [...(byFile.get(name) ?? []), rename]);
  }
  let files = context.files;
  for (const [name, own] of byFile) files = withSource(files, name, await renameIn(files, name, language, own));

  const renamedTests = new Map<string, string>();
  for (const rename of renames.filter((one) => mayNameTests(context.files, one))) {
    const effect = await carry({ ...context, files }, rename);
    files = effect.files;
    for (const [old, fresh] of effect.renamedTests ?? []) renamedTests.set(old, fresh);
  }
  return renamedTests.size > 0 ? { files, renamedTests } : { files };
});

function pairsOf({
  from,
  to,
  names,
  suffix,
}: {
  from?: string;
  to?: string;
  names?: readonly string[];
  suffix?: string;
}): [string, string][] {
  if (from && to && !names && !suffix) return [[from, to]];
  if (names && suffix && !from && !to) return [...new Set(names)].map((name) => [name, name + suffix]);
  throw new UserError('give either "from" and "to", or "names" and "suffix".');
}

async function carry(context: StepContext, rename: Rename): Promise<StepEffect> {
  const { from, to, grammar } = rename;
  let { files } = context;
  const renamedTests = idsForRenamedSymbol(context.testList?.read(files) ?? [], rename);
  if (grammar === 'go') files = await carryGoFilters(files, from, to);
  else if (renamedTests.size > 0) {
    files = await carryInScripts(files, [{ pattern: wordPattern(from, '::'), to }], [wordPattern(from)]);
  }
  return carryIds({ ...context, files }, renamedTests);
}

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
async function scopeOf(
  files: FileTree,
  { file, from, to, grammar, language }: Rename,
  described: Map<string, Names>,
): Promise<string[]> {
  const describe = async (name: string): Promise<Names> => {
    if (isKnownOnlyByHunks(existingFile(files, name).content)) {
      throw new UserError(
        `${name} is known only by its hunks, which cannot be parsed. It unfolds whole once its environment is at hand.`,
      );
    }
    const names =
      described.get(name) ??
      (await withSyntax(grammarOf(name) as Grammar, sourceOf(files, name), (root) => ({
        declared: language.declarations(root).map((node) => node.text),
        goPackage: goPackageOf(root),
        used: new Set(root.descendantsOfType(language.identifiers).map((node) => node.text)),
      })));
    described.set(name, names);
    return names;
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
    else if (other.used.has(from) && !other.declared.includes(from) && (grammar !== 'go' || /^\p{Lu}/u.test(from))) {
      throw new UserError(
        `could not carry the new name into ${name}, which may import "${from}". Use "rescore finding edit".`,
      );
    }
  }
  return scope;
}

function renameIn(files: FileTree, name: string, language: Language, renames: readonly Rename[]): Promise<string> {
  const source = sourceOf(files, name);
  return withSyntax(grammarOf(name) as Grammar, source, (root) => {
    const identifiers = groupBy(root.descendantsOfType(language.identifiers), (node) => node.text);
    const filters = root
      .descendantsOfType(['interpreted_string_literal', 'raw_string_literal'])
      .filter((node) => node.text.includes('-test.run'));
    const edits = renames.flatMap(({ from, to }) => {
      const taken = identifiers.get(to)?.[0];
      if (taken) throw new UserError(`${name}:${lineOf(taken)}: "${to}" is in use already.`);
      const inString = filters.find((node) => wordPattern(from).test(node.parent?.text ?? ''));
      if (inString)
        throw new UserError(`${name}:${lineOf(inString)}: could not carry the new name into this -test.run filter.`);

      return (identifiers.get(from) ?? []).flatMap((node) => {
        const occurrence = language.rename(node, to);
        if (occurrence && 'refuse' in occurrence) {
          throw new UserError(`${name}:${lineOf(node)}: could not rename "${from}": ${occurrence.refuse}.`);
        }
        return occurrence ? [replacing(node, occurrence.text)] : [];
      });
    });
    return applyEdits(source, edits);
  });
}
