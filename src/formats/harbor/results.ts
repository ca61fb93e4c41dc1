import path from 'node:path';
import { digestOfTestIds } from '../../audit/task.js';
import { failingTests, type TestResult, type Trial, type Verdict } from '../../audit/trial.js';
import { listFolder, readInside } from '../../support/disk.js';
import { isObject, numberAt, valueAt } from '../../support/json.js';
import { readCtrf, readJUnit, worstById } from '../shared/test-reports.js';

/** The files of a `verifier/` folder, wherever it is kept. */
export interface VerifierFolder {
  names(): string[];
  read(name: string): Buffer | undefined;
}

export function archivedVerifierFolder(root: string, location: string): VerifierFolder {
  const folder = path.posix.join(location, 'verifier');
  const filesIn = (below: string): string[] =>
    listFolder(path.join(root, folder, below)).flatMap((entry) => (entry.isFile() ? [below + entry.name] : []));
  return {
    names: () => [...filesIn(''), ...filesIn('reports/')],
    read: (name) => readInside(root, path.posix.join(folder, name)),
  };
}

/** The verdict that a map of rewards stands for, or why there is none. */
export function verdictOf(rewards: unknown): { verdict: Verdict; reward: number } | { error: string } {
  const keys = isObject(rewards) ? Object.keys(rewards) : [];
  const reward = numberAt(rewards, keys.length === 1 ? (keys[0] as string) : 'reward');
  if (reward === undefined) {
    return {
      error: keys.length > 1 && !keys.includes('reward') ? 'several rewards, none named "reward"' : 'no reward',
    };
  }
  if (reward < 0) return { error: `the verifier crashed (reward ${reward})` };
  return { verdict: reward >= 1 ? 'pass' : 'fail', reward };
}

export function failedToApply(rewards: unknown): boolean {
  return Boolean(numberAt(rewards, 'apply_failed') ?? valueAt(rewards, 'apply_failed'));
}

/** Undefined where the verifier left no results that say which tests counted. */
export function testsOf(folder: VerifierFolder, rewards: unknown, place: string): TestResult[] | undefined {
  const ctrf = folder.read('ctrf.json');
  if (ctrf) return countedTests(readCtrf(ctrf, path.join(place, 'ctrf.json')));
  // The runners' own reports also hold tests that a verifier with lists ignores.
  if (numberAt(rewards, 'f2p_total') !== undefined) return undefined;
  const reports = folder.names().filter((name) => name.endsWith('.xml'));
  const tests = reports.flatMap((name) => readJUnit(folder.read(name) ?? Buffer.alloc(0), path.join(place, name)));
  return tests.length > 0 ? [...worstById(tests).values()].map(withMetrics) : undefined;
}

export type TestSummary = Pick<Trial, 'failing' | 'testCount' | 'requiredTests'>;

/** What the index keeps of `testsOf`. */
export function summaryOf(tests: readonly TestResult[] | undefined): TestSummary {
  if (!tests) return {};
  const requiredTests = tests.some(({ group }) => group !== undefined) ? digestOfTestIds(tests) : undefined;
  return { failing: failingTests(tests), testCount: tests.length, requiredTests };
}

/** The tests that count, from those of a `ctrf.json`. */
export function countedTests(written: readonly TestResult[]): TestResult[] {
  return [...worstById(written.map(withGroup)).values()].map(withMetrics);
}

/** DeepSWE's grader writes `[f2p] id`, and calls an absent test failed. */
function withGroup(test: TestResult): TestResult {
  const group = test.id.startsWith('[p2p] ') ? 'p2p' : test.id.startsWith('[f2p] ') ? 'f2p' : undefined;
  if (!group) return test;
  const { status, message } = test;
  const id = test.id.slice(6);
  if (!message) return { id, group, status };
  return message.startsWith('missing from report') ? { id, group, status: 'missing' } : { id, group, status, message };
}

/** Only a required test fails a trial by being skipped. */
function withMetrics(test: TestResult): TestResult {
  return test.status === 'skipped' && !test.group ? { ...test, metrics: [] } : test;
}
