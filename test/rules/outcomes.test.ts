import assert from 'node:assert/strict';
import { isAbout, judge, standingRecords } from '../../src/review/judgement.js';
import { reasonTexts, standingOf } from '../../src/scoring/outcomes.js';
import { percent, points } from '../../src/scoring/rates.js';
import { tallyTasks } from '../../src/scoring/tally.js';

describe("a trial's standing", () => {
  const tried = (correction: string, state?: string) => ({ correction, comparison: state && { state } });
  const changes = tried('verified', 'would-change');

  // The archive, the tag, the two corrections, then the reason and the corrected, hypothetical and tested columns.
  const standings = [
    ['fail', 'defect', changes, undefined, 'changed pass pass pass'],
    ['pass', 'defect', changes, undefined, 'changed fail fail fail'],
    ['fail', 'defect', undefined, changes, 'no-correction fail fail fail'],
    ['fail', 'defect', tried('rejected', 'would-change'), undefined, 'correction-rejected fail fail fail'],
    ['fail', 'defect', tried('unverified', 'would-change'), undefined, 'correction-unverified fail fail fail'],
    ['fail', 'defect', tried('verified', 'flaky'), undefined, 'flaky fail fail fail'],
    ['fail', 'defect', { correction: 'verified' }, undefined, 'not-tried fail fail fail'],
    ['fail', null, changes, undefined, 'awaiting-review fail fail fail'],
    ['pass', 'disputed', changes, undefined, 'awaiting-review pass pass pass'],
    ['fail', 'ambiguity', undefined, undefined, 'no-correction fail pass fail'],
    ['fail', 'ambiguity', changes, undefined, 'tagged-ambiguity fail pass pass'],
    ['fail', 'ambiguity', undefined, changes, 'no-correction fail pass pass'],
    ['fail', 'ambiguity', undefined, tried('rejected', 'would-change'), 'no-correction fail pass fail'],
    ['pass', 'ambiguity', changes, undefined, 'tagged-ambiguity pass pass pass'],
  ];
  for (const [archived, tag, defects, ambiguities, expected] of standings) {
    it(`${archived}, tagged ${tag}: ${expected}`, () => {
      const [reason, corrected, hypothetical, testedHypothetical] = expected.split(' ');
      assert.deepEqual(standingOf(archived, tag, defects, ambiguities), {
        ...{ archived, tag, reason },
        ...{ corrected, hypothetical, testedHypothetical },
      });
    });
  }

  it('has words of its own for each reason', () => {
    assert.equal(new Set(Object.values(reasonTexts).filter(Boolean)).size, 15);
  });
});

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

describe('rates', () => {
  it('round once, from whole counts', () => {
    assert.deepEqual([percent(304, 436), percent(331, 436), points(27, 436)], ['69.72', '75.92', '+6.19']);
    assert.deepEqual([percent(201, 20_000), percent(-1, 800), percent(-1, 1e6)], ['1.01', '-0.13', '0.00']);
    assert.deepEqual([percent(0, 0), points(1, 0), points(0, 5), points(-1, 1)], ['', '', '0.00', '-100.00']);
  });
});

describe('the tally', () => {
  const scored = (archived: string, tag: string | null, trial = {}) => ({
    trial: { task: 't', ...trial },
    standings: { core: { archived: 'pass', tag: null }, strict: { archived, tag } },
  });
  const place = (trial, ...findings: string[]) => {
    const states = findings
      .map((finding) => finding.split(' '))
      .map(([status, kind, state]) => ({ task: 't', status, kind, state }));
    const lists = Object.entries(tallyTasks([scored('pass', null), trial], states));
    return lists.flatMap(([list, tasks]) => tasks.map(() => list)).join();
  };

  it('takes accepted findings, and a defect with steps only once verified', () => {
    const [defect, deserved] = [scored('fail', 'defect'), scored('fail', 'none')];
    assert.equal(place(defect, 'accepted defect verified'), 'defectOnly');
    assert.equal(place(defect, 'accepted defect no-steps', 'accepted ambiguity unverified'), 'both');
    assert.equal(place(defect, 'accepted defect rejected', 'accepted ambiguity no-steps'), 'ambiguityOnly');
    assert.equal(place(deserved, 'draft defect verified', 'accepted defect unverified'), 'noIssueFound');
  });

  it('finds no issue only where every failure was judged deserved', () => {
    for (const tag of [null, 'disputed', 'defect', 'ambiguity'])
      assert.equal(place(scored('fail', tag)), 'notYetReviewed');
    assert.equal(place(scored('pass', 'defect')), 'notYetReviewed');
    assert.equal(place(scored('fail', null, { exclusion: 'crash' })), 'noIssueFound');
  });

  it('lists tasks by name', () => {
    const trials = ['b', 'c', 'a'].map((task) => scored('pass', null, { task }));
    assert.deepEqual(tallyTasks(trials, []).noIssueFound, ['a', 'b', 'c']);
  });
});
