import { oneLine } from '../../support/text.js';
import { errorTextOf, raisingStatementOf } from '../messages/error-text.js';
import { failingGoEntry } from '../messages/go.js';
import { unquoted, type Values } from '../messages/index.js';
import type { Failure } from '../rule.js';
import type { Assertion } from './assertion.js';

const WIDTH = { value: 60, sentence: 150, code: 90, title: 70 };

/** One line of at most so many characters. */
export function clipped(text: string, width: number): string {
  const line = oneLine(text.slice(0, width * 20));
  return line.length > width ? `${line.slice(0, width - 1)}…` : line;
}

/** A test's own title, without its file and suites. */
export function titleOf(id: string): string {
  const end = id.slice(-400);
  const named = /^(\w+) \([\w.]+\)$|::(\w+(?:\[.*)?)$|(?:^|[.:] ?)(Test\w*\/.*|test\w*\[.*|\w+)$/s.exec(end);
  const name = id.includes(' > ') ? undefined : named?.slice(1).find(Boolean);
  if (name) return clipped(name, WIDTH.title);
  const title = clipped(end.split(' > ').at(-1) ?? '', end.length).replace(/\.$/, '');
  return title.length > WIDTH.title ? `…${title.slice(-WIDTH.title).replace(/^\S* /, '')}` : title;
}

/** What a failing test says, in one line. Values that tell nothing by themselves come with their assertion. */
export function sentenceOf({ message, values }: Failure, assertion: Assertion | undefined): string {
  const error = errorTextOf(message);
  const [firstLine = ''] = error.split('\n', 1);
  const isKnown = assertion && assertion.others.length === 0;
  const statement = isKnown ? assertion.text : raisingStatementOf(message);
  const code = statement && clipped(statement.replace(/(?<=[([])\n\s*|,?\n\s*(?=[)\]])/g, ''), WIDTH.code);
  const withCode = (text: string): string => [code?.replace(/;$/, ''), text].filter(Boolean).join(': ');
  const first = values.find((one) => !isBland(one)) ?? values[0];
  if (!first) {
    const whole = /:$|^\S*$/.test(firstLine) || firstLine.startsWith('AssertionError: ');
    const said = shortened((whole ? error : firstLine).replace(/^AssertionError(?:: |$)/, ''));
    return /^\S*$|\b(?:reported|assertion|test) fail(?:ed|ure)\b/i.test(said) ? withCode(said) : said;
  }
  // The words that a test's author chose say most. Go's `testing` has no others.
  const isGoSentence = failingGoEntry(message) && !/^[ \t]*Error [Tt]race:/m.test(message);
  if (isGoSentence && (error.length < WIDTH.sentence || first.relation !== 'equal'))
    return clipped(error, WIDTH.sentence);
  const compared = comparisonOf(first, values, error);
  const remark = authorsRemark(error);
  if (remark) return `${shortened(remark)}${isBland(first) || remark.length > WIDTH.code ? '' : `: ${compared}`}`;
  return isBland(first) ? withCode(compared) : compared;
}

/** A long remark often passes on a program's output, whose own error comes last. */
function shortened(remark: string): string {
  const own =
    remark.length > WIDTH.sentence
      ? remark
          .slice(40, 20_000)
          .match(/\b\w{0,40}[eE]rror: .*/g)
          ?.at(-1)
      : undefined;
  return own ? `${clipped(remark, 40)} ${clipped(own, WIDTH.sentence - 40)}` : clipped(remark, WIDTH.sentence);
}

/** The second argument of Python's `assert`. */
export function authorsRemark(error: string): string | undefined {
  const end = error.search(/^assert /m);
  return end > 0 && error.startsWith('AssertionError: ')
    ? error.slice('AssertionError: '.length, end).trim()
    : undefined;
}

const isHeld = (expected: string, actual: string): boolean =>
  unquoted(actual) !== actual && actual.includes(unquoted(expected));

function isBland({ expected, actual, relation, abbreviated }: Values): boolean {
  const plain = /^(?:[-+]?[\d.]+|['"]?(?:true|false|null|none|nil|undefined|function|\d?)['"]?|\[\]|\{\})$/i;
  const described = relation === 'outcome' && expected !== 'no error';
  // The values do not show the fault: they were cut short, or one was to start or end with the other.
  const hidden = relation === 'contain' ? isHeld(expected, actual) : abbreviated;
  return hidden || described || (actual !== '' && plain.test(actual) && (relation !== 'equal' || plain.test(expected)));
}

function comparisonOf({ expected, actual, relation }: Values, all: readonly Values[], error: string): string {
  const [wanted, got] = relation === 'equal' ? whereTheyDiffer(expected, actual) : [short(expected), short(actual)];
  if (relation === 'type') return clipped(/cannot unmarshal.*/.exec(error)?.[0] ?? error, WIDTH.sentence);
  if (relation === 'outcome' && expected === 'no error') return `unexpected error: ${clipped(actual, WIDTH.sentence)}`;
  if (relation === 'contain' && isHeld(expected, actual)) return `got ${got}`;
  if (relation === 'contain') return `${wanted} is not in ${got}`;
  if (relation === 'match') return `${wanted} does not match ${got}`;
  if (relation === 'equal' && (expected === '' || actual === '')) {
    const moved = all.some((other) => other.expected === actual && other.actual === expected);
    return `${wanted || got} is ${moved ? 'out of order' : wanted ? 'missing' : 'not expected'}`;
  }
  return got === '' ? `expected ${wanted}` : `expected ${wanted}, got ${got}`;
}

/** White space may be the difference, so it is kept. */
function short(value: string): string {
  const text = value
    .slice(0, 2000)
    .replace(/,$/, '')
    .replace(/\n[ \t]*/g, ' ⏎ ')
    .replace(/ {4,}/g, '  …  ');
  return text.length > WIDTH.value ? `${text.slice(0, WIDTH.value - 1)}…` : text;
}

/** Long values, from a little before their first difference. */
export function whereTheyDiffer(expected: string, actual: string, clip = short, width = WIDTH.value): [string, string] {
  let same = 0;
  while (same < expected.length && expected[same] === actual[same]) same++;
  const from = Math.max(expected.length, actual.length) > width && same > width / 2 ? same - Math.floor(width / 3) : 0;
  const rest = (text: string): string => clip(from > 0 ? `…${text.slice(from)}` : text);
  return [rest(expected), rest(actual)];
}
