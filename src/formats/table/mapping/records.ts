import path from 'node:path';
import { decodeText } from '../../../support/decode.js';
import { readInside } from '../../../support/disk.js';
import { UserError } from '../../../support/errors.js';
import { isObject } from '../../../support/json.js';
import { parseJsonLines } from '../../../support/json-lines.js';
import { readSheet } from '../../../support/spreadsheet/read.js';
import { parsePythonJson } from '../../shared/python-json.js';
import { SPREADSHEET } from '../locate.js';

/** What a mapping makes one trial of: a file, or a row or an entry in one. */
export interface MappedRecord {
  /** From the source. */
  file: string;
  /** Absent where the record is the whole file. */
  key?: string;
  value: unknown;
}

/** The option `rows` has this value for a file that is itself an object of records. */
export const TOP_LEVEL = '.';

/** A key, or keys and positions joined by dots. A negative position counts from the end. */
export function fieldIn(value: unknown, field: string): unknown {
  const step = (item: unknown, key: string): unknown => {
    if (Array.isArray(item)) return /^-?\d+$/.test(key) ? item.at(Number(key)) : undefined;
    return isObject(item) && Object.hasOwn(item, key) ? item[key] : undefined;
  };
  const whole = step(value, field);
  return whole === undefined ? field.split('.').reduce(step, value) : whole;
}

export function recordsIn(root: string, file: string, rows?: string): MappedRecord[] {
  const content = readInside(root, file) ?? Buffer.alloc(0);
  const shown = path.join(root, file);
  const isLines = /\.(jsonl|ndjson)$/i.test(file);
  if (isLines && !/^\s*\[/.test(decodeText(content.subarray(0, 100)))) {
    const lines = parseJsonLines(content, shown, parsePythonJson);
    return lines.map(({ row, value }) => ({ file, key: String(row), value }));
  }
  if (!isLines && !/\.json$/i.test(file)) return [{ file, value: decodeText(content).trim() }];
  const whole = parsePythonJson(content, shown);
  const value = rows === undefined || rows === TOP_LEVEL ? whole : fieldIn(whole, rows);
  if (Array.isArray(value)) return value.map((item, index) => ({ file, key: String(index + 1), value: item }));
  if (rows === undefined) return [{ file, value }];
  if (!isObject(value)) throw new UserError(`${shown} has no list or object at "${rows}". Check the option rows.`);
  return Object.entries(value).map(([key, item]) => ({ file, key, value: item }));
}

/** As `recordsIn`, and for a spreadsheet its rows, whose header is found by the titles in `fields`. */
export async function readRecords(
  root: string,
  file: string,
  fields: readonly string[],
  options: Record<string, string>,
  warn: (detail: string) => void,
): Promise<MappedRecord[]> {
  if (!SPREADSHEET.test(file)) return recordsIn(root, file, options.rows);
  const sheet = await readSheet(
    path.join(root, file),
    { titles: Object.fromEntries(fields.map((field) => [field, [field]])), required: fields },
    { sheet: options.sheet, encoding: options.encoding, spell: (option) => `--option ${option}=NAME` },
  );
  sheet.warnings.forEach(warn);
  return sheet.rows.map(({ row, cells }) => ({ file, key: String(row), value: cells }));
}
