// Finds statements by their brackets and indentation. Unlike a parser, that works on hunks and in any language.

/** Indexes of lines: from the first up to the one after the last. */
export type LineSpan = [start: number, end: number];

export interface CodeLine {
  /** The line without its comments, and with its strings emptied. */
  code: string;
  /** Whether it begins inside a string or a comment. */
  inText: boolean;
}

const quoted = (quote: string): string => `${quote}[^${quote}\\\\]*(?:\\\\.[^${quote}\\\\]*)*(?:${quote}|\\\\?$)`;
/** A pattern for a string that ends on its line, or is cut off there. */
export const STRINGS = `${quoted('"')}|${quoted("'")}`;
const SLASHES = '(?<long>`|/\\*|""")|//.*';

/** What is not code. The group `long` opens what may run on over lines. */
const NOT_CODE: [file: RegExp, pattern: RegExp][] = [
  [/\.(py|rb|sh)$/, new RegExp(`(?<long>"""|''')|#.*|${STRINGS}`, 'gs')],
  [/\.rs$/, /(?<long>\bb?r#{0,9}"|"|\/\*)|\/\/.*|'(?:\\.|[^'\\])'/g],
  [/\.[cm]?[jt]sx?$/, new RegExp(`${SLASHES}|${STRINGS}|(?<=[(,=:] ?)${quoted('/')}`, 'gs')],
  [/./, new RegExp(`${SLASHES}|${STRINGS}`, 'gs')],
];

/** Longer lines are data. */
const LONGEST_LINE = 20_000;

/** The lines from `start` on, which must not be inside a string. */
export function* codeLines(file: string, lines: readonly string[], start = 0): Generator<CodeLine> {
  const notCode = new RegExp(NOT_CODE.find(([name]) => name.test(file))?.[1] ?? '$^');
  let open: string | undefined;
  for (let index = start; index < lines.length; index++) {
    const line = (lines[index] as string).length > LONGEST_LINE ? '""' : (lines[index] as string);
    const inText = open !== undefined;
    let code = '';
    for (let at = 0; at < line.length; ) {
      if (open) {
        at = endOfText(line, at, open, file);
        if (at < 0) break;
        open = undefined;
        continue;
      }
      notCode.lastIndex = at;
      const found = notCode.exec(line);
      code += line.slice(at, found?.index) + (found && !/^(#|\/[/*])/.test(found[0]) ? '""' : '');
      at = found ? notCode.lastIndex : line.length;
      open = found?.groups?.long;
    }
    yield { code, inText };
  }
}

function endOfText(line: string, from: number, opener: string, file: string): number {
  const closer = opener === '/*' ? '*/' : opener.replace(/^b?r(#*)"/, '"$1');
  const isRaw = /^[/br]/.test(opener) || file.endsWith('.go');
  for (let at = from; at < line.length; at += !isRaw && line[at] === '\\' ? 2 : 1)
    if (line.startsWith(closer, at)) return at + closer.length;
  return -1;
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** A definition, or any line with all that is indented under it and its closing bracket. */
export function blockAt(file: string, lines: readonly string[], start: number): LineSpan {
  const indent = indentOf(lines[start] ?? '');
  let end = start;
  let next = start;
  for (const { inText } of codeLines(file, lines, start)) {
    const line = lines[next++] as string;
    if (line.startsWith('@@ ')) break;
    if (line.trim() === '') continue;
    const continues = end === start || inText || indentOf(line) > indent || /^\s*\).*[:{]\s*$/.test(line);
    if (continues || (/^\s*[)}\]]/.test(line) && indentOf(line) === indent)) end = next;
    if (!continues) break;
  }
  return [start, end];
}

/** A brace that opens statements, and not a literal's fields. */
const OPENS_BLOCK =
  /^\s*(?:\} ?)?(?:if|else|for|while|switch|select|try|catch|finally|match|loop|do)\b|(?:=>|[)|]) ?\{\s*$|\b(?:func|fn|function|class|impl|mod)\b/;

/** The statements in a span, innermost blocks included. The head of a block counts as a statement of its own. */
export function statementsIn(file: string, lines: readonly string[], [start, end]: LineSpan): LineSpan[] {
  const statements: LineSpan[] = [];
  // For each open bracket, whether it opens a block.
  const brackets: boolean[] = [];
  let carriesOn = false;
  let index = start;
  for (const { code, inText } of codeLines(file, lines, start)) {
    if (index >= end) break;
    const last = statements.at(-1);
    const joins = inText || carriesOn || brackets.at(-1) === false || /^\s*(\.\w|[?:]|&&|\|\|)/.test(code);
    if (last && joins) last[1] = index + 1;
    else if (code.trim() !== '') statements.push([index, index + 1]);
    index++;
    if (code.trim() === '') continue;
    const tail = code.trimEnd();
    for (const { 0: bracket, index: at } of tail.matchAll(/[()[\]{}]/g)) {
      if (')]}'.includes(bracket)) brackets.pop();
      else brackets.push(bracket === '{' && at === tail.length - 1 && OPENS_BLOCK.test(tail));
    }
    carriesOn = /(?:[\\.=|&]|[^+]\+|=>)$/.test(tail.slice(-2));
  }
  return statements;
}

/** The block that a line is indented under, if there is one. */
export function blockAround(file: string, lines: readonly string[], index: number): LineSpan | undefined {
  const indent = indentOf(lines[index] ?? '');
  for (let above = index - 1; above >= 0 && !lines[above]?.startsWith('@@ '); above--) {
    const line = lines[above] as string;
    if (indentOf(line) >= indent || !/[:{([]\s*$/.test(line.slice(-80)) || /^\s*\)/.test(line)) continue;
    const block = blockAt(file, lines, above);
    if (block[1] > index) return block;
  }
  return undefined;
}
