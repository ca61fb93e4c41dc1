import path from 'node:path';
import { escapeRegExp } from '../support/text.js';
import type { TestSource } from '../syntax/locate-test.js';
import { unquoted, type Values } from './messages/index.js';

export interface FailingLines {
  /** As lines of the unfolded file, the likeliest first. */
  failingLines: number[];
  /** Whether they were told from the expected value, since the message names no line. */
  guessed: boolean;
}

const MOST_LINES = 4;

/** Where in its source a test failed. `numbered` is false for a file known only by its hunks, whose lines have moved. */
export function failingLinesOf(source: TestSource, message: string, values: Values[], numbered: boolean): FailingLines {
  const lines = source.text.split('\n').map((text, index) => ({ at: source.line + index, text: text.trim() }));
  const where = (fits: (text: string) => boolean): number[] =>
    lines.filter(({ text }) => fits(text)).map(({ at }) => at);

  const name = escapeRegExp(path.posix.basename(source.file));
  const places = [...message.matchAll(new RegExp(`(?<![\\w.-])${name}(?::|", line )(\\d+)`, 'g'))];
  const mentioned = places.map((place) => Number(place[1]));
  // Go prints what a test logged in the same form as why it failed, and earlier.
  const stated = source.file.endsWith('.go') ? mentioned.reverse() : mentioned;
  const ofValues = values.flatMap(({ line }) => (line && stated.includes(line) ? line : []));
  const inTest = (all: number[]): number[] => (numbered ? all.filter((at) => lines[at - source.line]) : []);
  const pointedAt = /^> +(\S.*)/m.exec(message)?.[1]?.trim();
  const sure = [inTest(ofValues), inTest(stated).slice(0, 1), where((text) => text === pointedAt)];

  const expected = values
    .map(
      (one) =>
        one.expected
          .split('\n')[0]
          ?.trim()
          .replace(/^\+|,$/g, '') ?? '',
    )
    .filter(Boolean);
  const literals = expected.flatMap((value) =>
    unquoted(value) === value ? value : [value, ...[...'\'"`'].map((quote) => quote + unquoted(value) + quote)],
  );
  const literal = new RegExp(literals.map((text) => `(?<![\\w.'"])${escapeRegExp(text)}(?![\\w.'"])`).join('|'));
  const holding = literals.length > 0 ? where((text) => literal.test(text)).filter((at) => at > source.line) : [];
  const assertions = where((text) => /^(await )?(assert|expect|require\.|t\.(assert|is|deepEqual))/.test(text));
  const asserting = holding.filter(
    (at) => assertions.includes(at) || /^\)*\.to[A-Z.]/.test(lines[at - source.line]?.text ?? ''),
  );
  const matcher = matcherOf(message);
  const matching = matcher ? where((text) => matcher.test(text)) : [];
  const likely = [asserting, holding, matching, assertions.length === 1 && values.length > 0 ? assertions : []];

  const known = sure.find((found) => found.length > 0);
  const found = known ?? likely.find((some) => some.length > 0 && some.length <= MOST_LINES) ?? [];
  return { failingLines: [...new Set(found)], guessed: !known && found.length > 0 };
}

/** The call that Jest names in its message, or that Vitest and Chai put into words: "not to be null" is `.not.toBeNull(`. */
function matcherOf(message: string): RegExp | undefined {
  const named = /\bexpect\(\w+\)((?:\.\w+)+)\(/.exec(message)?.[1];
  const worded = /^(?:\w+: )?expected .*? ((?:not )?to (?:throw|be (?:null|defined|undefined|truthy|falsy)))\b/.exec(
    message,
  )?.[1];
  const words = named?.slice(1).split('.') ?? worded?.split(' ');
  return words && new RegExp(`(?<!\\.not)\\.${words.join('\\.?')}`, 'i');
}
