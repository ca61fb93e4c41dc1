import assert from 'node:assert/strict';
import { InputsBuilder, NONE, REGRADE, submissionOf } from './inputs-builder.js';
import { summaryOf, table, untriedOf, verdictOf } from './table.js';

const harness = (gate = {}) => new InputsBuilder([], { own: ['misread'], evidence: { cause: 'harness' }, ...gate });

/** Adds a trial whose archived log is graded again, with these results. */
function logged(builder: InputsBuilder, id: string, archived: string, results: string[], fields = {}, add = 'trial') {
  const { submission = submissionOf(id) } = fields;
  builder[add](id, archived, {}, { rawResults: 'log', ...fields });
  return builder.runs(submission.digest, { original: results }, { trial: id, rawResults: 'log' });
}
const regraded = (...trial) => logged(harness(REGRADE), 't', ...trial);
const firstOf = (builder: InputsBuilder) => summaryOf(builder.assess().trials[0]);

describe('a trial that is graded again', () => {
  const UNSHOWN = 'missing-results: no test ran and failed, and none that it lacks is in another log';
  const GIVEN = 'missing-results: it is given a pass';
  table(
    (...trial) => firstOf(regraded(...trial)),
    [
      ['gains a pass', 'fail ?a', ['pass +a'], 'would-change [a]'],
      ['loses one', 'pass', ['fail a ?b'], 'would-change [a]'],
      ['keeps its failure', 'fail a', ['fail a'], 'same-outcome [a]'],
      ['keeps it in one grading of two', 'fail a', ['pass +a', 'fail a'], 'same-outcome [a]'],
      ['has not been', 'fail a', [], 'not-tried'],
      ['cannot be', 'fail a', ['error'], 'error: it crashed'],
      ['cannot be on this metric', 'fail a', ['other=pass'], 'error: the evaluator cannot grade pass again'],
      ['is excluded', 'fail', ['pass'], { outcome: 'excluded' }, 'excluded'],
      [
        'has no log',
        'fail',
        [],
        { rawResults: undefined },
        'missing-results: the archive has no log of it to grade again',
      ],
      [
        'was asked for other tests',
        'fail ?a',
        ['pass +a'],
        { otherTestsRequired: true },
        'not-reproduced: the archive required other tests of it than the task does now',
      ],
      ['gains nothing with no test', 'fail', ['pass only'], `${GIVEN}, but no test ran`],
      ['gains nothing without the test that failed', 'fail a', ['pass'], `${GIVEN} without passing a [a]`],
      ['gains nothing from a crash that the rule forgives', 'fail', ['pass ?b c'], `${GIVEN} without passing b`],
      [
        'gains nothing from lost results',
        'fail',
        ['pass lost'],
        'missing-results: the stored test results of a run are missing',
      ],
      ['loses nothing for a result that no log has', 'pass', ['fail ?a'], UNSHOWN],
    ],
  );

  it('loses a pass for a result that another log has', () => {
    const builder = logged(regraded('pass', ['fail ?a ?b']), 'u', 'pass', ['pass +a']);
    assert.equal(firstOf(builder.trial('v', 'pass', {}, { submission: undefined })), 'would-change [a]');
  });

  it('needs no log where its answer is graded, and no repeats', () => {
    assert.equal(firstOf(harness().trial('t', 'fail a', { original: 'pass +a' })), 'would-change [a]');
  });

  it('has no receipts where it is not graded', () => {
    for (const fields of [{ outcome: 'excluded' }, { rawResults: undefined }])
      assert.deepEqual(regraded('fail', ['pass'], fields).assess().trials[0].receipts, []);
  });
});

