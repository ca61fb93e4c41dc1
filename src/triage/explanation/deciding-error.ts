import { oneLine } from '../../support/text.js';
import { errorTextOf } from '../messages/error-text.js';
import { plainMessage } from '../messages/index.js';
import { oncePer, type TrialView } from '../rule.js';
import { complaintsOf, gistOf, kindOf, steady } from './complaints.js';
import { type ErrorKind, errorsIn, type LogError } from './log-errors.js';

export interface DecidingError {
  kind: ErrorKind;
  /** One line. */
  text: string;
  /** Equal for the same error in two trials. */
  signature: string;
  /** The error as it was printed, with its place. */
  lines: string[];
  /** Its line in the verifier's log, where it was read there. */
  logLine?: number;
  /** It says that something failed, and not why. */
  vague: boolean;
}

const LINES_OF_A_TRACEBACK = 8;

/** What kept tests from giving a result or, if nothing did, what most of the failing tests say. */
export function decidingErrorOf(view: TrialView): DecidingError | undefined {
  const stop = stoppingErrorOf(view);
  const failure = stop ? undefined : complaintsOf(view.failures)[0]?.[0];
  if (!failure || gistOf(failure) === '') return stop;
  const lines = errorTextOf(failure.message).split('\n');
  return { kind: kindOf(failure), text: lines[0] ?? '', signature: gistOf(failure), lines, vague: false };
}

/** Why tests gave no result, or failed with no message. */
export const stoppingErrorOf: (view: TrialView) => DecidingError | undefined = oncePer((view) =>
  view.outcome === 'pass' ? undefined : (inDiagnosis(view) ?? inMessages(view) ?? inLog(view)),
);

/** A verifier's script may drop the compiler's errors, which `diagnose` recovers. */
function inDiagnosis({ diagnosed }: TrialView): DecidingError | undefined {
  const lines = diagnosed?.errors ?? [];
  const { kind = 'build', text = lines[0] } = errorsIn(lines.join('\n'))[0] ?? {};
  return text === undefined ? undefined : { kind, text, signature: steady(text), lines, vague: false };
}

/** Some formats give a test that never ran the traceback that stopped it. */
function inMessages({ trial }: TrialView): DecidingError | undefined {
  const stopped = trial.failing?.find(({ status, message }) => status === 'missing' && message?.includes('\n'));
  const message = plainMessage(stopped?.message ?? '');
  const [text = ''] = errorTextOf(message).split('\n', 1);
  const kind = kindOf({ message, values: [] });
  if (kind === 'assertion') return undefined;
  const all = message.split('\n');
  const end = all.findLastIndex((line) => line.includes(text)) + 1;
  const lines = all.slice(Math.max(0, end - LINES_OF_A_TRACEBACK), end);
  return { kind, text, signature: steady(text), lines, vague: false };
}

function inLog({ trial, failures, log }: TrialView): DecidingError | undefined {
  const told = failures.filter((failure) => gistOf(failure) !== '');
  if (told.length > 0 && !trial.failing?.some(({ status }) => status === 'missing')) return undefined;
  // The log also holds the errors of the tests that did run.
  const isOwn = ({ kind, text }: LogError): boolean =>
    told.length === 0 ||
    (kind !== 'exception' && kind !== 'setup' && !told.some(({ message }) => message.includes(text)));
  const error = errorsIn(log()).find(isOwn);
  if (!error) return undefined;
  const text = oneLine(error.text.replace(/^E +/, ''));
  const { kind, lines, line, vague } = error;
  return { kind, text, signature: steady(text), lines, logLine: line, vague };
}
