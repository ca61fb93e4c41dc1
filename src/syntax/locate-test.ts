import path from 'node:path';
import { INSTRUCTION } from '../audit/task.js';
import type { FileTree } from '../support/tree.js';
import { blockAt, indentOf } from './layout.js';

export interface TestSource {
  file: string;
  /** Counted from 1. */
  line: number;
  text: string;
}

interface Definition {
  file: string;
  lines: string[];
  index: number;
  /** A function's name, or the fixed pieces of a title. */
  name: string | string[];
  /** The classes and suites around it. */
  enclosing: string[];
}

const FUNCTION = /^\s*(?:export\s+|pub\s+|async\s+)*(?:func|def|fn|function|const)\s+(?:\([^)]*\)\s*)?(\w+)/;
const TITLED =
  /\b(?:(?:it|test|specify|Run|step)(?:\.\w+)*\((?:\{\s*name:)?|testName:)\s*(['"`])((?:\\.|(?!\1).){1,500})\1/;
const SCOPE = /^\s*(?:(?:class|mod|func)\s+(\w+)|(?:describe|suite|context)(?:\.\w+)*\(\s*['"`]([^'"`]*))/;

/** A quick test for any of those three. */
const MAY_DEFINE =
  /^\s*(?:export|pub|async|func|def|fn|const|class|mod|describe|suite|context)|(?:it|test|specify|Run|step)[.(]|testName:/;

const definitionsByTree = new WeakMap<FileTree, Definition[]>();

/** Where a test is defined in an unfolded task. It goes by names and indentation, so that it works on hunks too. */
export function locateTest(id: string, files: FileTree): TestSource | undefined {
  const definitions = definitionsByTree.get(files) ?? definitionsIn(files);
  definitionsByTree.set(files, definitions);
  const nameFit = nameFitFor(id);
  let best: { definition: Definition; score: number } | undefined;
  for (const definition of definitions) {
    const fit = nameFit(definition.name);
    if (fit === 0) continue;
    const context = [path.posix.parse(definition.file).name, ...definition.enclosing].filter((name) =>
      id.includes(name),
    );
    const score = fit + context.join('').length;
    if (!best || score > best.score) best = { definition, score };
  }
  return best && sourceOf(best.definition);
}

/** How many characters of the id a definition's name explains. */
function nameFitFor(id: string): (name: Definition['name']) => number {
  const words = id.replace(/\[.*\]$/s, '').split(/\W+/);
  const lastName = /(^|\.|: ?)\w+$/.test(id) ? words.at(-1) : undefined;
  // Go writes the spaces of a subtest's title as underscores.
  const spaced = id.replace(/\/[^/]*$/, (last) => last.replaceAll('_', ' '));
  return (name) => {
    if (typeof name !== 'string')
      return endsWithTitle(id, name) || endsWithTitle(spaced, name) ? name.join('').length : 0;
    return words.includes(name) && (/^(test|example|fuzz)./i.test(name) || name === lastName) ? name.length : 0;
  };
}

function endsWithTitle(id: string, pieces: string[]): boolean {
  if (!id.endsWith(pieces.at(-1) ?? '')) return false;
  return pieces.reduce((from, piece) => (from < 0 ? from : id.indexOf(piece, from)), 0) >= 0;
}

function definitionsIn(files: FileTree): Definition[] {
  const definitions: Definition[] = [];
  for (const [file, { content }] of files) {
    if (file === INSTRUCTION || /\.(json|md|txt|snap)$/.test(file)) continue;
    const lines = content.toString().split('\n');
    const scopes: { indent: number; name: string }[] = [];
    lines.forEach((line, index) => {
      if (line.length > 2000 || !/\S/.test(line)) return;
      while (scopes.length > 0 && (scopes.at(-1)?.indent ?? 0) >= indentOf(line)) scopes.pop();
      if (!MAY_DEFINE.test(line)) return;
      const title = TITLED.exec(/\(\{?\s*$/.test(line) ? line + lines[index + 1] : line)?.[2];
      const name = title?.replace(/\\(.)/g, '$1').split(/\$\{[^}]*\}|%[sdijpo]/) ?? FUNCTION.exec(line)?.[1];
      if (name) definitions.push({ file, lines, index, name, enclosing: scopes.map((scope) => scope.name) });
      const scope = SCOPE.exec(line);
      if (scope) scopes.push({ indent: indentOf(line), name: scope[1] ?? scope[2] ?? '' });
    });
  }
  return definitions;
}

function sourceOf({ file, lines, index }: Definition): TestSource {
  const text = lines.slice(...blockAt(file, lines, index)).join('\n');
  return { file, line: index + 1, text: text.trimEnd() };
}
