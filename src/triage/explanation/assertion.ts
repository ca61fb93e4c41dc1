import path from 'node:path';
import { HIDDEN, VERIFIER } from '../../audit/task.js';
import { unique } from '../../support/collections.js';
import type { FileTree } from '../../support/tree.js';
import { blockAround, blockAt, indentOf, type LineSpan, statementsIn } from '../../syntax/layout.js';
import { locateTest, type TestSource } from '../../syntax/locate-test.js';
import { definedBy } from '../../syntax/names.js';
import { likelyLinesOf } from '../failing-lines.js';
import { type Frame, framesIn, isSamePath } from '../messages/frames.js';
import { type Failure, oncePer } from '../rule.js';
import { tableRowOf } from './table-row.js';
import { holds, spanOf, TaskCode } from './task-code.js';

/** The whole statement at which a test failed. Files and lines are those of the unfolded task. */
export interface Assertion extends TestSource {
  /** Whether it was told from the expected value or the matcher, since no message names a line. */
  guessed: boolean;
  /** Lines of the test at which it may have failed instead. */
  others: number[];
  /** Where the statement is in a helper, the test's own statement that leads there. */
  call?: TestSource;
}

/** What is known of where a test failed. */
export interface FailureSite {
  test?: TestSource;
  assertion?: Assertion;
  /** The case's row, in a test that is driven by a table. */
  row?: TestSource;
}

type TaskLine = Pick<TestSource, 'file' | 'line'>;

/** `log` is searched for a stack that passes through the test, if the message has none. */
export function siteOf(failure: Failure, files: FileTree, log: () => string = () => ''): FailureSite {
  const test = locateTest(failure.test, files);
  const row = tableRowOf(failure.test, test, files);
  const site = { test: row && test && holds(row, test) ? undefined : test, row };
  const placesOf = (text: string): TaskLine[] => framesIn(text).flatMap((frame) => placeOf(frame, files, test) ?? []);
  let places = placesOf(failure.message);
  if (places.length === 0 && test) places = stackThrough(test, log, placesOf);
  const guesses = places.length === 0 && site.test ? likelyLinesOf(site.test, failure) : { lines: [], guessed: false };
  const [innermost = test && guesses.lines[0] && { file: test.file, line: guesses.lines[0] }] = places;
  if (!innermost) return site;

  const statement = statementAt(innermost, files, test);
  const inTest =
    test && !holds(test, innermost) && (places.find((place) => holds(test, place)) ?? onlyCall(innermost, test, files));
  const call = inTest ? statementAt(inTest, files, test) : undefined;
  return { ...site, assertion: { ...statement, guessed: guesses.guessed, others: guesses.lines.slice(1), call } };
}

export function assertionOf(
  failure: Failure,
  files: FileTree,
): (Assertion & Omit<FailureSite, 'assertion'>) | undefined {
  const { assertion, ...rest } = siteOf(failure, files);
  return assertion && { ...assertion, ...rest };
}

/** The innermost named function that holds a line. */
export function functionAround({ file, line }: TaskLine, files: FileTree): TestSource | undefined {
  const code = TaskCode.of(files, file);
  let around = blockAround(file, code.lines, line - 1);
  while (around && !definedBy(code.lines[around[0]] ?? '')?.isFunction)
    around = blockAround(file, code.lines, around[0]);
  return around && code.source(around);
}

/** A panic gives only its own line, but a test that calls that helper once can have failed nowhere else. */
function onlyCall(inHelper: TaskLine, test: TestSource, files: FileTree): TaskLine | undefined {
  const name = definedBy(functionAround(inHelper, files)?.text ?? '')?.name;
  const calls = test.text.split('\n').flatMap((text, index) => (name && text.includes(`${name}(`) ? index : []));
  return calls.length === 1 ? { file: test.file, line: test.line + (calls[0] as number) } : undefined;
}

function placeOf(frame: Frame, files: FileTree, test: TestSource | undefined): TaskLine | undefined {
  if (/node_modules|(site|dist)-packages|\/pkg\/mod\/|\/lib\/python/.test(frame.file)) return undefined;
  const fitting = [...files.keys()].filter((file) => {
    const folder = [HIDDEN, VERIFIER].find((prefix) => file.startsWith(prefix));
    return folder && isSamePath(file.slice(folder.length), frame.file);
  });
  // A harness may copy the tests into a folder of another name.
  const beside = test && path.posix.join(test.file, '..', path.posix.basename(frame.file));
  const moved = beside && files.has(beside) && /test/.test(path.posix.basename(beside)) ? beside : undefined;
  const file = fitting.length === 1 ? fitting[0] : (fitting.find((one) => one === test?.file) ?? moved);
  const line = file && TaskCode.of(files, file).lineNumbered(frame.line);
  return file && line ? { file, line } : undefined;
}

/** Copies, which do not keep the log in memory. */
const stacksOf = oncePer((log: () => string): string[] =>
  structuredClone(unique(log().match(/(?:^[ \t]{1,40}(?:at|❯) .*\n?){1,50}/gm) ?? [])),
);

/** Cases of one definition share its lines, so it gives nothing where the log has several such stacks. */
function stackThrough(test: TestSource, log: () => string, placesOf: (text: string) => TaskLine[]): TaskLine[] {
  const name = `${test.file.split('/').at(-1)}:`;
  const through = stacksOf(log)
    .filter((stack) => stack.includes(name))
    .slice(0, 200)
    .map((stack) => placesOf(stack.slice(0, 10_000)))
    .filter((places) => places.some((place) => holds(test, place)));
  return through.length === 1 ? (through[0] as TaskLine[]) : [];
}

/** A Go test's `t.Fatal` is only the report, and the `if` around it is the assertion. */
function statementAt(place: TaskLine, files: FileTree, test: TestSource | undefined): TestSource {
  const code = TaskCode.of(files, place.file);
  const { file, lines } = code;
  const index = place.line - 1;
  const scope = test && holds(test, place) ? spanOf(test) : outermostAround(code, index);
  const span = statementsIn(file, lines, scope).find(([start, end]) => start <= index && index < end);
  const [start, end] = span ?? [index, index + 1];
  const reports = /^\s*(?:\w+\.(?:Fatal|Error|Fail)\w*\(|panic!|(?:self|pytest|assert)\.fail\(|throw |raise )/;
  const guard = reports.test(lines[start] ?? '') ? blockAround(file, lines, start) : undefined;
  if (guard && /^\s*(?:el)?if\b/.test(lines[guard[0]] ?? '')) return code.source(guard);
  // `with raises(...)` and `expect(() => {` assert something of the block that they open.
  const opens = /(?::|\{)\s*$/.test(lines[end - 1]?.slice(-80) ?? '') && start > scope[0];
  return code.source(opens ? [start, Math.max(end, blockAt(file, lines, start)[1])] : [start, end]);
}

function outermostAround({ file, lines }: TaskCode, index: number): LineSpan {
  let span: LineSpan = [index, Math.min(index + 100, lines.length)];
  for (let around = blockAround(file, lines, index); around; around = blockAround(file, lines, span[0])) {
    span = around;
    if (indentOf(lines[span[0]] ?? '') === 0) break;
  }
  return span;
}
