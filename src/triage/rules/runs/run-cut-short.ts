import { anyLineStart, firstLinesWith } from '../../grading-logs.js';
import { mayNotHaveLoaded, type Rule } from '../../rule.js';

const STOPPED = anyLineStart([
  /Timeout error: \d|>>>>> Tests (?:Timed Out|Errored)/,
  /(?:[^\n:]{1,200}: line \d{1,9}: {1,6}\d{1,9} )?(?:Killed|Terminated|Segmentation fault|Illegal instruction|Bus error|Aborted)(?: {2}| \(core|$)/,
  /signal: (?:killed|terminated)|worker '\w{1,9}' crashed while running| {0,4}A jest worker process .{0,20}was terminated/,
  /Fatal Python error: |panic: test timed out|FATAL ERROR: .{0,99}heap/,
]);

/** A submission can hang or exhaust memory too, so only other trials or a rerun can put the blame elsewhere. */
export const runCutShort: Rule = {
  name: 'run-cut-short',
  leans: 'none',
  outcomes: ['fail'],
  check(view) {
    const evidence = mayNotHaveLoaded(view) ? firstLinesWith(view.logs().whole, STOPPED) : [];
    const [first] = evidence;
    return first && { summary: `The tests were stopped before they had all run: ${first.text}`, evidence };
  },
};
