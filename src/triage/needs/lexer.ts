import { groupBy } from '../../support/collections.js';
import { STRINGS } from '../../syntax/layout.js';
import type { ChangeLine } from './change.js';

/** A line taken apart. Hunks cut through brackets and blocks, which derails a parser, so this goes by lines. */
export interface LexedLine extends ChangeLine {
  /** Without comments, and with `""` for each string. */
  code: string;
  /** The contents of its strings and patterns, other than documentation. */
  strings: string[];
}

const LONGEST_LINE = 1000;
const PATTERN = String.raw`(?<=[(,:=] ?)/(?![/* ])(?:\\.|[^/\\]){1,300}/`;

const SYNTAXES: [files: RegExp, tokens: RegExp][] = [
  [/\.pyx?$|^$/, new RegExp(`#.*|"""|'''|${STRINGS}`, 'g')],
  [/\.(rb|sh)$/, new RegExp(`#.*|${STRINGS}|${PATTERN}`, 'g')],
  [/\.([cm]?[jt]sx?|vue|svelte)$/, new RegExp(String.raw`//.*|/\*|\x60|${STRINGS}|${PATTERN}`, 'g')],
  [/\.rs$/, /\/\/.*|\/\*|'\\?.'|"/g],
  [/\.(go|java|kt|php|c|cc|cpp|h|hpp|cs|swift|scala)$/, new RegExp(String.raw`//.*|/\*|\x60|${STRINGS}`, 'g')],
];
const CLOSERS: Record<string, RegExp> = {
  '"""': /"""/g,
  "'''": /'''/g,
  '`': /(?<!\\)`/g,
  '"': /(?<!\\)"/g,
  '/*': /\*\//g,
};

export const isCode = (file: string): boolean => SYNTAXES.some(([files]) => files.test(file));

/** The lines that stand after the change. In a file that is not code, each line counts as one string. */
export function lex(lines: readonly ChangeLine[]): LexedLine[] {
  const standing = lines.filter(({ state }) => state !== 'removed');
  return [...groupBy(standing, ({ file }) => file)].flatMap(([file, own]) => {
    const tokens = SYNTAXES.find(([files]) => files.test(file))?.[1];
    return tokens ? lexFile(own, tokens) : own.map((line) => ({ ...line, code: '', strings: [cut(line.text)] }));
  });
}

const cut = (text: string): string => text.slice(0, LONGEST_LINE).trimEnd();

function lexFile(lines: readonly ChangeLine[], tokens: RegExp): LexedLine[] {
  let open: { closer: RegExp; isComment: boolean } | undefined;
  let previous = '';
  return lines.map((line, index) => {
    const text = cut(line.text);
    if (line.state === 'heading') open = undefined;
    const strings: string[] = [];
    let code = '';
    let at = 0;
    while (at < text.length) {
      const pattern = open?.closer ?? tokens;
      pattern.lastIndex = at;
      const found = pattern.exec(text);
      const token = found?.[0] ?? '';
      const before = text.slice(at, found?.index);
      at += before.length + token.length;
      if (open) {
        if (!open.isComment) strings.push(before);
        if (found) open = undefined;
        continue;
      }
      code += before;
      if (!found || /^(#|\/\/)/.test(token)) break;
      const closer = CLOSERS[token];
      const isDocstring = token.length === 3 && /^\s*[ru]?$/.test(code) && !/[(,=[\\]$/.test(previous);
      if (closer) open = { closer, isComment: token === '/*' || isDocstring };
      else strings.push(token.slice(1, token.endsWith(token[0] as string) ? -1 : undefined));
      if (!open?.isComment) code += '""';
    }
    const opener = line.state === 'heading' ? openAtStart(lines, index + 1) : undefined;
    if (opener || line.state === 'heading') open = opener && { closer: opener, isComment: true };
    if (code.trim() !== '') previous = code.trimEnd();
    // Spelt out, since a spread takes longer than all the rest.
    return { file: line.file, line: line.line, text: line.text, state: line.state, code: code.trimEnd(), strings };
  });
}

/** A hunk may begin inside a comment or docstring. It then shows the end of one before the start of any. */
function openAtStart(lines: readonly ChangeLine[], start: number): RegExp | undefined {
  for (let at = start; at < lines.length && lines[at]?.state !== 'heading'; at++) {
    const text = cut(lines[at]?.text ?? '').trim();
    if (text.includes('/*')) return undefined;
    if (text === '*/') return CLOSERS['/*'];
    if (!text.includes('"""')) continue;
    const follows = at > start ? lines[at - 1]?.text.trimEnd() : '';
    const closes = /^(.*[.\w)])?"""$/.test(text) && text.indexOf('"""') === text.length - 3;
    return closes && !/[:(,=]$/.test(follows ?? '') && !/\b[rbf]"""$/.test(text) ? CLOSERS['"""'] : undefined;
  }
  return undefined;
}

export function namesOn(code: string): string[] {
  return code.match(/[A-Za-z_$][\w$]*/g) ?? [];
}
