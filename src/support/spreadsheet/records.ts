import { UserError } from '../errors.js';
import { hasColumns, readDelimited, withoutFence } from './delimited.js';
import { type Columns, missingFrom, titleKey } from './header.js';

// For a table that a program wrote, and that a person may have saved again. Its cells hold patches and replies, so
// their text is kept as it is.

const columnsOf = (required: readonly string[]): Columns<string> => ({
  titles: Object.fromEntries(required.map((title) => [title, [title]])),
  required,
});

export function holdsRecords(start: string, required: readonly string[]): boolean {
  // Most files are not such a table, and this spares them the parsing.
  const letters = start.replace(/[^a-z\d]+/gi, '').toLowerCase();
  return required.every((title) => letters.includes(titleKey(title))) && hasColumns(start, columnsOf(required));
}

/** Each row by its titles. One that spells a `known` key in another way, as `Task ID` does `task_id`, becomes that key. */
export function readRecordRows(
  text: string,
  file: string,
  required: readonly string[],
  known: readonly string[] = [],
): Record<string, string>[] {
  const columns = columnsOf(required);
  const { rows } = readDelimited(withoutFence(text), file, columns, { exact: true });
  const header = rows.find((cells) => cells.length > 0) ?? [];
  const missing = missingFrom(header, columns);
  if (missing.length > 0) throw new UserError(`${file} has no column ${missing.join(' or ')}.`);
  const names = [...required, ...known];
  const keys = header.map((title) =>
    names.includes(title) ? title : (names.find((name) => titleKey(name) === titleKey(title)) ?? title.trim()),
  );
  const isHeader = (cells: string[]): boolean => cells.every((cell, column) => cell === header[column]);
  return rows.flatMap<Record<string, string>>((cells, index) => {
    if (cells.every((cell) => cell.trim() === '') || isHeader(cells)) return [];
    if (cells.length === keys.length) return Object.fromEntries(keys.map((key, column) => [key, cells[column] ?? '']));
    throw new UserError(`${file}, row ${index + 1} has ${cells.length} cells, but the header has ${keys.length}.`);
  });
}
