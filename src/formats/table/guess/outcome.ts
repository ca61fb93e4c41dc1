import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../../support/decode.js';
import { readInside } from '../../../support/disk.js';
import { explanationOf } from '../../../support/errors.js';
import { isObject } from '../../../support/json.js';
import { readDelimited } from '../../../support/spreadsheet/delimited.js';
import { fieldIn, type MappedRecord, recordsIn, TOP_LEVEL } from '../mapping/records.js';
import { isOutcomeWord } from '../outcomes.js';
import { fieldNamed, fieldsNamed, isScalar, NAMES, TASK_OR_ANYTHING } from './field-names.js';

const LARGEST_BYTES = 32 * 1024 * 1024;

export interface FileRecords {
  rows?: string;
  outcome: string;
  records: MappedRecord[];
}

/** A file's records and the placeholder of their outcome, if they have one. */
export function fileRecords(base: string, file: string): FileRecords | undefined {
  try {
    if (fs.statSync(path.join(base, file)).size > LARGEST_BYTES) return undefined;
    const top = /\.[ct]sv$/i.test(file) ? delimitedRecords(base, file) : recordsIn(base, file);
    const whole = top[0]?.key === undefined && isObject(top[0]?.value) ? top[0].value : {};
    const lists = Object.keys(whole).filter((key) => Array.isArray(whole[key]) && isObject(whole[key][0]));
    const objects = Object.keys(whole).filter((key) => isObject(whole[key]));
    const hasTask = fieldNamed(top, NAMES.task) !== undefined;
    // A file that names a task is one trial, and its lists are likelier tests. Any other is likelier a run's summary.
    const places = hasTask ? [undefined, ...lists] : [...lists, undefined];
    const keyed = Object.keys(whole).length > 1 ? [TOP_LEVEL, ...objects.slice(0, 10)] : objects;
    for (const rows of [...places, ...keyed]) {
      const records = rows === undefined ? top : recordsIn(base, file, rows);
      const outcome = outcomeOf(records);
      if (outcome && (rows === undefined || !lists.includes(rows) || fieldNamed(records, TASK_OR_ANYTHING))) {
        return { rows, outcome, records };
      }
    }
  } catch (error) {
    if (explanationOf(error) === undefined) throw error;
  }
  return undefined;
}

function delimitedRecords(base: string, file: string): MappedRecord[] {
  const text = decodeText(readInside(base, file) ?? Buffer.alloc(0));
  const columns = { titles: { outcome: NAMES.outcome.split(' ') }, required: ['outcome' as const] };
  const [header = [], ...rows] = readDelimited(text, file, columns).rows.filter((cells) => cells.some(Boolean));
  return rows.map((cells, index) => ({
    file,
    key: String(index + 2),
    value: Object.fromEntries(header.map((title, column) => [title, cells[column]])),
  }));
}

function outcomeOf(records: readonly MappedRecord[]): string | undefined {
  const fits = (values: unknown[]): boolean => {
    const given = values.filter((value) => value !== null && value !== undefined);
    const words = given.filter((value) => isScalar(value) && isOutcomeWord(String(value)));
    // Numbers other than 0 and 1 are counts or partial scores.
    const isCount = given.some((value) => typeof value === 'number' && value !== 0 && value !== 1);
    return values.length > 0 && !isCount && words.length >= given.length / 2;
  };
  const values = records.map(({ value }) => value);
  if (values.every(isScalar)) return fits(values) && values.some((value) => value !== null) ? '@value' : undefined;
  return fieldsNamed(records, NAMES.outcome).find((field) => fits(values.map((value) => fieldIn(value, field))));
}
