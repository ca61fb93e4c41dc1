import type { SuggestionEvidence } from '../../../../review/suggestion.js';
import { stoppingErrorOf } from '../../../explanation/deciding-error.js';
import { errorsIn } from '../../../explanation/log-errors.js';
import type { LogLine } from '../../../grading-logs.js';
import { plainMessage } from '../../../messages/index.js';
import { type Failure, missingIn, oncePer, type TrialView } from '../../../rule.js';
import { hasResults, ranTests } from './summaries.js';

export type RaisedError = SuggestionEvidence & { text: string };

/** An error that was raised, as opposed to a check that did not hold. */
const RAISED =
  /^(?!Assertion|JestAssertion)(?:[\w.]{0,80}(?:Error|Exception|Warning|Timeout|Unavailable)(?: \[\w{1,40}\])?: \S|panic: |error\[E\d{1,5}\]: |Cannot find (?:module|package) |fixture '.{1,99}' not found|\S{1,200}\.go:\d{1,9}:\d{1,9}: \S)/;

const MOST_TESTS = 50;

const bare = (line: string): string => line.replace(/^E +/, '').trim();

/** The lines in which a message says what happened, without the source that the runner quotes. */
export function accountIn(message: string): string[] {
  const lines = plainMessage(message).split('\n');
  const marked = lines.filter((line) => /^E {2,}/.test(line));
  return (marked.length > 0 ? marked : lines.filter((line) => !/^\s*(?:>|\d+ \|)/.test(line))).map(bare);
}

/** The tests that failed or gave no result, and have a message. */
export function saidBy(view: TrialView): Failure[] {
  const silent = missingIn(view).map(({ id, message = '' }) => ({ test: id, message, values: [] }));
  return [...view.failures, ...silent].filter(({ message }) => message !== '');
}

const COMPLAINS =
  /\b(?:errors?|fatal|failed|cannot|can't|could not|unable|missing|denied|requires|invalid|no such)\b|\*\*\*/i;
const HAS_BEGUN =
  /test session starts|^=== RUN|^running \d{1,9} tests?|^ {0,9}(?:PASS|FAIL|[✓✔✕✗]) | \.\.\. (?:ok|FAIL)/m;
const LAST_LINES = 8;

/** With what a log ends in which no test began, and no compiler or interpreter names an error. */
export const lastComplaintOf = oncePer((view: TrialView): LogLine | undefined => {
  if (ranTests(view) || view.trial.facts.applyFailed) return undefined;
  const stop = stoppingErrorOf(view);
  const logs = view.logs().tests;
  if (
    (stop && stop.kind !== 'setup' && !(stop.vague && stop.kind === 'exception')) ||
    logs.some(({ text }) => HAS_BEGUN.test(text))
  )
    return undefined;
  const ends = logs.flatMap(({ file, text, skipped }) =>
    text
      .trimEnd()
      .split('\n')
      .map((line, index) => ({ file, line: skipped + index + 1, text: line.slice(0, 300).trim() }))
      .slice(-LAST_LINES),
  );
  return structuredClone(ends.find(({ text }) => COMPLAINS.test(text) && !/^(?:\+|warn)/i.test(text)));
});

/** The last error of each failing test. Where tests gave no result and no message, it is the one in the log. */
export const errorsOf = oncePer((view: TrialView): RaisedError[] => {
  const said = saidBy(view).slice(0, MOST_TESTS);
  const errors: RaisedError[] = said.flatMap(({ test, message }) => {
    const text = accountIn(message).findLast((line) => RAISED.test(line));
    return text ? { test, text } : [];
  });
  if (said.length > 0 || (view.trial.failing?.length === 0 && view.outcome !== 'pass' && hasResults(view)))
    return errors;
  const logged = view.outcome === 'pass' ? errorsIn(view.log())[0] : stoppingErrorOf(view);
  if (!logged || logged.vague) return [];
  const line = 'line' in logged ? logged.line : logged.logLine;
  return structuredClone([{ file: view.trial.files.log, line, text: bare(logged.text) }]);
});
