import type { Trial } from '../audit/trial.js';
import type { ArchiveReader } from '../formats/format.js';

/** A log, or a stretch of one. */
export interface LogText {
  file: string;
  text: string;
  /** How many lines of the file come before it. */
  skipped: number;
}

export interface GradingLogs {
  /** All that the verifier wrote. */
  whole: LogText[];
  /** What the tests wrote. The same, where the harness does not mark it. */
  tests: LogText[];
  /** How the submission was applied, for a harness that does so before its verifier starts. It may be empty. */
  applying?: LogText;
  exitCode?: number;
}

export interface LogLine {
  file: string;
  line: number;
  text: string;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes begin with an escape.
const TERMINAL_CODE = /\x1b\[[\d;?]{0,40}[A-Za-z]/g;
const LONGEST_LINE = 1000;

function linesBetween(text: string, from: number, to: number): number {
  let lines = 0;
  for (let at = text.indexOf('\n', from); at >= 0 && at < to; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

export function gradingLogsOf(
  trial: Trial,
  format: Pick<ArchiveReader, 'gradingStages'>,
  read: (file: string) => string,
): GradingLogs {
  const logOf = (file: string): LogText => {
    const text = read(file);
    return { file, text: text.includes('\x1b') ? text.replace(TERMINAL_CODE, '') : text, skipped: 0 };
  };
  if (trial.files.log === undefined) return { whole: [], tests: [] };
  const main = logOf(trial.files.log);
  // Every harness that saves the two streams apart names their files alike.
  const errors = main.file.replace(/stdout(?=\.\w+$)/, 'stderr');
  const beside = errors === main.file ? [] : [logOf(errors)];
  const { applyLog, tests, exitCode } = format.gradingStages?.(trial, main.text) ?? {};
  if (applyLog === main.file) return { whole: [], tests: [], applying: main };
  const run = tests && { text: main.text.slice(tests.from, tests.to), skipped: linesBetween(main.text, 0, tests.from) };
  return {
    whole: [main, ...beside],
    tests: [{ ...main, ...run }, ...beside],
    applying: applyLog === undefined ? undefined : logOf(applyLog),
    exitCode,
  };
}

/** The lines in which a pattern is found. It is run over whole logs, so each of its repetitions must be bounded. */
export function* linesWith(logs: readonly LogText[], pattern: RegExp): Generator<LogLine> {
  const flags = `gm${pattern.flags.replace(/[gmy]/g, '')}`;
  for (const { file, text, skipped } of logs) {
    // A carriage return starts a line too, which only the slower search sees.
    const search = new RegExp(pattern, pattern.sticky && !text.includes('\r') ? `${flags}y` : flags);
    let [line, counted] = [skipped + 1, 0];
    for (let found = nextMatch(search, text); found; found = nextMatch(search, text)) {
      const start = Math.max(text.lastIndexOf('\n', found.index) + 1, found.index - LONGEST_LINE / 2);
      const next = text.indexOf('\n', found.index + 1);
      const end = next < 0 ? text.length : next;
      line += linesBetween(text, counted, start);
      counted = start;
      yield { file, line, text: text.slice(start, Math.min(end, start + LONGEST_LINE)).trim() };
      search.lastIndex = Math.max(end, found.index + 1);
    }
  }
}

function nextMatch(search: RegExp, text: string): RegExpExecArray | null {
  if (!search.sticky) return search.exec(text);
  let at = search.lastIndex;
  do {
    search.lastIndex = at;
    const found = search.exec(text);
    if (found) return found;
    at = text.indexOf('\n', at) + 1;
  } while (at > 0);
  return null;
}

/** The first few of those lines. */
export function firstLinesWith(logs: readonly LogText[], pattern: RegExp, most = 3): LogLine[] {
  const lines: LogLine[] = [];
  for (const line of linesWith(logs, pattern)) if (lines.push(line) === most) break;
  return lines;
}

/** Finds any of these at the start of a line. The pattern is sticky, so that `linesWith` tries it only there. */
export function anyLineStart(patterns: readonly RegExp[]): RegExp {
  return new RegExp(`^(?:${patterns.map(({ source }) => source).join('|')})`, 'y');
}
