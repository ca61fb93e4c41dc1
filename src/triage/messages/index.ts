import { readGo } from './go.js';
import { readJavaScript } from './javascript.js';
import { readPython } from './python.js';
import { readRust } from './rust.js';
import type { MessageReader, Values } from './values.js';

export { type Relation, unquoted, type Values } from './values.js';

/** The first that finds anything is believed, so the readers with the surest marks come first. */
const readers: readonly MessageReader[] = [readGo, readRust, readJavaScript, readPython];

/** Messages are untrusted, and some patterns take time in the square of a line's length. */
const LIMITS = { line: 2000, message: 100_000 };
const CUT = '[cut]';

/** A message without its colours, and of a bounded size. */
export function plainMessage(message: string): string {
  const half = LIMITS.message / 2;
  const bounded = message.length > LIMITS.message ? `${message.slice(0, half)}\n${message.slice(-half)}` : message;
  return (
    bounded
      // biome-ignore lint/suspicious/noControlCharactersInRegex: some reporters drop the escape and keep the rest.
      .replace(/\x1b\[[\d;]*m|(?<!\\x1b|\\u001b|\\033|\\e|\\u\{1b\})\[(?:2|22|3[129]|7|27)m/gi, '')
      .split(/\r?\n/)
      .map((line) =>
        line.length > LIMITS.line ? line.slice(0, LIMITS.line / 2) + CUT + line.slice(-LIMITS.line / 2) : line,
      )
      .join('\n')
      .replace(/\n(?:[ \t]*\n){20,}/g, '\n\n')
  );
}

/** The comparisons that a failing test's message reports, in order. None if it has none, or is of an unknown runner. */
export function extractValues(message: string): Values[] {
  const text = plainMessage(message);
  const python = /^E {2,}\S|^\s*File ".*", line \d+|^(?:AssertionError: )?assert /m.test(text);
  for (const read of python ? [readGo, readPython] : readers) {
    const found = read(text);
    if (found.length === 0) continue;
    return found.map(({ abbreviated, ...values }) =>
      abbreviated || `${values.expected}${values.actual}`.includes(CUT) ? { ...values, abbreviated: true } : values,
    );
  }
  return [];
}
