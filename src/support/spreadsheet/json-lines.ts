import { unique } from '../collections.js';
import { UserError } from '../errors.js';
import { isObject, type JsonObject } from '../json.js';
import { type Page, titleKey } from './header.js';

/** The keys become a header, which takes the place of row 0 so that rows keep the numbers of their lines. */
export function readJsonLines(text: string, file: string): Page {
  const records = text.split(/\r\n?|\n/).map((line, index) => {
    const entries = Object.entries(parseLine(line, `${file}, row ${index + 1}`));
    return new Map(entries.map(([key, value]) => [titleKey(key), textOf(value)]));
  });
  const keys = unique(records.flatMap((record) => [...record.keys()]));
  return { firstRow: 0, rows: [keys, ...records.map((record) => keys.map((key) => record.get(key) ?? ''))] };
}

function parseLine(line: string, place: string): JsonObject {
  if (line.trim() === '') return {};
  let value: unknown;
  try {
    value = JSON.parse(line.trim());
  } catch {
    // Reported below, as any other line that is not an object.
  }
  if (isObject(value)) return value;
  throw new UserError(`${place} is not a whole JSON object. Write one object on each line.`);
}

function textOf(value: unknown): string {
  return value === null ? '' : typeof value === 'string' ? value : JSON.stringify(value);
}
