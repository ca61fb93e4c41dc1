import path from 'node:path';
import { readInside } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { isObject, type JsonObject } from '../../support/json.js';
import { parseJsonLines } from '../../support/json-lines.js';
import { parseYamlValue } from '../../support/yaml.js';
import type { ReadContext } from '../format.js';
import { parsePythonJson } from '../shared/python-json.js';

export type ReportProblem = ReadContext['report'];

export function parseYaml(bytes: Buffer, file: string): JsonObject {
  // As the runner's own parser reads it: "no" is false, and a later key replaces an earlier one.
  return asObject(parseYamlValue(bytes, file, { uniqueKeys: false, version: '1.1' }), file);
}

function asObject(value: unknown, file: string): JsonObject {
  if (isObject(value)) return value;
  throw new UserError(`${file} holds no keys and values. Restore it.`);
}

/** A JSON or YAML file, by its name. Undefined if it is missing. */
export function readObject(folder: string, name: string): JsonObject | undefined {
  const bytes = readInside(folder, name);
  const file = path.join(folder, name);
  return bytes && (name.endsWith('.json') ? asObject(parsePythonJson(bytes, file), file) : parseYaml(bytes, file));
}

export function readJsonLines(folder: string, name: string): unknown[] | undefined {
  const bytes = readInside(folder, name);
  return bytes && parseJsonLines(bytes, path.join(folder, name), parsePythonJson).map(({ value }) => value);
}

/** For data that no outcome depends on: an error is reported as a warning, and reading continues. */
export function orWarn<T>(report: ReportProblem, place: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    report({ level: 'warning', reason: 'file that cannot be read, and is left out', place, detail: messageOf(error) });
    return undefined;
  }
}
