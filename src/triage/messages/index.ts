import { readGo, readGoText } from './go.js';
import { readJavaScript } from './javascript.js';
import { readPython } from './python.js';
import { readRust } from './rust.js';
import type { MessageReader, Values } from './values.js';

export { type Relation, unquoted, type Values } from './values.js';

/**
 * One runner's text can look like another's assertion, so a message that matches a runner's `mark` is parsed only by
 * that reader.
 */
const readers: readonly { mark: RegExp; read: MessageReader }[] = [
  { mark: /^(?:=== RUN|[ \t]*--- FAIL:|[ \t]*[\w./-]{1,200}\.go:\d+:)(?: |$)/m, read: readGo },
  { mark: /\bpanicked at |^[ \t]*left: .*\n[ \t]*right: |expected substring: /m, read: readRust },
  { mark: /^E {2,}\S|^[ \t]*File ".*", line \d+|^(?:AssertionError: )?assert /m, read: readPython },
];

function readUnmarked(message: string): Values[] {
  // A report may keep only the text that a Go test logged, without its place.
  // Its first line says so, unlike that of a judge's prose, which may use the same words further down.
  const isGoText = /\b(?:want|expect|got|actual|have|unmarshal)|^\s*Error(?: Trace)?:|:$/i.test(
    message.trim().split('\n', 1)[0] ?? '',
  );
  for (const read of [readJavaScript, readPython, ...(isGoText ? [readGoText] : [])]) {
    const values = read(message);
    if (values.length > 0) return values;
  }
  return [];
}

/** Messages are untrusted, and some patterns take time in the square of a line's length, or of a gap's. */
const LIMITS = { line: 2000, gap: 200, message: 100_000 };
const LONG_GAP = new RegExp(`\\s{${LIMITS.gap},}`, 'g');
const CUT = '[cut]';

/** A message without its colours, and of a bounded size. */
export function plainMessage(message: string): string {
  const half = LIMITS.message / 2;
  const bounded = message.length > LIMITS.message ? `${message.slice(0, half)}\n${message.slice(-half)}` : message;
  return (
    bounded
      // biome-ignore lint/suspicious/noControlCharactersInRegex: some reporters drop the escape and keep the rest.
      .replace(/\x1b\[[\d;]*m|(?<!\\x1b|\\u001b|\\033|\\e|\\u\{1b\})\[(?:2|22|3[129]|7|27)m/gi, '')
      .replace(LONG_GAP, (gap) => gap.slice(0, LIMITS.gap / 4) + CUT + gap.slice(-LIMITS.gap / 4))
      // All that a pattern takes for the end of a line.
      .split(/\r\n|[\n\r\u2028\u2029]/)
      .map((line) =>
        line.length > LIMITS.line ? line.slice(0, LIMITS.line / 2) + CUT + line.slice(-LIMITS.line / 2) : line,
      )
      .join('\n')
  );
}

/** The comparisons that a failing test's message reports, in order. None if it has none, or is of an unknown runner. */
export function extractValues(message: string): Values[] {
  return valuesIn(plainMessage(message));
}

/** The same, of a message that is plain already. */
export function valuesIn(text: string): Values[] {
  const read = readers.find(({ mark }) => mark.test(text))?.read ?? readUnmarked;
  return read(text).map(({ abbreviated, ...values }) =>
    abbreviated || `${values.expected}${values.actual}`.includes(CUT) ? { ...values, abbreviated: true } : values,
  );
}
