import { once } from 'node:events';
import type { Grid } from '../publish/escape.js';
import { printableLine } from '../support/text.js';
import { style } from './output.js';

const GAP = 2;
const ROWS_AT_ONCE = 500;

const colours = new Map([
  ['verified', style.green],
  ['rejected', style.red],
  ['unverified', style.yellow],
  ['disputed', style.yellow],
]);

export interface Column<Row> {
  title: string;
  /** It may be untrusted. */
  cell(row: Row): string;
  alignRight?: boolean;
}

interface Measured<Row> extends Required<Column<Row>> {
  width: number;
}

/** Its `cell` gives printable text. */
function measured<Row>({ title, cell, alignRight = false }: Column<Row>, rows: readonly Row[]): Measured<Row> {
  let [width, plain] = [printableLine(title).length, true];
  for (const row of rows) {
    const text = cell(row);
    const shown = printableLine(text);
    plain &&= shown === text;
    width = Math.max(width, shown.length);
  }
  return { title: printableLine(title), cell: plain ? cell : (row) => printableLine(cell(row)), alignRight, width };
}

const blanks: string[] = [];
function blank(width: number): string {
  blanks[width] ??= ' '.repeat(width);
  return blanks[width];
}

/** Aligned columns without rules, which read the same in a pipe. */
function lineOf<Row>(columns: readonly Measured<Row>[], row: Row, coloured: boolean): string {
  let line = '';
  // These are held back until a text follows them, so that no line ends in padding.
  let spaces = 0;
  for (const { cell, width, alignRight } of columns) {
    const text = cell(row);
    if (alignRight) spaces += width - text.length;
    if (text !== '') {
      line += blank(spaces) + ((coloured && colours.get(text)?.(text)) || text);
      spaces = 0;
    }
    spaces += alignRight ? GAP : width - text.length + GAP;
  }
  return line;
}

/** The head, and then the rows, some hundreds at a time. */
function* piecesOf<Row>(given: readonly Column<Row>[], rows: readonly Row[]): Generator<string> {
  const columns = given.map((column) => measured(column, rows));
  const titles = columns.map((column) => ({ ...column, cell: () => column.title }));
  yield `${style.bold(lineOf(titles, undefined, false))}\n`;
  const coloured = style.level > 0;
  const linesOf = (some: Row[]): string => some.reduce((text, row) => `${text}${lineOf(columns, row, coloured)}\n`, '');
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE)
    yield linesOf(rows.slice(start, start + ROWS_AT_ONCE));
}

/** Cells may be untrusted. */
export function table({ head, rows, textColumns }: Grid): string {
  const columns = head.map((title, index) => ({
    title,
    cell: (row: string[]) => row[index] ?? '',
    alignRight: index >= textColumns,
  }));
  return [...piecesOf(columns, rows)].join('').slice(0, -1);
}

export function textTable(head: string[], rows: string[][]): string {
  return table({ head, rows, textColumns: head.length });
}

/** For a table that may be too long to hold as one text. */
export async function printTable<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): Promise<void> {
  for (const piece of piecesOf(columns, rows)) if (!process.stdout.write(piece)) await once(process.stdout, 'drain');
}
