import { messageOf, UserError } from './errors.js';
import { limits } from './limits.js';
import { decodeText } from './text.js';

export type JsonObject = Record<string, unknown>;

export function parseJson(bytes: Buffer, file: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(decodeText(bytes));
  } catch (error) {
    throw new UserError(`${file} is not valid JSON: ${bytes.length === 0 ? 'it is empty' : messageOf(error)}`);
  }
  // The parser takes any depth, but what walks the value later would overflow the stack.
  if (bytes.length > 2 * limits.nesting && isDeeperThan(value, limits.nesting))
    throw new UserError(`${file} is nested more than ${limits.nesting} levels deep, so it is not read.`);
  return value;
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => isDeeperThan(item, levels - 1));
  for (const key in value) if (isDeeperThan((value as JsonObject)[key], levels - 1)) return true;
  return false;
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

/** As `String`, which throws on an object that has a key named `toString`. */
export function asText(value: unknown): string {
  try {
    return String(value);
  } catch {
    return JSON.stringify(value);
  }
}
