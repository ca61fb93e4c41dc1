import { messageOf, UserError } from './errors.js';
import { decodeText } from './text.js';

export type JsonObject = Record<string, unknown>;

export function parseJson(bytes: Buffer, file: string): unknown {
  try {
    return JSON.parse(decodeText(bytes));
  } catch (error) {
    throw new UserError(`${file} is not valid JSON: ${bytes.length === 0 ? 'it is empty' : messageOf(error)}`);
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Other tools' files vary between versions, so their fields are read one at a time and never assumed.

export function valueAt(value: unknown, ...path: string[]): unknown {
  return path.reduce((item, key) => (isObject(item) && Object.hasOwn(item, key) ? item[key] : undefined), value);
}

export function stringAt(value: unknown, ...path: string[]): string | undefined {
  const found = valueAt(value, ...path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

export function numberAt(value: unknown, ...path: string[]): number | undefined {
  const found = valueAt(value, ...path);
  return typeof found === 'number' && Number.isFinite(found) ? found : undefined;
}

export function arrayAt(value: unknown, ...path: string[]): unknown[] {
  const found = valueAt(value, ...path);
  return Array.isArray(found) ? found : [];
}

export function objectAt(value: unknown, ...path: string[]): JsonObject | undefined {
  const found = valueAt(value, ...path);
  return isObject(found) ? found : undefined;
}
