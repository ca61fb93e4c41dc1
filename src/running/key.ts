import type { RunInputs, Setting, Subject } from '../audit/run.js';
import { type Digest, digestOfValue } from '../support/digest.js';
import { Recent } from '../support/recent.js';

/** Everything that reaches a run or a regrade. */
export function inputsOf(setting: Setting, evaluator: Digest, subject: Subject): RunInputs {
  const { name, submission, part, rawResults, facts, jobSettings } = subject;
  const own = setting.kind === 'regrade' ? { trial: name, rawResults, facts } : jobSettings && { jobSettings };
  // Node 20 is many times slower to spread an object and then add to it.
  return Object.assign({}, setting, { evaluator, submission: submission.digest, part }, own);
}

/** A rerun asks for the key of each receipt again after every run. */
const keys = new WeakMap<RunInputs, Digest>();

/** By trial or submission. The rules ask for one run many times, and comparing fields is quicker than a digest. */
const recent = new Recent<{ fields: RunInputs; key: Digest }[]>(200);
const MOST_ALIKE = 16;

/** Runs with the same key can stand in for each other. */
export function keyOf(inputs: RunInputs): Digest {
  const known = keys.get(inputs);
  if (known) return known;
  const alike = recent.get(inputs.trial ?? inputs.submission, () => []);
  const equal = alike.find(({ fields }) => hasFieldsOf(fields, inputs) && hasFieldsOf(inputs, fields));
  if (equal) return equal.key;
  const key = digestOfValue(inputs);
  keys.set(inputs, key);
  alike.unshift({ fields: { ...inputs }, key });
  alike.splice(MOST_ALIKE);
  return key;
}

function hasFieldsOf(one: RunInputs, other: RunInputs): boolean {
  for (const field in other) if (one[field as keyof RunInputs] !== other[field as keyof RunInputs]) return false;
  return true;
}

/** The digest of raw results, from the digest of each file. */
export function digestOfRawResults(files: Record<string, Digest>): Digest {
  return digestOfValue(files);
}
