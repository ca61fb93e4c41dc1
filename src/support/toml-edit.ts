import { parse, stringify } from 'smol-toml';
import { decodeText } from './decode.js';
import { canonicalJson } from './digest.js';
import { UserError } from './errors.js';
import { isObject, type JsonObject, valueAt } from './json.js';
import { onFirstUse } from './on-first-use.js';
import { splitLines } from './text.js';
import { parseToml } from './toml.js';

const patcher = onFirstUse<typeof import('@decimalturn/toml-patch')>('@decimalturn/toml-patch');

/**
 * The text of a hand-written file with some top-level keys changed, and its comments and layout kept. A key that is
 * given as undefined is removed. The result is read again, so it holds what was asked for or is refused.
 */
export function editToml(content: Buffer, file: string, changes: JsonObject): string {
  const wanted = { ...parseToml(content, file), ...changes };
  try {
    const edited = withChanges(decodeText(content), changes);
    if (isSame(parseToml(edited, file), wanted)) return edited;
  } catch {
    // The patcher throws on forms that it does not know, and the advice is the same.
  }
  throw new UserError(
    `${file} has a form that cannot be edited safely. Change ${Object.keys(changes).join(' and ')} by hand:\n${stringify(changes)}`,
  );
}

const withoutUndefined = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
const isSame = (a: unknown, b: unknown): boolean =>
  canonicalJson(withoutUndefined(a)) === canonicalJson(withoutUndefined(b));
const read = (text: string): JsonObject => parse(text.replaceAll('\r\n', '\n'));
const patched = (text: string, wanted: JsonObject): string =>
  isSame(read(text), wanted) ? text : patcher().patch(text, withoutUndefined(wanted));

/**
 * The patcher edits within tables. It cannot start a list of tables, and it misplaces comments when it adds a key above
 * a table or removes a table. So whole tables are dropped and appended here.
 */
function withChanges(text: string, changes: JsonObject): string {
  const [top = '', ...sections] = sectionsOf(text);
  const before = read(sections.join(''));
  const wanted = { ...before, ...changes };
  const kept = sections.filter((one) => !isRemoved(read(headerOf(one)), read(one), before, wanted)).join('');
  const [values, tables, added]: [JsonObject, JsonObject, JsonObject] = [read(top), read(kept), {}];
  for (const [key, value] of Object.entries(changes)) {
    if (Object.hasOwn(tables, key)) [tables[key], added[key]] = splitOffNew(tables[key], value);
    else if (holdsTables(value) && !holdsTables(values[key])) [values[key], added[key]] = [undefined, value];
    else values[key] = value;
  }
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const edited = patched(top, values) + patched(kept, tables);
  const appended = stringify(added).trim().replaceAll('\n', newline);
  return appended ? [edited.trimEnd(), '', appended, ''].join(newline) : edited;
}

/** The text above the first table, and then each table with its comment and the blank line before that. */
function sectionsOf(text: string): string[] {
  const lines = splitLines(text);
  const tables = new (patcher().TomlDocument)(text).cst.filter(({ type }) => String(type).startsWith('Table'));
  const starts = tables.map(({ loc }) => {
    const comment = lines.findLastIndex((line, at) => at < loc.start.line - 1 && !line.startsWith('#')) + 1;
    return lines[comment - 1]?.trim() === '' ? comment - 1 : comment;
  });
  return [0, ...starts].map((start, index) => lines.slice(start, starts[index]).join(''));
}

const headerOf = (section: string): string => splitLines(section).find((line) => line.trim().startsWith('[')) ?? '';

/** Follows a header's path through its section, and through the document before and after. */
function isRemoved(header: unknown, section: unknown, before: unknown, wanted: unknown): boolean {
  if (wanted === undefined) return true;
  if (Array.isArray(section) && Array.isArray(before) && Array.isArray(wanted))
    return wanted.length < before.length && !wanted.some((table) => isSame(table, section[0]));
  const [key] = isObject(header) && isObject(wanted) ? Object.keys(header) : [];
  if (key === undefined) return false;
  return isRemoved(valueAt(header, key), valueAt(section, key), valueAt(before, key), valueAt(wanted, key));
}

function holdsTables(value: unknown): boolean {
  return isObject(value) || (Array.isArray(value) && value.length > 0 && value.every(isObject));
}

/** Separates the tables at the end of a list, or the new tables within a table. */
function splitOffNew(old: unknown, value: unknown): [kept: unknown, added?: unknown] {
  if (Array.isArray(old) && Array.isArray(value) && value.length > old.length)
    return [value.slice(0, old.length), value.slice(old.length)];
  if (!isObject(old) || !isObject(value)) return [value];
  const fresh = Object.entries(value).filter(([name, inner]) => !Object.hasOwn(old, name) && isObject(inner));
  if (fresh.length === 0) return [value];
  return [{ ...value, ...Object.fromEntries(fresh.map(([name]) => [name, undefined])) }, Object.fromEntries(fresh)];
}
