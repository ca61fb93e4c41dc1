import { stripVTControlCharacters } from 'node:util';

export type ErrorKind = 'build' | 'import' | 'timeout' | 'crash' | 'setup' | 'exception' | 'assertion';

/** A line of a log that tells why tests gave no result. */
export interface LogError {
  kind: ErrorKind;
  /** Counted from 1. */
  line: number;
  text: string;
  /** It, and the lines after it that belong to it. */
  lines: string[];
  /** It says that something failed, and not why. */
  vague: boolean;
}

export const IMPORT_ERROR =
  /\b(?:ModuleNotFoundError|ImportError): |\bCannot find (?:module|package) |does not provide an export named|Failed to (?:resolve import|load url)|no required module provides/;

const SETUP_ERROR =
  /^curl: \(\d+\)|Could not resolve host|: (?:command )?not found$|^\S+: line \d+: .*(?:No such file or directory|Permission denied)$|: No module named |^E: |^error: patch failed|^ERROR: (?:file or directory )?not found|No space left on device/;

/** The most telling first. */
const SIGNS: [kind: ErrorKind, pattern: RegExp, vague?: true][] = [
  [
    'build',
    /^error\[E\d+\]: |\berror TS\d+: |\bTS\d+ \[ERROR\]|^\S+\.go:\d+:\d+: |^\S+:\d+: (?:fatal )?error: |: undefined reference to |^\[ERROR\] \S+:\[\d+,\d+\]|^(?:E +)?(?:Syntax|Indentation|Tab)Error: /,
  ],
  ['import', IMPORT_ERROR],
  ['timeout', /^panic: test timed out|^\++ Timeout \++$|^(?:E +)?Failed: Timeout|^Timeout error: |[Tt]imed out after /],
  ['crash', /^panic: |^fatal error: |^Fatal Python error|Segmentation fault|(?:^|\d )Killed\b|heap out of memory/],
  ['build', /\[(?:build|setup) failed\]$|^error: could not compile/, true],
  ['setup', SETUP_ERROR],
  ['exception', /^(?:E +)?[\w.]*(?:Error|Exception)(?: \[\w+\])?: /],
  ['exception', /^(?:error|fatal|ERROR): |^● Test suite failed to run|^_+ ERROR collecting /, true],
];

const WORTH_READING =
  /err|fail|panic|fatal|time|kill|fault|found|no |not |denied|curl|excep|memory|undefined ref|^E: |\.go:\d/i;
const PASSING = /^(?:[✓✔√]|ok\b|PASS\b|--- PASS|=== RUN|\+ )/;
const MOST = { errors: 6, ofOneSign: 50, lines: 14, characters: 400, stackLines: 2000 };

/** The first few different errors of a log, the most telling first. */
export function errorsIn(log: string): LogError[] {
  const rows = log.split('\n');
  const passed = new Set(rows.flatMap((row) => (row.includes('"Action":"pass"') && eventOf(row)?.test) || []));
  const found = SIGNS.map(() => new Map<string, number>());
  for (const [index, row] of rows.entries()) {
    if (!WORTH_READING.test(row.startsWith('{"Time"') ? row.slice(7, 2000) : row.slice(0, 2000))) continue;
    if (passed.has(eventOf(row)?.test ?? '')) continue;
    const text = printedBy(row).trim();
    const own = PASSING.test(text) ? undefined : found[SIGNS.findIndex(([, pattern]) => pattern.test(text))];
    if (own && !own.has(text) && own.size < MOST.ofOneSign) own.set(text, index);
  }
  return SIGNS.flatMap(([kind, , vague = false], sign) =>
    [...(found[sign] ?? [])].map(([text, index]) => ({ kind, vague, text, index })),
  )
    .slice(0, MOST.errors)
    .map(({ index, ...error }) => ({ ...error, line: index + 1, lines: passageAt(rows, index, error.kind) }));
}

/** Where a Go test stood, from the stacks that follow a panic or a time-out. */
export function goroutineOf(test: string, log: string, line: number): string | undefined {
  const printed = log
    .split('\n', line + MOST.stackLines)
    .slice(line)
    .map(printedBy)
    .join('\n');
  return printed
    .split('\n\n')
    .find((stack) => stack.startsWith('goroutine ') && stack.includes(`.${test.split('/')[0]}(`));
}

/** A compiler explains below its error, and a traceback above it. */
function passageAt(rows: readonly string[], index: number, kind: ErrorKind): string[] {
  const [first = '', ...below] = rows.slice(index, index + MOST.lines).map(printedBy);
  if (first.startsWith('FAIL')) return [first];
  if (kind === 'setup') return [first, ...below.slice(0, 3).filter((line) => SETUP_ERROR.test(line))];
  if (/^(?:E +)?[\w.]*(?:Error|Exception)\b/.test(first) && !/^\s+at /.test(below[0] ?? '')) {
    const above = rows.slice(Math.max(0, index - 4), index).map(printedBy);
    return [...above.slice(above.findLastIndex((line) => !/^(?:E? {2}|>|\S+\.py:\d)/.test(line)) + 1), first];
  }
  const end = below.findIndex((line) =>
    /^(?:FAIL|ok|=|\[|error|For more|goroutine|Test|Found|\S+: succ)|^\S*TS\d+ /.test(line),
  );
  return [first, ...below.slice(0, end < 0 ? undefined : end)].filter((line) => line.trim() !== '');
}

/** `go test -json` wraps each printed line in an event, and has other events that print nothing. */
function eventOf(row: string): { test?: string; output: string } | undefined {
  if (!row.startsWith('{"') || !row.includes('"Action":')) return undefined;
  try {
    const { Package, Test, Output = '' } = JSON.parse(row);
    return { test: Test && `${Package}.${Test}`, output: `${Output}` };
  } catch {
    return undefined;
  }
}

function printedBy(row: string): string {
  const text = (eventOf(row)?.output ?? row).slice(0, 2000);
  return (text.includes('\x1b') ? stripVTControlCharacters(text) : text).trimEnd().slice(0, MOST.characters);
}
