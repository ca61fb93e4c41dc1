import { anyLineStart, type LogLine, linesWith } from '../../../grading-logs.js';
import { oncePer, type TrialView } from '../../../rule.js';

/** The count with which a test runner ends a run. */
export interface RunnerSummary {
  passed: number;
  failed: number;
  skipped: number;
  /** The line that says most. */
  at: LogLine;
}

/** Go counts nothing, and ends each package with a line or an event of its own. */
const GO_PACKAGE =
  /^(?:(ok|FAIL|\?) {0,3}\t\S|\{"Time":"[^"\n]{1,40}","Action":"(pass|fail|skip)","Package":"[^"\n]{1,300}","Elapsed")/;

const SUMMARY_LINES = [
  // pytest
  /={0,80} ?(?:\d{1,9} [a-z ]{4,20}, ){0,9}(?:\d{1,9} [a-z ]{4,20}|no tests ran) in \d[\d.]{0,12} ?s/,
  // unittest
  /Ran \d{1,9} tests? in |OK(?: \([a-z =,\d]{1,99}\))?$|FAILED \((?:failures|errors|unexpected)/,
  // SymPy
  /={0,80} ?tests finished: /,
  // Jest and Vitest
  / {0,8}Test(?:s| Suites| Files):? {1,9}\d{1,9} (?:passed|failed|skipped|total)/,
  // Mocha, RSpec and TAP
  / {0,4}\d{1,9} (?:passing|failing|pending)\b|\d{1,9} examples?, \d|[#ℹ] (?:pass|fail|skipped) {1,4}\d{1,9}$/,
  // Cargo, nextest and Maven
  /test result: | {0,8}Summary \[.{1,20}\] \d{1,9} tests? run|(?:\[[A-Z]{4,7}\] )?Tests run: \d/,
  // Gradle, CTest, GoogleTest and minitest
  /\d{1,9} tests? completed, |\d{1,3}% tests passed, |\[ {2}(?:PASSED|FAILED) {2}\] \d|\d{1,9} (?:runs|tests), \d{1,9} assertions, /,
  // PHPUnit and .NET
  /OK \(\d{1,9} tests?, |Tests: \d{1,9}, Assertions: |(?:Passed|Failed)! {1,4}- Failed: /,
  GO_PACKAGE,
];
const SUMMARY = anyLineStart(SUMMARY_LINES);

const COUNTS = /\b(\d+) (expected to fail|[a-z]+)|\b((?:expected )?[a-z]+)(?:=|:? +)(\d+)(?=[,)]|\.?$)/gi;
const KINDS = {
  passed: /^(?:pass|passed|passing|xfailed|xpassed|expected to fail)$/,
  failed: /^(?:fail|failed|failing|failures?|errors?|exceptions?|successes)$/,
  skipped: /^(?:skipped|pending|ignored)$/,
  total: /^(?:tests?|examples?|runs?)$/,
};

/** Lines no further apart than this are one summary, as unittest's count and its verdict are. */
const NEAR = 2;
const MOST_LINES = 5000;

/** CTest and GoogleTest put their counts in another order than the rest. */
function plainCounts(text: string): string {
  return text
    .replace(/^\d+% tests passed, (\d+) tests? failed out of (\d+)/, '$1 failed, $2 tests')
    .replace(/^\[ {2}(\w+) {2}\] (\d+) .*/, '$2 $1');
}

function summaryOf(lines: LogLine[]): RunnerSummary | undefined {
  const counts = { passed: 0, failed: 0, skipped: 0, total: 0 };
  let at = lines.findLast(({ text }) => /\d/.test(text) || GO_PACKAGE.test(text));
  for (const line of lines) {
    const before = counts.failed;
    const ofPackage = GO_PACKAGE.exec(line.text)?.slice(1).join('');
    if (ofPackage === 'FAIL' || ofPackage === 'fail') counts.failed++;
    if (ofPackage === 'pass' || (ofPackage === 'ok' && !line.text.includes('[no tests'))) counts.passed++;
    for (const [, first, after, ahead, second] of ofPackage ? [] : plainCounts(line.text).matchAll(COUNTS)) {
      const word = (after ?? ahead ?? '').toLowerCase();
      const kind = (Object.keys(KINDS) as (keyof typeof KINDS)[]).find((one) => KINDS[one].test(word));
      if (kind && (kind === 'failed' || !/^Test (?:Suites|Files)/.test(line.text)))
        counts[kind] += Number(first ?? second);
    }
    if (counts.failed > before) at = line;
  }
  const { failed, skipped, total } = counts;
  // A bare "OK" is anybody's word.
  return at && { passed: counts.passed || Math.max(0, total - failed - skipped), failed, skipped, at };
}

/** In the order of the log. A script may start several runners, and a test may start one of its own. */
export const summariesOf = oncePer((view: TrialView): RunnerSummary[] => {
  const runs: LogLine[][] = [];
  let read = 0;
  for (const line of linesWith(view.logs().tests, SUMMARY)) {
    const last = runs.at(-1)?.at(-1);
    const goesOn = last && (line.line - last.line <= NEAR || [last, line].every(({ text }) => GO_PACKAGE.test(text)));
    if (goesOn && last.file === line.file) runs.at(-1)?.push(line);
    else runs.push([line]);
    if (++read === MOST_LINES) break;
  }
  return structuredClone(runs.flatMap((lines) => summaryOf(lines) ?? []));
});

/** The runners' last summary with all their passes, if some test passed and none failed. */
export function greenSummaryOf(view: TrialView): RunnerSummary | undefined {
  const summaries = summariesOf(view);
  const passed = summaries.reduce((sum, one) => sum + one.passed, 0);
  const last = summaries.at(-1);
  return last && passed > 0 && summaries.every(({ failed }) => failed === 0) ? { ...last, passed } : undefined;
}

/** Whether the verifier's rows show that some test ran. */
export function hasResults({ trial, unrun }: TrialView): boolean {
  return (trial.testCount ?? 0) > unrun.length;
}

/** Whether the rows or a runner's summary show that some test ran. */
export function ranTests(view: TrialView): boolean {
  return (
    hasResults(view) || view.failures.length > 0 || summariesOf(view).some(({ passed, failed }) => passed + failed > 0)
  );
}
