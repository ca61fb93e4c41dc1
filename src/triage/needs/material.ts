import { HIDDEN, HUNK_MARK, INSTRUCTION, type RequiredTest } from '../../audit/task.js';
import { groupBy, unique } from '../../support/collections.js';
import { once } from '../../support/on-first-use.js';
import type { FileTree } from '../../support/tree.js';
import { indentOf } from '../../syntax/layout.js';
import { type ChangeLine, linesOfFile } from './change.js';
import { type Declared, declarationsIn } from './declarations.js';
import { isCode, type LexedLine, lex } from './lexer.js';
import { Visible } from './visible.js';

export interface MaterialSources {
  /** The task unfolded. */
  files: FileTree;
  instruction: string;
  reference(): readonly ChangeLine[];
  /** The patches that bring the hidden tests, which tell their new lines from the old. */
  testPatch?: readonly ChangeLine[];
  required?: readonly RequiredTest[];
  regressionGroup?: string;
}

/** A task as the question "does the instruction give what the tests need?" sees it. Parts are read on first use. */
export interface Material {
  visible: Visible;
  /** The reference's lines, without its own tests and documentation. */
  reference(): LexedLine[];
  /** What those lines declare, and what they declared before. */
  declared(): Declared[];
  replaced(): Declared[];
  /** The lines of the hidden tests, under the names of the unfolded task. */
  tests(): LexedLine[];
  /** Those that are new, and not in a test that is optional or passes already. */
  demanding(): LexedLine[];
}

const TESTS = /(^|\/)(_*tests?_*|testdata|spec|fixtures)\/|[._-](test|spec)\.\w+$|(^|\/)test_\w+\.py$/;
const DOCUMENTS = /\.(md|mdx|rst|txt|adoc|asciidoc|lock|sum|svg)$|(^|\/)(docs?|examples?|changelogs?)\/|-lock\./i;
/** A package for testing is part of the product that ships it. */
const TEST_TOOLS = /\/test\/(?!test_)\w+\.py$/;

/** The lines of a change that are neither tests nor documentation. */
export function productLines(lines: readonly ChangeLine[]): ChangeLine[] {
  const isProduct = (file: string): boolean => !DOCUMENTS.test(file) && (!TESTS.test(file) || TEST_TOOLS.test(file));
  const files = new Set(unique(lines.map(({ file }) => file)).filter(isProduct));
  return lines.filter(({ file }) => files.has(file));
}

export function materialOf(sources: MaterialSources): Material {
  const { instruction, testPatch = [] } = sources;
  const reference = once(sources.reference);
  const product = once(() => productLines(reference()));
  const base = (): string[] =>
    [...reference(), ...testPatch].filter(({ state }) => state !== 'added').map(({ text }) => text);
  const lines = once(() => lex(product()));
  const tests = once(() => lex(testLinesOf(sources)));
  const before = (): ChangeLine[] =>
    product()
      .filter(({ state }) => state !== 'added')
      .map((line) => (line.state === 'removed' ? { ...line, state: 'kept' } : line));
  return {
    visible: new Visible(instruction, base),
    reference: lines,
    declared: once(() => declarationsIn(lines())),
    replaced: once(() => declarationsIn(lex(before()))),
    tests,
    demanding: once(() => demandingOf(tests(), sources)),
  };
}

function testLinesOf({ files, testPatch = [] }: MaterialSources): ChangeLine[] {
  const patched = groupBy(testPatch, ({ file }) => HIDDEN + file);
  return [...files].flatMap(([file, { content }]) => {
    const isTest = file.startsWith(HIDDEN) || (/test/i.test(file) && isCode(file));
    if (!isTest || file === INSTRUCTION || file.endsWith('.sh')) return [];
    const own = patched.get(file);
    const headings = own?.filter(({ state }) => state === 'heading') ?? [];
    const added = own && new Set(own.flatMap(({ state, text }) => (state === 'added' ? text : [])));
    return linesOfFile(file, content).map((line): ChangeLine => {
      if (line.text.startsWith(HUNK_MARK)) return { ...line, state: 'heading', text: headings.shift()?.text ?? '' };
      return added?.has(line.text) === false ? { ...line, state: 'kept' } : line;
    });
  });
}

function demandingOf(tests: readonly LexedLine[], { required = [], regressionGroup }: MaterialSources): LexedLine[] {
  const ids = required.flatMap(({ id, group }) => (group === regressionGroup ? [] : id));
  const named = new Set(ids.flatMap((id) => id.split(/\W+/)));
  let optional: { file: string; indent: number } | undefined;
  return tests.filter(({ file, code, state }, index) => {
    const indent = indentOf(code);
    const leaves = indent <= (optional?.indent ?? 0) && /^\s*[\w@]/.test(code);
    if (state === 'heading' || file !== optional?.file || leaves) optional = undefined;
    const name = /^\s*(?:async )?(?:def|func) ([tT]est\w+)\(/.exec(code)?.[1];
    if (name && ids.length > 0 && !named.has(name) && state !== 'heading') {
      // unittest reports a test under the first line of its docstring.
      const titles = tests.slice(index + 1, index + 3).map(({ text }) => text.replaceAll('"""', '').trim());
      const isHelper = file.endsWith('.go') && !/^Test(?!Main$)/.test(name);
      if (!isHelper && !titles.some((title) => ids.includes(title))) optional = { file, indent };
    }
    return state === 'added' && !optional;
  });
}
