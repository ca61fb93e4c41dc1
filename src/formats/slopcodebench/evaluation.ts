import path from 'node:path';
import type { TestResult } from '../../audit/trial.js';
import { checkVersion, UserError } from '../../support/errors.js';
import { arrayAt, asText, type JsonObject, numberAt, objectAt } from '../../support/json.js';
import { readObject } from './files.js';
import { type Counts, GROUPS, testResult } from './groups.js';
import { reportedTests } from './pytest-report.js';

export const EVALUATION = 'evaluation.json';

/** A checkpoint's `evaluation.json`. */
export interface Evaluation {
  fields: JsonObject;
  /** The benchmark's verdicts come from these alone. */
  counts: Counts;
  /** Absent where the file has only counts. */
  tests?: TestResult[];
}

/** Undefined for a checkpoint that was never evaluated. */
export function readEvaluation(folder: string): Evaluation | undefined {
  const fields = readObject(folder, EVALUATION);
  if (!fields) return undefined;
  const file = path.join(folder, EVALUATION);
  checkVersion(file, fields.schema_version, 1);
  for (const key of ['pass_counts', 'total_counts']) {
    const given = objectAt(fields, key);
    if (!given || !Object.keys(given).every((group) => Number.isInteger(numberAt(given, group)))) {
      throw new UserError(`${file} has no whole numbers under ${key}. Restore it.`);
    }
  }
  const counts: Counts = (group) => ({
    passed: numberAt(fields, 'pass_counts', group) ?? 0,
    total: numberAt(fields, 'total_counts', group) ?? 0,
  });
  const lists = objectAt(fields, 'tests');
  return { fields, counts, tests: lists && Object.entries(lists).flatMap(([key, ids]) => listedTests(key, ids, file)) };
}

function listedTests(key: string, ids: unknown, file: string): TestResult[] {
  const group = GROUPS.find((name) => key.endsWith(`-${name}`));
  if (!group) throw new UserError(`${file} lists tests under "${key}", which names none of ${GROUPS.join(', ')}.`);
  const origin = key.slice(0, -group.length - 1);
  return (['passed', 'failed', 'skipped'] as const).flatMap((status) =>
    arrayAt(ids, status).map((name) => testResult(origin, asText(name), group, status)),
  );
}

/** Adds why each test did not pass, which only pytest's own report says. */
export function withMessages(tests: TestResult[], folder: string): TestResult[] {
  if (tests.every(({ status }) => status === 'passed')) return tests;
  const reported = reportedTests(readObject(folder, 'evaluation/report.json'));
  const messages = new Map(
    reported.map(({ origin = '', name, status, message }) => [testResult(origin, name, 'Core', status).id, message]),
  );
  return tests.map((test) => {
    const message = test.status === 'passed' ? undefined : messages.get(test.id);
    return message ? { ...test, message } : test;
  });
}
