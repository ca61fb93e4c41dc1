import type { Trial } from '../../audit/trial.js';
import type { Suggestion } from '../../review/suggestion.js';
import { type Failure, isEmpty, type TrialView } from '../rule.js';
import { complaintsOf } from './complaints.js';
import { type DecidingError, stoppingErrorOf } from './deciding-error.js';
import { diagnosisOf } from './diagnosis.js';
import type { Excerpt } from './excerpt.js';
import { goroutineOf } from './log-errors.js';
import { accountOf, type TestAccount } from './test-account.js';
import { titleOf } from './wording.js';
import { workExcerpts } from './work-excerpts.js';

/** Why a trial failed, as far as its archive shows. Its text is untrusted. */
export interface FailureExplanation {
  /** The cause, in one line. */
  diagnosis: string;
  /** What kept tests from giving a result. */
  stop?: DecidingError;
  /** One test for each distinct complaint, the deciding one first. `alike` counts the others that it stands for. */
  tests: (TestAccount & { ran: boolean; alike: number })[];
  /** The lines of the submission and of the reference that the first of them involves. */
  work: Excerpt[];
}

const MOST_TESTS = 4;

/**
 * `trials` are all those of the task. Without `suggestions`, it says nothing that a blind reviewer may not read.
 * Undefined for a trial that did not fail.
 */
export function explainFailure(
  view: TrialView,
  trials: readonly Trial[],
  suggestions: readonly Suggestion[] = [],
): FailureExplanation | undefined {
  if (view.outcome !== 'fail') return undefined;
  const diagnosis = diagnosisOf(view, suggestions);
  if (isEmpty(view)) return { diagnosis, tests: [], work: [] };
  const stop = stoppingErrorOf(view);
  const ran = complaintsOf(view.failures).map(([failure, ...alike]) => ({ failure, alike: alike.length, ran: true }));
  const stopped = stoppedTest(view, stop);
  const unrun = stopped ? [{ failure: stopped, alike: Math.max(0, view.unrun.length - 1), ran: false }] : [];
  const complaints = (stop ? [...unrun, ...ran] : [...ran, ...unrun]).slice(0, MOST_TESTS);
  const hint = suggestions
    .flatMap(({ summary, evidence }) => [summary, ...evidence.slice(0, 3).map(({ text }) => text)])
    .join(' ');
  const began = stop?.kind === 'timeout' || stop?.kind === 'crash';
  const accounts = complaints.map(({ failure, alike, ran }) => {
    const { account, names } = accountOf(failure, view, trials, ran ? {} : { reached: began, hint });
    // An error that says nothing shares words with the instruction only by chance.
    if (!ran && hint === '' && (stop?.vague ?? true)) account.passages = [];
    return {
      failure,
      names,
      test: { ...account, ...(ran ? {} : { error: undefined, quoted: undefined }), ran, alike },
    };
  });
  const [first] = accounts;
  const work = first ? workExcerpts(view, first.failure, first.names) : [];
  return { diagnosis, stop, tests: accounts.map(({ test }) => test), work };
}

/** The test that the error names, or else the first without a result, with that error for its message. */
function stoppedTest({ unrun, log }: TrialView, stop: DecidingError | undefined): Failure | undefined {
  const message = stop?.lines.join('\n') ?? '';
  const test = unrun.slice(0, 1000).find((id) => message.includes(`${titleOf(id)} `)) ?? unrun[0];
  if (test === undefined) return undefined;
  const stack = stop?.logLine && goroutineOf(titleOf(test), log(), stop.logLine);
  return { test, message: stack ? `${message}\n${stack}` : message, values: [] };
}
