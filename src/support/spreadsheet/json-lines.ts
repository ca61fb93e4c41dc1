import { unique } from '../collections.js';
import { UserError } from '../errors.js';
import { isObject } from '../json.js';
import { type Page, titleKey } from './header.js';

const BLANK_OR_COMMENT = /^\s*($|#|\/\/)/;

const linesOf = (text: string, limit?: number): string[] => text.split(/\r\n?|\n/, limit);

export function isJson(text: string): boolean {
  const start = linesOf(text, 100).filter((line) => !BLANK_OR_COMMENT.test(line));
  return /^\[?\s*\{\s*["']/.test(start.join('').trim());
}

/** The keys become a header, which takes the place of row 0 so that rows keep the numbers of their lines. */
export function readJsonLines(text: string, file: string): Page {
  const whole = text.trimStart().startsWith('[') ? parsed(text) : undefined;
  const values = Array.isArray(whole)
    ? whole
    : linesOf(text).map((line) => (BLANK_OR_COMMENT.test(line) ? {} : parsed(line.trim().replace(/,$/, ''))));
  const records = values.map((value, index) => cellsOf(value, `${file}, row ${index + 1}`));
  const keys = unique(records.flatMap((record) => [...record.keys()]));
  return { firstRow: 0, rows: [keys, ...records.map((record) => keys.map((key) => record.get(key) ?? ''))] };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function cellsOf(value: unknown, place: string): Map<string, string> {
  if (!isObject(value)) throw new UserError(`${place} is not a whole JSON object. Write one object on each line.`);
  const textOf = (item: unknown): string =>
    item === null ? '' : typeof item === 'string' ? item : JSON.stringify(item);
  return new Map(Object.entries(value).map(([key, item]) => [titleKey(key), textOf(item)]));
}
