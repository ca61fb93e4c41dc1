import { printableLine } from '../../support/text.js';
import type { Grid } from '../escape.js';

const SPELLED: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '`': '\\textasciigrave{}',
  // After the end of a row, these would be read as its options.
  '[': '{[}',
  ']': '{]}',
  '*': '{*}',
};

/** Untrusted text for LaTeX, where it must not become a command. */
export function latexText(text: string): string {
  return printableLine(text)
    .replace(/[\\~^<>|`[\]*&%$#_{}]/g, (character) => SPELLED[character] ?? `\\${character}`)
    .replace(/-(?=-)/g, '-{}');
}

/** A float, which shrinks to the line if it is wider. */
export function latexTable({ head, rows, textColumns }: Grid, caption: string, label: string): string {
  const row = (cells: string[]): string => `${cells.join(' & ')} \\\\`;
  const cell = (text: string, column: number): string =>
    column < textColumns ? latexText(text) : latexText(text).replace(/-(?=\d)/g, '$$-$$');
  return [
    '% Needs \\usepackage{booktabs,graphicx}.',
    '\\begin{table}',
    '\\centering\\small',
    `\\caption{${latexText(caption)}}`,
    `\\label{tab:${label}}`,
    '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
    `\\begin{tabular}{${head.map((_title, column) => (column < textColumns ? 'l' : 'r')).join('')}}`,
    '\\toprule',
    row(head.map(latexText)),
    '\\midrule',
    ...rows.map((cells) => row(cells.map(cell))),
    '\\bottomrule',
    '\\end{tabular}}',
    '\\end{table}\n',
  ].join('\n');
}
