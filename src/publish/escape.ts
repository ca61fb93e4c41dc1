import { printableLine } from '../support/text.js';

export interface Grid {
  head: string[];
  rows: string[][];
  /** How many columns, from the left, hold text rather than numbers. */
  textColumns: number;
}

/** Untrusted text for a cell, which a spreadsheet must not take for a formula. */
export function spreadsheetText(text: string): string {
  const line = printableLine(text);
  return /^\s*[=+\-@＝＋－＠]/.test(line) ? `'${line}` : line;
}

/** Untrusted text for one line of Markdown, where it must not become markup, a link or a mention. */
export function markdownText(text: string): string {
  return printableLine(text)
    .replace(/[\\`*_[\]<>|~&#!$]/g, '\\$&')
    .replace(/@|#(?=\d)|(?<=\w):(?=\/\/)|(?<=\bwww)\./gi, '$&\u2060');
}

export function markdownTable({ head, rows, textColumns }: Grid): string {
  const rule = head.map((_title, column) => (column < textColumns ? '---' : '---:'));
  const lines = [head.map(markdownText), rule, ...rows.map((row) => row.map(markdownText))];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
