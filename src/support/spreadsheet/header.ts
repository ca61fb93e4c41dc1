import { UserError } from '../errors.js';
import { folded } from './cells.js';

export interface Columns<Name extends string> {
  /** The titles that each column may have, in order of preference. */
  titles: Record<Name, readonly string[]>;
  required: readonly NoInfer<Name>[];
}

/** One sheet's cells as text. */
export interface Page {
  name?: string;
  rows: string[][];
  /** The number of the first row, where it is not 1. */
  firstRow?: number;
}

/** The file is not the wanted table, as opposed to being a damaged one. */
export class MissingColumns extends UserError {}

/** How far down a header is looked for. */
export const TITLE_ROWS = 100;

/** `Task ID`, `task_id` and `taskId` are one title. */
export function titleKey(title: string): string {
  return folded(title).replace(/[^\p{L}\p{N}]/gu, '');
}

/** Where each column is in this row. More than one place means that its title is repeated. */
export function placesIn<Name extends string>(row: readonly string[], { titles }: Columns<Name>): Map<Name, number[]> {
  const keys = row.map(titleKey);
  const places = new Map<Name, number[]>();
  for (const name of Object.keys(titles) as Name[]) {
    const key = titles[name].map(titleKey).find((candidate) => keys.includes(candidate));
    const indexes = keys.flatMap((other, index) => (other === key ? [index] : []));
    if (indexes.length > 0) places.set(name, indexes);
  }
  return places;
}

export function missingFrom<Name extends string>(row: readonly string[], columns: Columns<Name>): Name[] {
  const places = placesIn(row, columns);
  return columns.required.filter((name) => !places.has(name));
}

/** The first of these rows that lacks the fewest required columns. */
export function likeliestHeader<Row extends { cells: string[] }, Name extends string>(
  rows: readonly Row[],
  columns: Columns<Name>,
): (Row & { missing: Name[] }) | undefined {
  return rows
    .filter(({ cells }) => cells.some(Boolean))
    .map((row) => ({ ...row, missing: missingFrom(row.cells, columns) }))
    .sort((a, b) => a.missing.length - b.missing.length)[0];
}
