import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { digestOfRawResults, inputsOf, keyOf } from '../../src/running/key.js';
import { ReceiptLookup } from '../../src/running/lookup.js';
import { digestOf, digestOfValue } from '../../src/support/digest.js';
import { InputsBuilder, submissionOf } from './inputs-builder.js';
import { runsOf, table } from './table.js';

const subject = { name: 't', submission: submissionOf('t') };

describe("a run's key", () => {
  const key = (kind: string, { setting = {}, evaluator = 'loose', ...fields }) =>
    keyOf(inputsOf({ kind, task: 'task', ...setting }, evaluator, { ...subject, ...fields }));
  const matters = (change: object) =>
    ['run', 'regrade'].filter((kind) => key(kind, change) !== key(kind, {})).join(' ');

  // What differs, and the kinds whose key it changes.
  table(matters, [
    ['the evaluator', { evaluator: 'tight' }, 'run regrade'],
    ['the submission', { submission: submissionOf('u') }, 'run regrade'],
    ['the part', { part: '2' }, 'run regrade'],
    ...['task', 'environment', 'executor', 'variables', 'values', 'workdir'].map((field) => [
      `the setting's ${field}`,
      { setting: { [field]: 'other' } },
      'run regrade',
    ]),
    ["the trial's name", { name: 'u' }, 'regrade'],
    ['its raw results', { rawResults: 'other' }, 'regrade'],
    ['its facts', { facts: { log: 'other' } }, 'regrade'],
    ["its job's settings", { jobSettings: 'other' }, 'run'],
    ['its archived verdicts', { archived: { pass: 'pass' } }, ''],
  ]);

  it("is made from inputs that name the job's settings", () => {
    assert.equal(inputsOf({ kind: 'run' }, 'loose', { ...subject, jobSettings: 'longer' }).jobSettings, 'longer');
  });

  it('is the digest of the inputs in the order of their names, at first and when asked for again', () => {
    const task = randomUUID();
    const expected = digestOf(`{"kind":"run","task":"${task}"}`);
    assert.deepEqual([keyOf({ task, kind: 'run' }), keyOf({ task, kind: 'run' })], [expected, expected]);
  });

  it('is that of its own inputs, whichever were asked about before', () => {
    const task = randomUUID();
    const plain = { kind: 'run', task, submission: 's' };
    const all = [{ ...plain, part: '1' }, plain, { ...plain, part: '2' }, { ...plain, workdir: '1' }];
    for (const inputs of [...all, ...all]) assert.equal(keyOf({ ...inputs }), digestOfValue(inputs));
  });

  it("is digested once for each of a task's runs, though each is asked about twice", () => {
    let digests = 0;
    const facts = { toJSON: () => ++digests };
    const all = Array.from({ length: 40 }, () => ({ kind: 'run', submission: randomUUID(), facts }));
    for (const inputs of [...all, ...all]) keyOf({ ...inputs });
    assert.equal(digests, all.length);
  });

  it('is worked out once for each receipt', () => {
    let reads = 0;
    const inputs = Object.defineProperty({}, 'task', { enumerable: true, get: () => ++reads });
    assert.equal(keyOf(inputs), keyOf(inputs));
  });

  it('covers the name and content of each raw result, in any order', () => {
    const digests = [
      { a: '1', b: '2' },
      { b: '2', a: '1' },
      { a: '1', b: '3' },
      { a: '1', c: '2' },
    ].map(digestOfRawResults);
    assert.deepEqual(
      digests.map((digest) => digests.indexOf(digest)),
      [0, 0, 2, 3],
    );
  });
});

describe('what the receipts hold on two repeats', () => {
  /** Each attempt is a repeat and its result. */
  const known = (...attempts: string[]) => {
    const builder = new InputsBuilder();
    for (const attempt of attempts) builder.receipt('loose', 't', attempt.slice(2), Number(attempt[0]));
    const { pending, error, results, runs } = new ReceiptLookup(builder.gate.receipts).find(
      builder.gate.setting,
      'loose',
      subject,
      2,
    );
    const verdicts = results.map(({ verdicts }) => verdicts.pass);
    return [...runs.map(({ state }) => state), `[${verdicts}]`, pending && 'pending', error].filter(Boolean).join(' ');
  };
  table(known, [
    ['no attempt', 'untried untried [] pending'],
    ['one repeat', '2 pass', 'untried done [pass] pending'],
    ['both', '1 pass', '2 fail', 'done done [pass,fail]'],
    [
      'the latest of several errors',
      '1 pass',
      '2 error first',
      '2 error next',
      '2 error last',
      'done errored [pass] last',
    ],
    ['an error that was retried', '1 error', '1 pass', '2 pass', 'done done [pass,pass]'],
    ['an error, which replaces no result', '1 pass', '1 error', '2 pass', 'done done [pass,pass]'],
    ['a contrary result, which no retry replaces', '1 fail', '1 pass', '2 pass', 'done done [fail,pass,pass]'],
    ['a result beyond those asked for', '1 pass', '2 pass', '3 fail', 'done done [pass,pass,fail]'],
    ['a preview, which counts and stands in for no repeat', '0 fail', 'untried untried [fail] pending'],
  ]);
});

describe('the needed runs', () => {
  const { setting } = new InputsBuilder().gate;

  it('are those asked for since they were last taken, each once', () => {
    const lookup = new ReceiptLookup([]);
    assert.deepEqual(lookup.find(setting, 'original', subject).receipts, []);
    lookup.need(setting, 'loose', subject);
    lookup.need(setting, 'loose', subject, 2);
    lookup.need(setting, 'tight', subject);
    assert.deepEqual(runsOf(lookup.takeNeeded()), ['t loose 1 untried', 't loose 2 untried', 't tight 1 untried']);
    assert.deepEqual(lookup.takeNeeded(), []);
  });
});
