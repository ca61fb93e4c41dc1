import { decodeExactly } from './decode.js';
import { messageOf, UserError } from './errors.js';
import { isLfsPointer, LFS_ADVICE } from './lfs.js';
import { limits } from './limits.js';
import { oneLine } from './text.js';

export type JsonObject = Record<string, unknown>;

export function parseJson(content: Buffer | string, file: string): unknown {
  const text = typeof content === 'string' ? content : decodeExactly(content, file);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    if (isLfsPointer(text)) throw new UserError(`${file} ${LFS_ADVICE}`);
    throw new UserError(`${file} is not valid JSON: ${text === '' ? 'it is empty' : oneLine(messageOf(error))}`);
  }
  return text.length > 2 * limits.nesting ? withinNesting(value, file) : value;
}

/** For text that need not be JSON. Undefined where `parseJson` would refuse it. */
export function jsonIn(text: string): unknown {
  try {
    return parseJson(text, 'The text');
  } catch {
    return undefined;
  }
}

/** For telling a file's kind. One with a comment or a code fence above its JSON must be refused, and not overlooked. */
export function pastRemarks(start: string): string {
  return start.replace(/^(?:\s*(?:```|\/\/|#)[^\r\n]*[\r\n]){1,20}/, '');
}

/** Parsers take any depth, but what walks the value later would overflow the stack. */
export function withinNesting<Value>(value: Value, file: string): Value {
  if (!isDeeperThan(value, limits.nesting)) return value;
  throw new UserError(`${file} is nested more than ${limits.nesting} levels deep, so it is not read.`);
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) if (isDeeperThan(value[index], levels - 1)) return true;
    return false;
  }
  for (const key in value) {
    const item = (value as JsonObject)[key];
    if (typeof item === 'object' && isDeeperThan(item, levels - 1)) return true;
  }
  return false;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Other tools' files vary between versions, so their fields are read one at a time and never assumed.

export function valueAt(value: unknown, ...path: string[]): unknown {
  return reach(value, path);
}

function reach(value: unknown, path: readonly string[]): unknown {
  let item = value;
  for (const key of path) {
    if (!isObject(item) || !Object.hasOwn(item, key)) return undefined;
    item = item[key];
  }
  return item;
}

export function stringAt(value: unknown, ...path: string[]): string | undefined {
  const found = reach(value, path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

/** Also reads a number in quotation marks, as the harnesses do through Python's Pydantic. */
export function numberAt(value: unknown, ...path: string[]): number | undefined {
  const found = reach(value, path);
  const number =
    typeof found === 'string' && /^\s*[+-]?\d+(\.\d*)?(e[+-]?\d+)?\s*$/i.test(found) ? Number(found) : found;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

export function arrayAt(value: unknown, ...path: string[]): unknown[] {
  const found = reach(value, path);
  return Array.isArray(found) ? found : [];
}

export function objectAt(value: unknown, ...path: string[]): JsonObject | undefined {
  const found = reach(value, path);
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
