import { createRequire } from 'node:module';
import type { Node, Parser } from 'web-tree-sitter';

export type SyntaxNode = Node;
export type Grammar = 'bash' | 'go' | 'javascript' | 'python' | 'rust' | 'tsx' | 'typescript';

/** A replacement of the text between two offsets. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

const grammars: [RegExp, Grammar][] = [
  [/\.go$/, 'go'],
  [/\.py$/, 'python'],
  [/\.rs$/, 'rust'],
  [/\.[cm]?jsx?$/, 'javascript'],
  [/\.[cm]?ts$/, 'typescript'],
  [/\.tsx$/, 'tsx'],
  [/\.(ba)?sh$/, 'bash'],
];

export function grammarOf(file: string): Grammar | undefined {
  return grammars.find(([extension]) => extension.test(file))?.[1];
}

const parsers = new Map<Grammar, Promise<Parser>>();
let runtime: Promise<typeof import('web-tree-sitter')> | undefined;

async function loadParser(grammar: Grammar): Promise<Parser> {
  runtime ??= import('web-tree-sitter').then((module) => module.Parser.init().then(() => module));
  const { Language, Parser } = await runtime;
  const wasm = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(wasm));
}

/** Nodes live in the parser's own memory, and must not be kept after `read` returns. */
export async function withSyntax<T>(grammar: Grammar, source: string, read: (root: SyntaxNode) => T): Promise<T> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(source);
  if (!tree) throw new Error(`The ${grammar} parser gave no tree.`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export function lineOf(node: SyntaxNode): number {
  return node.startPosition.row + 1;
}

/** Whether a node is the given field of a parent of one of the given types. */
export function isField(node: SyntaxNode, field: string, ...parentTypes: string[]): boolean {
  const { parent } = node;
  return (
    !!parent && parentTypes.includes(parent.type) && parent.childrenForFieldName(field).some(({ id }) => id === node.id)
  );
}

export function replacing(node: SyntaxNode, text: string): Edit {
  return { start: node.startIndex, end: node.endIndex, text };
}

/** The edits must not overlap. */
export function applyEdits(source: string, edits: readonly Edit[]): string {
  const inOrder = edits.toSorted((a, b) => a.start - b.start);
  const pieces = inOrder.map(({ start, text }, index) => source.slice(inOrder[index - 1]?.end ?? 0, start) + text);
  return pieces.join('') + source.slice(inOrder.at(-1)?.end ?? 0);
}
