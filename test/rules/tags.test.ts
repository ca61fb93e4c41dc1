import assert from 'node:assert/strict';
import { isAbout, judge, recordsOn, rulingOver, standingRecords } from '../../src/review/judgement.js';
import { InputsBuilder } from './inputs-builder.js';
import { table } from './table.js';

describe('the tag that counts', () => {
  /** Each record is a reviewer, with `!` for a ruling, a tag, and the tests that it is about. */
  const recordsOf = (records: string[]) =>
    records.map((words) => {
      const [reviewer, tag, ...tests] = words.split(' ');
      return { reviewer, tag, ruling: reviewer.endsWith('!'), tests: tests.length > 0 ? tests : undefined };
    });

  const judgements = [
    [[], 'a', null],
    [['ann defect'], '', 'defect'],
    [['ann none', 'ann none', 'ann defect'], 'a', 'defect'],
    [['ann defect', 'bob defect'], 'a', 'defect'],
    [['ann defect', 'bob none'], 'a', 'disputed'],
    [['cy! none', 'dee! ambiguity', 'ann defect', 'bob none'], 'a', 'ambiguity'],
    [['ann defect a'], 'a b', null],
    [['ann none', 'ann defect a'], '', 'defect'],
    [['ann defect a'], '', 'defect'],
    [['ann defect a', 'ann none z'], 'a', 'defect'],
    [['ann defect a', 'ann none z'], '', 'none'],
    [['ann defect', 'ann ambiguity b'], 'a b', 'ambiguity'],
    [['ann ambiguity a'], 'a b', null],
    [['ann none a'], 'a b', 'none'],
    [['ann none a b', 'bob defect b'], 'a b', 'disputed'],
  ];
  for (const [records, failing, expected] of judgements) {
    it(`[${records}] on failing tests [${failing}]: ${expected}`, () => {
      assert.equal(judge(recordsOf(records), failing.split(' ').filter(Boolean)), expected);
    });
  }

  // The first record, the others, and whose ruling leaves the first nothing to decide.
  const overruled = [
    ['ann defect', ['bob none'], undefined],
    ['ann defect', ['cy! none', 'dee! none', 'bob none'], 'dee!'],
    ['ann! defect', ['cy! none'], undefined],
    ['ann defect a', ['cy! none'], 'cy!'],
    ['ann defect a', ['cy! none a b'], 'cy!'],
    ['ann defect a b', ['cy! none a'], undefined],
    ['ann defect', ['cy! none a'], undefined],
  ];
  for (const [first, others, expected] of overruled) {
    it(`${first}, beside [${others}], is overruled by ${expected ?? 'nobody'}`, () => {
      const records = recordsOf([first, ...others]);
      assert.equal(rulingOver(records[0], records)?.reviewer, expected);
    });
  }

  it('is withdrawn only by its own reviewer', () => {
    const [kept, undone] = ['1', '2'].map((id) => ({ id, reviewer: 'ann', tag: 'defect' }));
    const undoings = [
      { id: '3', reviewer: 'bob', undoes: '1' },
      { id: '4', reviewer: 'ann', undoes: '2' },
    ];
    assert.deepEqual(standingRecords([kept, undone, ...undoings]), [kept]);
  });

  it('lapses with the submission that it judged', () => {
    const trial = { submission: { digest: 'now' } };
    assert.deepEqual(
      [isAbout({}, trial), isAbout({ submission: 'now' }, trial), isAbout({ submission: 'then' }, trial)],
      [true, true, false],
    );
    assert.equal(isAbout({ submission: 'then' }, {}), false);
  });
});

describe('the tags that are about a metric', () => {
  const records = [{ id: 'plain' }, { id: 'loosens', finding: 'wording' }, { id: 'tightens', finding: 'order' }];
  const about = (core: string, strict: string, metric?: string) =>
    recordsOn(records, { core, strict }, metric, (finding) => finding !== 'wording')
      .map(({ id }) => id)
      .join(' ');

  // The verdicts on core and strict, and the metric.
  table(about, [
    ['are all, where every metric fails', 'fail', 'fail', 'core', 'plain loosens tightens'],
    ['are all, where every metric passes', 'pass', 'pass', 'core', 'plain loosens tightens'],
    ['name a tightening, for a pass beside a failure', 'pass', 'fail', 'core', 'tightens'],
    ['are the rest, for that failure', 'pass', 'fail', 'strict', 'plain loosens'],
    ["are the failure's, where no metric is named", 'pass', 'fail', 'plain loosens'],
  ]);

  it('stay about a pass once their tightening is gone', () => {
    const on = (metric: string) =>
      recordsOn([{ finding: 'order', tightening: true }], { core: 'pass', strict: 'fail' }, metric, () => false);
    assert.deepEqual([on('core').length, on('strict').length], [1, 0]);
  });

  it('name a finding that moves outcomes either way, for a pass as for a failure', () => {
    const on = (metric: string) =>
      recordsOn(records.slice(1), { core: 'pass', strict: 'fail' }, metric, () => 'either-way');
    assert.deepEqual([on('core').length, on('strict').length], [2, 2]);
  });
});

describe('tags on some tests cover a change', () => {
  const covers = (stage: string, original: string, after: string, taggedTests?: object) =>
    !new InputsBuilder([stage]).trial('t', original, { original, [stage]: after }, { taggedTests }).assess().trials[0]
      .otherTestsTagged;

  // The stage, the results before and after it, and the tagged tests of each metric.
  table(covers, [
    ['a gain, if they name every test that failed', 'loose', 'fail a b', 'pass', { pass: ['a', 'b', 'c'] }, true],
    ['not if they leave one out', 'loose', 'fail a b', 'pass', { pass: ['a'] }, false],
    ['a loss, if they name one test that fails', 'tight', 'pass', 'fail a b', { pass: ['a'] }, true],
    ['not if they name another', 'tight', 'pass', 'fail a b', { pass: ['c'] }, false],
    ['not if they name only a flaky one', 'tight', 'pass', 'fail a f', { pass: ['f'] }, false],
    ['any, if they name no test', 'loose', 'fail a b', 'pass', true],
    ['any, if they name tests only on another metric', 'loose', 'fail a b', 'pass', { other: ['c'] }, true],
  ]);
});
