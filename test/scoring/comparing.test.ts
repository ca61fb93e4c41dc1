import assert from 'node:assert/strict';
import { standingOf } from '../../src/scoring/outcomes.js';
import { analyse } from '../../src/scoring/statistics/statistics.js';
import { scoreRows } from '../../src/scoring/table.js';
import { tallyTasks } from '../../src/scoring/tally.js';

const repaired = { correction: 'verified', comparison: { state: 'would-change' } } as const;
const standings = {
  P: standingOf('pass', null),
  F: standingOf('fail', 'none'),
  U: standingOf('fail', null),
  D: standingOf('fail', 'defect', repaired),
  X: standingOf('fail', null),
};

/** A word for each task and a letter for each attempt: Pass, Fail, Unreviewed, Defect or eXcluded. */
function run(system: string, outcomes: string, fields = {}) {
  return outcomes.split(' ').flatMap((attempts, task) =>
    [...attempts].map((letter) => ({
      trial: {
        ...{ task: `t${task}`, system, model: system.split(' ')[0], source: 'main', facts: {}, ...fields },
        verdicts: { pass: standings[letter].archived },
        exclusion: letter === 'X' ? 'no reward' : undefined,
      },
      standings: { pass: standings[letter] },
    })),
  );
}

const times = (n: number, attempts: string) => Array(n).fill(attempts).join(' ');

function statistics(population, { others = [], findings = [], rows = scoreRows(population), ...more } = {}) {
  return analyse({
    population,
    ingested: [...population, ...others],
    excluded: 'omit',
    scores: { rows, tally: tallyTasks(population, findings) },
    factsOf: (trial) => trial.facts,
    taskFacts: new Map(),
    settings: {},
    ...more,
  });
}

const ranks = (group, column = 'corrected') => group.rankings[0].systems.map((own) => [own.system, own[column].rank]);
const warned = (result, pattern: RegExp) => result.warnings.filter((warning) => pattern.test(warning));

