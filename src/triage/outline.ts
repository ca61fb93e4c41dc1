import { goImports, goMethods, goPackageOf } from '../syntax/go.js';
import { languages } from '../syntax/languages.js';
import { grammarOf, lineOf, type SyntaxNode, withSyntax } from '../syntax/parser.js';
import { rustImplItems } from '../syntax/rust.js';
import { oncePer } from './rule.js';
import type { SourceFile } from './sources.js';

export interface Name {
  name: string;
  line: number;
}

/** What a source file declares. A method's name is `Type.method` in Go and `Type::method` in Rust. */
export interface Outline {
  goPackage?: string;
  names: Name[];
  methods: Name[];
  /** The names that a Go file's imports bind. */
  imports: Name[];
}

/** Larger files are generated. */
const MOST_CHARACTERS = 2_000_000;

/** Of a file that is known only in part, the declarations that can be made out in those parts. */
export const outlineOf = oncePer(read);

async function read({ path, text, whole }: SourceFile): Promise<Outline> {
  const grammar = grammarOf(path);
  const language = grammar && languages[grammar];
  if (!language || text.length > MOST_CHARACTERS) return { names: [], methods: [], imports: [] };
  const named = ([name, node]: [string, SyntaxNode]): Name => ({ name, line: lineOf(node) });
  return withSyntax(grammar, grammar !== 'go' ? text : whole ? withoutGoBodies(text) : closedGoHeads(text), (root) => ({
    goPackage: goPackageOf(root),
    names: language
      .declarations(root)
      .filter((node) => whole || startsAtMargin(node))
      .map((node) => named([node.text, node])),
    methods: (grammar === 'go' ? goMethods(root) : grammar === 'rust' ? rustImplItems(root) : []).map(named),
    imports: grammar === 'go' ? goImports(root).map(named) : [],
  }));
}

/** A hunk may begin inside a function, whose locals then look like top-level names. */
function startsAtMargin(name: SyntaxNode): boolean {
  let top = name;
  while (top.parent?.parent) top = top.parent;
  return top.startPosition.column === 0;
}

const GO_TOKEN = /[{}]|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|`[^`]*`?|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:\\.\w{0,8}|[^\\\n])'/g;

/** Nothing between braces declares a name of the package, and it is nine tenths of the parser's work. */
function withoutGoBodies(text: string): string {
  let [kept, from, depth] = ['', 0, 0];
  for (const { 0: token, index } of text.matchAll(GO_TOKEN)) {
    if (token === '{' && depth++ === 0) [kept, from] = [kept + text.slice(from, index + 1), index + 1];
    else if (token === '}' && depth > 0 && --depth === 0)
      [kept, from] = [kept + text.slice(from, index).replace(/[^\n]+/g, ''), index];
  }
  return kept + text.slice(from);
}

/** Hunks cut functions in two, which derails the parser, so only the heads of declarations are kept. */
function closedGoHeads(text: string): string {
  let inGroup = false;
  const lines = text.split('\n').map((line) => {
    if (/^(var|const|type) \($/.test(line)) inGroup = true;
    else if (!/^\t/.test(line) && line !== '') inGroup = false;
    const member = inGroup ? /^\t(\w+)/.exec(line)?.[1] : /^(?:var|const|type) (\w+)/.exec(line)?.[1];
    const head = /^func (?:\([^)]*\) )?\w+/.exec(line)?.[0];
    return member ? `var ${member} int` : head ? `${head}() {}` : line.startsWith('package ') ? line : '';
  });
  return lines.join('\n');
}

/** The declarations that a change brings, leaving out those that the file had before. */
export async function freshNames(file: SourceFile): Promise<Name[]> {
  const { names, methods } = await outlineOf(file);
  const before = file.before ? await read({ path: file.path, text: file.before, whole: file.whole }) : undefined;
  const old = new Set([...(before?.names ?? []), ...(before?.methods ?? [])].map(({ name }) => name));
  return [...names, ...methods].filter(({ name }) => !old.has(name));
}

/** Where a file first uses each name, other than after a dot in Go. */
export async function usesIn({ path, text }: SourceFile): Promise<Map<string, number>> {
  const grammar = grammarOf(path);
  const language = grammar && languages[grammar];
  if (!language || text.length > MOST_CHARACTERS) return new Map();
  return withSyntax(grammar, text, (root) => {
    const types = language.identifiers.filter((type) => type !== 'field_identifier');
    const nodes = root.descendantsOfType(types).reverse();
    return new Map(nodes.map((node) => [node.text, lineOf(node)]));
  });
}