describe('a broken harness', () => {
  const DOUBT = 'unverified: t is not shown to keep its outcome';
  const TURNS = (outcome: string) => `rejected: t is tagged none, but would ${outcome} when graded again`;
  const LOST = { ...NONE, rawResults: undefined, regradable: true };
  const deserved = [
    ['keeps an outcome tagged none', 'fail a', ['fail a'], NONE, 'verified'],
    ['may not pass one', 'fail a', ['fail a', 'pass +a'], NONE, TURNS('pass')],
    ['may not fail one', 'pass', ['fail a'], NONE, TURNS('fail')],
    ['may change another metric', 'a=fail,b=fail', ['a=fail,b=pass'], { tags: { a: 'none' } }, 'verified'],
    ['may leave it ungraded', 'fail a', ['other=pass'], NONE, 'verified'],
    ['may change an untagged one', 'fail a', ['pass +a'], {}, 'verified'],
    ['may err on an untagged one', 'fail a', ['error'], {}, 'verified'],
    ['may pass an excluded one', 'fail', ['pass'], { ...NONE, outcome: 'excluded' }, 'verified'],
    ['waits for it', 'fail a', [], NONE, 'unverified: 1 trial not tried yet: t'],
    ['doubts an error', 'fail a', ['error'], NONE, `${DOUBT}: it crashed`],
    [
      'doubts a lost submission',
      'fail a',
      [],
      { ...NONE, intact: false },
      `${DOUBT}: its stored submission is missing or damaged`,
    ],
    ['doubts a lost log', 'fail a', [], LOST, `${DOUBT}: its archived log is missing`],
    ['goes without a log that never was', 'fail a', [], { ...LOST, regradable: false }, 'verified'],
    [
      'doubts a pass whose log was gone at ingest',
      'pass',
      [],
      { ...LOST, regradable: false },
      `${DOUBT}: its archived log is missing`,
    ],
    ['goes without a submission that never was', 'fail a', [], { ...NONE, submission: undefined }, 'verified'],
    ['remembers a former trial', 'fail a', ['pass +a'], NONE, 'formerTrial', TURNS('pass')],
    ['waits for a former trial', 'fail a', [], NONE, 'formerTrial', 'unverified: 1 trial not tried yet: t'],
  ];
  table((...trial) => verdictOf(regraded(...trial)), deserved);

  const answered = (role: string, original: string) => harness().control(role, { original });
  /** The archive has a run of the control's own submission. */
  const archivedAs = (role: string, archived: string, results: string[], fields = {}, add = 'trial') =>
    logged(harness(REGRADE).control(role), 't', archived, results, { submission: submissionOf(role), ...fields }, add);
  const REFERENCE_FAILS = 'rejected: the reference solution (archived as t) fails a';
  table(verdictOf, [
    ['must pass the reference', answered('reference', 'fail a'), 'rejected: the reference solution fails a'],
    ['needs to pass it only once', answered('reference', 'pass'), 'verified'],
    ['must fail an empty answer', answered('empty', 'pass'), 'rejected: an empty submission passes'],
    ['must pass the log of the reference', archivedAs('reference', 'pass', ['fail a']), REFERENCE_FAILS],
    ['must pass a former one', archivedAs('reference', 'pass', ['fail a'], {}, 'formerTrial'), REFERENCE_FAILS],
    ['need not pass one in which no test ran', archivedAs('reference', 'fail', ['fail only']), 'verified'],
    ['need not pass other work', logged(harness(REGRADE).control('reference'), 't', 'fail a', ['fail a']), 'verified'],
    ['needs no control without a log', archivedAs('reference', 'pass', [], { rawResults: undefined }), 'verified'],
  ]);

  it('grades the log of a control first', () => {
    const builder = logged(archivedAs('reference', 'pass', []), 'u', 'fail a', []);
    assert.deepEqual(untriedOf(builder), ['t original 1']);
  });

  it('gives each fault its rule, and what to do', () => {
    const builders = [
      answered('empty', 'pass'),
      regraded('pass', ['fail a'], NONE),
      regraded('pass', ['error'], NONE),
      regraded('pass', [], { ...NONE, intact: false }),
      regraded('pass', [], LOST),
    ];
    assert.deepEqual(
      builders.flatMap((one) => one.assess().faults).map(({ rule, next, findings }) => [rule, next, ...findings]),
      [
        ['empty', "The benchmark's own rule is at fault too: correct it with steps.", 'misread'],
        ['respects-none', 'Change the tag if it is wrong.', 'misread'],
        ['respects-none', 'Mend the cause, and run "rescore rerun".', 'misread'],
        ['respects-none', 'Restore it with "rescore ingest".', 'misread'],
        ['respects-none', 'Restore the archive.', 'misread'],
      ],
    );
    assert.deepEqual(harness().assess().notes, []);
  });
});