describe('which systems are ranked together', () => {
  it('ranks those with the same tasks, before and after', () => {
    const [group] = statistics([...run('heron', 'P P P F F F'), ...run('wren', 'P P D D F X')]).groups;
    assert.deepEqual(ranks(group), [
      ['wren', 1],
      ['heron', 2],
    ]);
    assert.deepEqual(ranks(group, 'archived'), [
      ['wren', 2],
      ['heron', 1],
    ]);
    const [{ archived, corrected }] = group.rankings[0].pairs;
    assert.deepEqual([archived.difference.toFixed(2), corrected.difference.toFixed(2)], ['-0.10', '0.30']);
  });

  it('keeps apart other task sets, widest first, and ranks them on shared tasks only on request', () => {
    const population = [...run('heron', 'P P F F F F'), ...run('wren', 'P F')];
    const apart = statistics(population);
    assert.deepEqual(
      apart.groups.map((group) => ranks(group)),
      [[['heron', null]], [['wren', null]]],
    );
    assert.match(
      apart.notRanked[0],
      /wren, and heron, because the task sets differ \(2 tasks against 6 tasks, with 2 in common/,
    );
    assert.equal(apart.shared, null);
    const { shared } = statistics(population, { settings: { shared_tasks: true } });
    assert.deepEqual(
      [shared.extent, ranks(shared)],
      [
        '2 tasks',
        [
          ['heron', 1],
          ['wren', 2],
        ],
      ],
    );
  });

  it('keeps apart other versions, and still says so on request', () => {
    const population = ['v1', 'v2'].flatMap((benchmarkVersion) =>
      run(benchmarkVersion, 'P F', { facts: { benchmarkVersion } }),
    );
    const result = statistics(population, { settings: { shared_tasks: true } });
    assert.match(result.notRanked[0], /version of the benchmark or its harness differs \(v2 against v1\)/);
    assert.equal(warned(result, /on request, although the version/).length, 1);
  });

  it('says when there is nothing to share', () => {
    const result = statistics([...run('heron', 'P'), ...run('wren', 'P', { task: 'other' })], {
      settings: { shared_tasks: true },
    });
    assert.deepEqual([result.shared, warned(result, /No task and metric is shared/).length], [null, 1]);
  });

  it('gives no figure for a system whose denominator is unknown', () => {
    const population = [...run('heron', 'P F'), ...run('wren', 'P P')];
    const rows = scoreRows(population).map((row) => (row.system === 'wren' ? { ...row, uncountedTasks: ['t9'] } : row));
    const result = statistics(population, { rows });
    assert.deepEqual(
      result.groups.map((group) => ranks(group)),
      [[['heron', null]], []],
    );
    assert.match(result.notRanked[0], /the denominator of wren is unknown/);
  });
});

describe('warnings about a comparison', () => {
  const full = `${times(20, 'PP')} ${times(20, 'FF')}`;

  it('are absent from a balanced audit, exclusions and all', () => {
    assert.deepEqual(statistics([...run('heron', full), ...run('wren', full.replace('PP', 'PX'))]).warnings, []);
  });

  it('name the source that retried failures, and give the score without its weight', () => {
    const retries = run('heron', `${' '.repeat(20)}${times(20, 'FF')}`, { source: 'retries' });
    const [warning] = statistics([...run('heron', full), ...retries]).warnings;
    assert.match(warning, /unequal for heron: from 2 to 4\..* 50\.00%\. Sources that cover only some tasks: retries;/);
  });

  it('pass over a retry that only replaces an excluded trial', () => {
    assert.deepEqual(statistics(run('heron', full.replace('PP', 'PXP'))).warnings, []);
  });

  for (const [what, population, pattern] of [
    [
      'unequal attempts between systems',
      [...run('heron', full), ...run('wren', times(40, 'P'))],
      /2 for heron; 1 for wren/,
    ],
    ['too few tasks for any interval', run('heron', 'P F P F'), /for an interval, which needs 5: 4 tasks/],
    ['too few for a good one', run('heron', times(29, 'PF')), /dependable interval.*29 tasks/],
    [
      'uneven review',
      [...run('heron', full), ...run('wren', full.replaceAll('FF', 'FU'))],
      /less for wren \(20 of 40, 50.00%\) than for heron/,
    ],
    ['tasks lost to exclusions', [...run('heron', full), ...run('wren', full.replace('FF', 'XX'))], /wren \(1 of 40\)/],
    [
      'pooled versions',
      [1, 2].flatMap((benchmarkVersion) => run('heron', full, { facts: { benchmarkVersion } })),
      /40 tasks mix more than one version/,
    ],
  ] as const) {
    it(`cover ${what}`, () => {
      const { warnings } = statistics(population);
      assert.equal(warnings.length, 1);
      assert.match(warnings[0], pattern);
    });
  }
});

describe('other ways to count', () => {
  const population = run('heron', 'DP PX FF PF');
  const fraction = ({ passes, trials }) => `${passes}/${trials}`;

  it('fail the excluded trials, or drop the flawed tasks', () => {
    const findings = [
      { task: 't0', kind: 'defect', status: 'accepted', state: 'verified' },
      { task: 't2', kind: 'ambiguity', status: 'accepted', state: 'no-steps' },
    ];
    const { variations } = statistics(population, { findings }).groups[0];
    assert.deepEqual(
      variations.map(({ name, systems: [own] }) => [name, fraction(own.archived), fraction(own.corrected)]),
      [
        ['As reported', '3/7', '4/7'],
        ['Excluded trials as failures', '3/8', '4/8'],
        ['Without the 1 task with a defect', '2/5', '2/5'],
        ['Without the 2 flawed tasks', '2/3', '2/3'],
      ],
    );
  });

  it('split by the facts that vary, and lose no task', () => {
    const taskFacts = new Map(
      ['go', 'go', 'rust', undefined].map((language, task) => [`t${task}`, { language, origin: 'one' }]),
    );
    const { splits } = statistics(population, { taskFacts }).groups[0];
    assert.deepEqual(
      splits.map(({ value, systems: [own] }) => [value, fraction(own.corrected)]),
      [
        ['go', '3/3'],
        ['(not given)', '1/2'],
        ['rust', '0/2'],
      ],
    );
    assert.throws(
      () => statistics(population, { taskFacts, settings: { split: ['langauge'] } }),
      /Did you mean "language"/,
    );
  });
});

describe('a cited score', () => {
  const max = run('heron (max)', `${times(304, 'P')} ${times(132, 'F')} ${times(16, 'X')}`);
  const others = [
    ...run('heron (xhigh)', `${times(316, 'P')} ${times(136, 'F')}`),
    ...run('wren', `${times(6, 'P')} ${times(4, 'F')}`),
  ];
  const cite = (score, system = 'heron') => statistics(max, { others, settings: { cited: [{ system, score }] } });
  const explained = (score) =>
    cite(score).cited[0].explanations.map(({ system, population }) => `${system}: ${population}`);

  it('agrees to the precision that it was given with', () => {
    assert.deepEqual(
      [69.72, 69.7, 70, '70.0%', 69.9].map((score) => cite(score).cited[0].agrees),
      [true, true, true, false, false],
    );
  });

  it('is traced to another effort of the model, or to another denominator', () => {
    assert.deepEqual(explained(69.9), ['heron (xhigh): all ingested trials']);
    assert.deepEqual(explained(67.26), ['heron (max): this population, excluded trials as failures']);
  });

  it('is never traced to another model', () => assert.deepEqual(explained('60.0'), []));

  it('warns if it names no system', () => assert.match(cite(50, 'heorn').warnings[0], /"heorn".*Did you mean "heron"/));
});
