import { stripVTControlCharacters } from 'node:util';
import type { TestResult } from '../../audit/trial.js';
import { decodeText } from '../../support/decode.js';
import { messageOf, UserError } from '../../support/errors.js';
import { arrayAt, asText, parseJson, stringAt, valueAt } from '../../support/json.js';
import { onFirstUse } from '../../support/on-first-use.js';

const saxes = onFirstUse<typeof import('saxes')>('saxes');

/** With `withSuite`, an id is `suite.name` rather than the name alone. */
export function readCtrf(content: Buffer, file: string, { withSuite = false } = {}): TestResult[] {
  const tests = valueAt(parseJson(content, file), 'results', 'tests');
  if (!Array.isArray(tests)) throw new UserError(`${file} is not a CTRF report: it has no results.tests.`);
  const results: TestResult[] = [];
  // An archive has millions of these, so the fields of a passing test are read directly.
  for (const test of tests) {
    const name = typeof test?.name === 'string' && test.name.trim();
    if (!name) continue;
    const suite = withSuite ? asText(stringAt(test, 'suite') ?? arrayAt(test, 'suite')[0] ?? '').trim() : '';
    const id = suite ? `${suite}.${name}` : name;
    const status = test.status === 'passed' ? 'passed' : ctrfStatus(stringAt(test, 'status')?.trim().toLowerCase());
    if (status === 'passed') results.push({ id, status });
    else results.push({ id, status, message: (stringAt(test, 'message') ?? stringAt(test, 'trace'))?.trim() });
  }
  return results;
}

function ctrfStatus(status: string | undefined): TestResult['status'] {
  if (status === 'passed') return status;
  return status === 'skipped' || status === 'pending' || status === 'other' ? 'skipped' : 'failed';
}

/** An id is `classname.name`. Entities that a document declares are never expanded. */
export function readJUnit(content: Buffer, file: string): TestResult[] {
  const tests: TestResult[] = [];
  let test: TestResult | undefined;
  let failure: string[] | undefined;
  const parser = new (saxes().SaxesParser)();
  parser.on('opentag', ({ name, attributes }) => {
    const element = name.slice(name.indexOf(':') + 1);
    if (element === 'testcase') {
      const id = [attributes.classname?.trim(), attributes.name?.trim()].filter(Boolean).join('.');
      test = attributes.name?.trim() ? { id, status: 'passed' } : undefined;
      if (test) tests.push(test);
    } else if (test && test.status !== 'failed') {
      if (element === 'skipped') test.status = 'skipped';
      if (element === 'failure' || element === 'error') {
        test.status = 'failed';
        failure = [attributes.message?.trim() ?? '', '\n'];
      }
    }
  });
  parser.on('text', (text) => failure?.push(text));
  parser.on('cdata', (text) => failure?.push(text));
  parser.on('closetag', ({ name }) => {
    if (test && failure) test.message = failure.join('').trim();
    failure = undefined;
    if (name.endsWith('testcase')) test = undefined;
  });
  try {
    // Runners copy colour codes into their reports, though XML forbids them.
    parser.write(stripVTControlCharacters(decodeText(content))).close();
  } catch (error) {
    throw new UserError(`${file} is not valid XML: ${messageOf(error)}`);
  }
  return tests;
}

const severity: Record<TestResult['status'], number> = { passed: 0, skipped: 1, missing: 2, failed: 3 };

/** One result for each id: the worst. */
export function worstById(tests: Iterable<TestResult>): Map<string, TestResult> {
  const worst = new Map<string, TestResult>();
  for (const test of tests) {
    const seen = worst.get(test.id);
    if (!seen || severity[test.status] > severity[seen.status]) worst.set(test.id, test);
  }
  return worst;
}

/** False only for a JUnit or CTRF report with no failing test. It is much faster than reading one. */
export function mayHoldFailure(name: string, content: Buffer): boolean {
  if (name.endsWith('.xml')) return /<(?:\w{1,20}:)?(?:failure|error)\b/.test(content.toString('latin1'));
  return !name.endsWith('.json') || /"status"\s{0,9}:\s{0,9}"(?!passed"|skipped")/.test(content.toString('latin1'));
}
