import type { RunInputs, Setting, Subject } from '../audit/run.js';
import { type Digest, digestOfValue } from '../support/digest.js';

/** Everything that reaches a run or a regrade. */
export function inputsOf(setting: Setting, evaluator: Digest, subject: Subject): RunInputs {
  const { name, submission, part, rawResults, facts, jobSettings } = subject;
  const own = setting.kind === 'regrade' ? { trial: name, rawResults, facts } : jobSettings && { jobSettings };
  // Node 20 is many times slower to spread an object and then add to it.
  return Object.assign({}, setting, { evaluator, submission: submission.digest, part }, own);
}

/** A rerun asks for the key of each receipt again after every run. */
const keys = new WeakMap<RunInputs, Digest>();

/** The rules ask for the same runs many times, and sorting the fields is most of the work. */
const keysByText = new Map<string, Digest>();
const MOST_TEXTS = 1000;

/** Runs with the same key can stand in for each other. */
export function keyOf(inputs: RunInputs): Digest {
  let key = keys.get(inputs);
  if (key === undefined) {
    const text = JSON.stringify(inputs);
    key = keysByText.get(text) ?? digestOfValue(inputs);
    // Stryker disable next-line ConditionalExpression,EqualityOperator: it only bounds the memory that is used
    if (keysByText.size >= MOST_TEXTS) keysByText.clear();
    keysByText.set(text, key);
    keys.set(inputs, key);
  }
  return key;
}

/** The digest of raw results, from the digest of each file. */
export function digestOfRawResults(files: Record<string, Digest>): Digest {
  return digestOfValue(files);
}
