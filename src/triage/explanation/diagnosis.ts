import type { RuleName, Suggestion } from '../../review/suggestion.js';
import { count } from '../../support/text.js';
import { isEmpty, type TrialView } from '../rule.js';
import { siteOf } from './assertion.js';
import { complaintsOf, kindOf } from './complaints.js';
import { type DecidingError, stoppingErrorOf } from './deciding-error.js';
import type { ErrorKind } from './log-errors.js';
import { clipped, sentenceOf, titleOf } from './wording.js';

const HEADINGS: Record<ErrorKind, string> = {
  assertion: 'Assertion failed',
  exception: 'Exception',
  build: 'Build failed',
  import: 'Import failed',
  timeout: 'Timed out',
  crash: 'Crashed',
  setup: 'Tests did not start',
};

/** The rules that can say why tests gave no result, where the log does not. */
const ABOUT_MISSING_RESULTS: RuleName[] = [
  'name-collision',
  'overwritten-file',
  'own-tests-interfere',
  'id-mismatch',
  'absent-id',
  'hidden-tests-not-applied',
  'verdict-contradicted',
  'unstated-name',
  'unstated-choice',
  'stated-requirement',
  'runner-not-started',
  'infrastructure',
];

/** A summary goes on to quote and to count, which the suggestion itself shows. */
const AFTER_CLAIM = /: "|\. (?=[A-Z])/;

const WIDTH = 200;
const REPLY_WIDTH = 60;

/** The cause of a failure, in one line. */
export function diagnosisOf(view: TrialView, suggestions: readonly Suggestion[]): string {
  const { trial, failures, unrun } = view;
  const { exception, applyFailed, truncated, limit, unrun: whyUnrun } = trial.facts;
  const cutShort = truncated ? 'The reply was cut off at the token cap' : limit && `Stopped at its ${limit} limit`;
  if (isEmpty(view)) return `Nothing was handed in${exception ? `, after ${clipped(exception, WIDTH)}` : ''}.`;
  if (applyFailed) return sentences('The submission did not apply', stoppingErrorOf(view)?.text);

  const stop = stoppingErrorOf(view);
  const reason = suggestions.find(({ rule }) => ABOUT_MISSING_RESULTS.includes(rule))?.summary.split(AFTER_CLAIM)[0];
  const needsReason = (!stop || stop.vague) && (unrun.length > 0 || failures.length === 0);
  const missing = unrun.length > 0 && !(needsReason && reason?.includes('no result')) && withoutResult(view);
  const stopped = [stop && stopText(stop), needsReason && reason && clipped(reason, WIDTH), missing];
  const failed = failedText(view);
  const ending = [cutShort, exception && `The trial ended in ${clipped(exception, WIDTH)}`];
  if (stop || failed) return sentences(...(stop ? [...stopped, failed] : [failed, ...stopped]), ...ending);
  const nothing = `The archive ${trial.failing ? 'lists no failing test' : 'has no test results'}${view.log() ? ', and its log no error' : ' and no log'}`;
  const stated = [whyUnrun, trial.facts.details].find((fact) => typeof fact === 'string');
  return sentences(
    stated && `${whyUnrun === stated ? 'No tests were graded' : 'The verifier says'}: ${clipped(stated, WIDTH)}`,
    ...stopped,
    unrun.length === 0 && !stated && nothing,
    ...ending,
  );
}

function sentences(...parts: (string | false | undefined)[]): string {
  return parts.flatMap((part) => (part ? part.replace(/(?<![.?!…])$/, '.') : [])).join(' ');
}

export function stopText({ kind, text, lines, vague }: DecidingError): string {
  const goPackage = /^FAIL (\S+) .*\[(?:build|setup) failed\]$/.exec(text)?.[1];
  if (vague && goPackage) return `${HEADINGS.build}: ${goPackage} (the log omits the compiler's error)`;
  const place = /^\s*--> (\S+)/.exec(lines[1] ?? '')?.[1];
  const running = lines[1]?.includes('running tests:') ? lines[2]?.trim().split(' ')[0] : undefined;
  return `${HEADINGS[kind]}: ${clipped(text, WIDTH)}${place ? ` at ${place}` : running ? ` in ${running}` : ''}`;
}

function withoutResult({ trial, unrun }: TrialView): string {
  const skipped = trial.failing?.every(({ status }) => status !== 'missing');
  const which = unrun.length === 1 ? titleOf(unrun[0] as string) : count(unrun.length, 'test');
  return `${which} ${skipped ? `${unrun.length === 1 ? 'was' : 'were'} skipped` : 'gave no result'}`;
}

function failedText(view: TrialView): string | undefined {
  const { failures, task, trial } = view;
  const [failure, ...alike] = complaintsOf(failures)[0] ?? [];
  if (!failure) return undefined;
  const site = task && siteOf(failure, task.files, view.log);
  const said = sentenceOf(failure, site?.assertion).replace(/\.$/, '');
  const others = failures.length - 1 - alike.length;
  const where = titleOf(failure.test) + (alike.length > 0 ? ` and ${alike.length} more` : '');
  const rest = others > 0 ? `; ${count(others, 'other test fails', 'other tests fail')} differently` : '';
  if (said === '') return `${where} failed with no message`;
  if (trial.submission?.kind === 'text' && kindOf(failure) === 'assertion' && !site?.test)
    return `${replyText(view.content() ?? '')} was refused: ${said} (${where}${rest})`;
  return `${HEADINGS[kindOf(failure)]}: ${said} (${where}${rest})`;
}

/** A long reply's answer is at its end. */
function replyText(reply: string): string {
  const end = clipped(reply.trim().slice(-REPLY_WIDTH), REPLY_WIDTH);
  return reply.trim().length <= REPLY_WIDTH
    ? `The reply "${end}"`
    : `The reply that ends "${end.replace(/^\S* /, '')}"`;
}
