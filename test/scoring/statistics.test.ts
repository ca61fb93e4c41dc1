import assert from 'node:assert/strict';
import { rankProbabilities } from '../../src/scoring/statistics/bootstrap.js';
import { ranksOf } from '../../src/scoring/statistics/counts.js';
import { estimate } from '../../src/scoring/statistics/interval.js';
import { holm, pairedDifference } from '../../src/scoring/statistics/paired.js';
import { passAtK, usefulKs } from '../../src/scoring/statistics/pass-at-k.js';
import { coverage } from '../support/coverage.js';

const counts = (passes: number[], trials = passes.map(() => 4)) =>
  passes.map((own, task) => ({ passes: own, trials: trials[task] }));

function near(found: number[], expected: number[], tolerance = 1e-7) {
  assert.equal(found.length, expected.length);
  for (const [index, value] of expected.entries())
    assert.ok(Math.abs(found[index] - value) < tolerance, `${found} is not ${expected}`);
}

// The expected values are those of SciPy and statsmodels, called as in scripts/check-statistics.py.
const first = [4, 4, 0, 3, 1, 4, 2, 0, 4, 3, 4, 1];
const second = [4, 2, 0, 1, 1, 3, 3, 0, 2, 1, 4, 0];
const unequal = [4, 4, 2, 3, 1, 4, 4, 3, 4, 3, 5, 2];

describe('an interval', () => {
  it('matches statsmodels where attempts are unequal', () => {
    const { standardError, low, high } = estimate(counts(first, unequal)).interval;
    near([standardError, low, high], [0.09871253, 0.5114634, 0.91388994]);
  });

  it('is no narrower for attempts that only repeat one another', () => {
    const once = [1, 0, 1, 1, 0, 1, 0, 1];
    const [single, repeated] = [1, 50].map(
      (n) =>
        estimate(
          counts(
            once.map((pass) => n * pass),
            once.map(() => n),
          ),
        ).interval,
    );
    near([repeated.low, repeated.high], [single.low, single.high]);
  });

  it('has a width where every trial passes, fails, or every task is alike', () => {
    const [none, half, all] = [0, 2, 4].map((passes) => estimate(counts(Array(10).fill(passes))).interval);
    near([none.low, none.high, all.low, all.high], [0, 0.3385, 0.6615, 1], 1e-4);
    assert.ok(half.low < 0.35 && half.high > 0.65);
  });

  it('needs five tasks with a scored trial', () => {
    assert.equal(estimate(counts([1, 2, 3, 4, 0], [4, 4, 4, 4, 0])).interval, null);
    assert.notEqual(estimate(counts([1, 2, 3, 4, 0])).interval, null);
  });

  for (const rate of [0.1, 0.7]) {
    it(`holds a true score of ${rate}, and a true difference, 93 to 97 times in 100 at 113 tasks`, () => {
      const found = coverage({ tasks: 113, attempts: 4, excluded: 0.03, rate, correlation: 0.5 }, 2000);
      near([found.score, found.difference], [95, 95], 2);
    });
  }
});

describe('a paired difference', () => {
  it("is SciPy's paired t-test where attempts are equal", () => {
    const { difference, interval, p } = pairedDifference(counts(first), counts(second));
    near([difference, interval.low, interval.high, p], [0.1875, 0.01987523, 0.35512477, 0.03156901]);
  });

  it("is the difference of the table's rates, with statsmodels' clustered error, where they are not", () => {
    const { difference, interval, p } = pairedDifference(counts(first, unequal), counts(second));
    near([difference, interval.standardError, p], [30 / 39 - 21 / 48, 0.10274898, 0.00803584]);
  });

  it('claims no certainty where every task differs alike', () => {
    const [low, high] = [
      [0, 1, 2, 3, 1, 0],
      [1, 2, 3, 4, 2, 1],
    ].map((passes) => counts(passes));
    assert.deepEqual(pairedDifference(low, low), { difference: 0, interval: null, p: 1 });
    assert.equal(pairedDifference(high, low).p, null);
  });

  it("is adjusted by Holm's method, over the tests that could be made", () => {
    assert.deepEqual(holm([0.01, 0.04, null, 0.03, 0.5]), [0.04, 0.09, null, 0.09, 0.5]);
  });
});

describe('ranks', () => {
  const resampling = { seed: 1, resamples: 10_000 };

  it('have the probabilities that can be worked out exactly', () => {
    // The first is ahead if the draw holds the one task that sets them apart, and otherwise they tie.
    const tie = 0.8 ** 5;
    const [ahead, behind] = rankProbabilities([counts([4, 1, 2, 3, 0]), counts([0, 1, 2, 3, 0])], resampling);
    near([...ahead, ...behind], [1 - tie / 2, tie / 2, tie / 2, 1 - tie / 2], 0.01);
  });

  it('depend on the seed alone', () => {
    const withSeed = (seed: number) => rankProbabilities([counts(first), counts(second)], { ...resampling, seed });
    assert.deepEqual(withSeed(1), withSeed(1));
    assert.notDeepEqual(withSeed(1), withSeed(2));
  });

  it('are shared by equal rates', () => {
    assert.deepEqual(ranksOf(counts([1, 2, 3, 0, 0], [3, 6, 4, 5, 0])), [2, 2, 1, 4, null]);
  });
});

describe('pass@k', () => {
  it('is the chance that k attempts hold a pass, over the tasks that have k', () => {
    const tasks = counts([0, 1, 3, 1], [4, 4, 4, 1]);
    assert.deepEqual(passAtK(tasks, 1), { k: 1, units: 4, rate: 0.5 });
    assert.deepEqual(passAtK(tasks, 2), { k: 2, units: 3, rate: 0.5 });
  });

  it('stops short of attempts that only retried tasks have', () => {
    assert.deepEqual(usefulKs(counts([2, 2, 0, 0], [2, 2, 5, 5])), [1, 2]);
  });
});
