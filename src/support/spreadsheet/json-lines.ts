import { unique } from '../collections.js';
import { UserError } from '../errors.js';
import { isObject, jsonIn } from '../json.js';
import { parseJsonLines } from '../json-lines.js';
import { type Page, titleKey } from './header.js';

const BLANK_OR_COMMENT = /^\s*($|#|\/\/)/;

export function isJson(text: string): boolean {
  const start = text.split(/\r\n?|\n/, 100).filter((line) => !BLANK_OR_COMMENT.test(line));
  return /^\[?\s*\{\s*["']/.test(start.join('').trim());
}

/** The keys become a header, which takes the place of row 0 so that rows keep the numbers of their lines. */
export function readJsonLines(text: string, file: string): Page {
  const whole = text.trimStart().startsWith('[') ? jsonIn(text) : undefined;
  const typed = (line: string): unknown => (BLANK_OR_COMMENT.test(line) ? {} : jsonIn(line.trim().replace(/,$/, '')));
  const values = Array.isArray(whole)
    ? whole.map((value, index) => ({ row: index + 1, value }))
    : parseJsonLines(text, file, typed);
  const records = new Map(values.map(({ row, value }) => [row, cellsOf(value, `${file}, row ${row}`)]));
  const keys = unique([...records.values()].flatMap((record) => [...record.keys()]));
  const rowAt = (row: number): string[] => keys.map((key) => records.get(row)?.get(key) ?? '');
  const rows = Array.from({ length: values.at(-1)?.row ?? 0 }, (_, index) => rowAt(index + 1));
  return { firstRow: 0, rows: [keys, ...rows] };
}

function cellsOf(value: unknown, place: string): Map<string, string> {
  if (!isObject(value)) throw new UserError(`${place} is not a whole JSON object. Write one object on each line.`);
  const textOf = (item: unknown): string =>
    item === null ? '' : typeof item === 'string' ? item : JSON.stringify(item);
  return new Map(Object.entries(value).map(([key, item]) => [titleKey(key), textOf(item)]));
}
