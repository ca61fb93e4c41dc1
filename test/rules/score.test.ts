import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { initAudit } from '../../src/audit/workspace.js';
import { TagBook } from '../../src/review/tag-book.js';
import { score, scoresOf } from '../../src/scoring/score.js';
import { stateOf } from '../../src/scoring/state.js';
import { VALID_MEANING } from '../../src/scoring/voids.js';
import { Audit } from '../../src/store/audit.js';
import { temporaryFolder, writeFiles } from '../support/files.js';

const UNTESTED = 'Hypothetical scores are untested: they count each failure tagged ambiguity as a pass.';

describe('scores', () => {
  let audit: Audit;
  before(() => {
    audit = new Audit(initAudit(temporaryFolder()).paths);
  });
  after(() => audit.close());

  /** A trial's `state` is what its task's correction makes of it, and its `tags` are a reviewer and a tag each. */
  function stateFor(trials: Record<string, object>, corrections: Record<string, object> = {}, settings = {}) {
    const all = Object.entries(trials).map(([id, fields]) => ({
      ...{ id, task: 't', system: 's', model: 'm', source: 'jobs', verdicts: { pass: 'fail' }, facts: {}, tags: [] },
      ...fields,
    }));
    audit.catalog.removeSource('jobs');
    for (const trial of all) audit.catalog.addTrial(trial, trial.id, undefined);
    const records = all.flatMap(({ id: trial, tags }) =>
      tags.map((words: string) => {
        const [reviewer, tag, finding] = words.split(' ');
        const kind = reviewer === 'bot' ? 'model' : 'human';
        const isVoid = tag === 'leak';
        return JSON.stringify({
          version: isVoid ? 2 : 1,
          id: trial + words,
          at: '2026-01-01T00:00:00Z',
          reviewer,
          kind,
          trial,
          [isVoid ? 'void' : 'tag']: tag,
          finding,
        });
      }),
    );
    fs.writeFileSync(path.join(audit.paths.tags, 'all.jsonl'), records.join('\n'));
    audit.settings = { ...audit.settings, population: {}, policy: { model_tags: false }, ...settings };
    const assessed = Object.entries(corrections).map(([task, fields]) => ({
      ...{ task, purpose: 'defects', state: 'verified', notes: [], own: [] },
      trials: all.filter(({ state }) => state).map(({ id, state }) => ({ trial: id, metric: 'pass', state })),
      ...fields,
    }));
    return stateOf(audit, { tags: new TagBook(audit), findings: [], corrections: assessed });
  }
  const scoresFor = (...given: Parameters<typeof stateFor>) => scoresOf(audit, stateFor(...given));
  const changing = { state: 'would-change', tags: ['ann defect'] };
  const passing = { verdicts: { pass: 'pass' } };
  const named = (changes) => changes.map(({ trial }) => trial);

  it('list what changed, what awaits review and what was kept', () => {
    const obstacles = [
      'altered-submission',
      'error',
      'not-reproduced',
      'flaky',
      'other-direction',
      'missing-results',
      'no-submission',
    ];
    const { changed, awaitingReview, kept } = scoresFor(
      {
        gains: changing,
        waits: { state: 'would-change' },
        same: { state: 'same-outcome' },
        excluded: { state: 'error', exclusion: 'crash' },
        ...Object.fromEntries(obstacles.map((state) => [state, { state }])),
        blamed: { ...changing, state: 'same-outcome' },
        uncorrected: { ...changing, task: 'u' },
      },
      { t: {} },
    );
    assert.deepEqual(changed, [
      {
        ...{ trial: 'gains', task: 't', system: 's', metric: 'pass' },
        ...{ archived: 'fail', corrected: 'pass', tag: 'defect', reason: 'changed' },
      },
    ]);
    assert.deepEqual([named(awaitingReview), named(kept)], [['waits'], [...obstacles, 'blamed', 'uncorrected']]);
  });

  it('of an audit with nothing left to say carry one note', async () => {
    const scores = scoresFor({ a: changing, b: passing }, { t: { environment: { published: true } } });
    assert.deepEqual([scores.notes, scores.modelLabelled, scores.solved], [[UNTESTED], false, []]);
    const [row] = scores.rows;
    assert.deepEqual([row.trials, row.archivedPasses, row.correctedPasses, 'uncountedTasks' in row], [2, 1, 2, false]);
    assert.equal((await score(audit)).rows[0].correctedPasses, 1);
  });

  it('say how much is unreviewed', () => {
    const disputed = { ...passing, tags: ['ann defect', 'bob none'] };
    assert.deepEqual(scoresFor({ a: {}, b: disputed, c: passing, d: { tags: ['ann none'] } }).notes, [
      UNTESTED,
      'The audit is unfinished: 1 failure unreviewed, 1 disputed.',
    ]);
  });

  it('say how many trials await review', () => {
    const waits = { ...passing, state: 'would-change' };
    const notes = (trials) => scoresFor(trials, { t: {} }).notes.slice(1);
    assert.deepEqual(notes({ a: waits }), ['The audit is unfinished: 1 trial awaits review (a).']);
    assert.deepEqual(notes({ a: waits, b: waits }), ['The audit is unfinished: 2 trials await review (a, b).']);
  });

  it('name the accepted findings that are not verified', () => {
    const findingStates = [
      'accepted rejected',
      'accepted unverified',
      'accepted rejected',
      'accepted verified',
      'draft rejected',
    ]
      .map((words) => words.split(' '))
      .map(([status, state], index) => ({ task: 't', id: `f${index}`, status, state }));
    assert.deepEqual(scoresOf(audit, { ...stateFor({ a: passing }), findingStates }).notes.slice(1), [
      'The audit is unfinished: 1 accepted finding is unverified (t/f1).',
      'The audit is unfinished: 2 accepted findings are rejected (t/f0, t/f2).',
    ]);
  });

  it("say whether a model's tags count", () => {
    const trials = { a: { tags: ['ann none', 'bot none'] }, b: { tags: ['ann none'] } };
    assert.deepEqual(scoresFor(trials).notes.slice(1), [
      "A model's tags on 1 trial do not count, since policy.model_tags is off.",
    ]);
    assert.deepEqual(scoresFor(trials, {}, { policy: { model_tags: true } }).notes.slice(1), [
      'These scores are model-labelled: tags by reviewers of kind model count.',
    ]);
  });

  it("state the limits of verified corrections of defects, and every stand-in but a draft's", () => {
    const limited = { environment: { published: false }, notes: ['no reference'] };
    const others = {
      u: { ...limited, state: 'rejected' },
      v: { ...limited, purpose: 'ambiguities' },
      w: { ...limited, purpose: 'draft' },
    };
    const corrections = { t: { ...limited, purpose: 'environment' }, ...others };
    assert.deepEqual(scoresFor({ a: changing }, corrections).notes.slice(1), [
      'The environment was not the published one for t, u, v.',
      't: no reference.',
    ]);
  });

  it('name the changes that rest on regrading', () => {
    const corrections = {
      t: { regraded: true },
      u: { regraded: false },
    };
    const notes = (trials) => scoresFor(trials, corrections).notes.slice(1);
    assert.deepEqual(notes({ a: changing, b: { ...changing, task: 'u' } }), [
      '1 change rests on regrading archived results: a.',
    ]);
    assert.deepEqual(notes({ a: changing, b: changing }), ['2 changes rest on regrading archived results: a, b.']);
    const twoMetrics = { ...changing, verdicts: { pass: 'fail', more: 'fail' } };
    assert.deepEqual(notes({ a: twoMetrics, b: passing }), ['1 change rests on regrading archived results: a.']);
  });

  it('name the cause of a change, and keep one that steps undo', () => {
    const state = stateFor(
      { a: changing, b: { state: 'would-change' } },
      { t: { purpose: 'environment', own: [{ id: 'outage', cause: 'environment' }] } },
    );
    assert.equal(scoresOf(audit, state).changed[0].cause, 'environment');
    const tightening = {
      task: 't',
      purpose: 'defects',
      state: 'unverified',
      own: [{ direction: 'tighten' }],
      trials: [],
    };
    const { changed, kept } = scoresOf(
      audit,
      stateOf(audit, { ...state, corrections: [...state.corrections, tightening] }),
    );
    assert.deepEqual([changed, named(kept)], [[], ['a', 'b']]);
  });

  it('list void trials, and say what they mean and who judged them', () => {
    const trials = { a: { ...passing, tags: ['bot leak'] }, b: { ...passing, system: 'other' } };
    const { voided, notes, modelLabelled } = scoresFor(trials, {}, { policy: { model_tags: true } });
    assert.deepEqual(voided, [{ trial: 'a', task: 't', system: 's', because: 'leak' }]);
    assert.deepEqual([modelLabelled, notes.at(-1)], [true, VALID_MEANING]);
  });

  it('pass on the warnings of their state', () => {
    assert.deepEqual(scoresOf(audit, { ...stateFor({ a: passing }), warnings: ['odd'] }).warnings, ['odd']);
  });

  it("warn of a finding that a reviewer's latest tag names, unless it is there or was deleted", () => {
    const deleted = ['t/.deleted/dropped', '_all/.deleted/outage', 'u/.deleted/elsewhere'];
    writeFiles(audit.paths.corrections, Object.fromEntries(deleted.map((one) => [`${one}/1/finding.toml`, ''])));
    const names = ['there', 'dropped', 'outage', 'elsewhere', 'renamed'];
    const state = stateFor({
      ...Object.fromEntries(names.map((name) => [name, { tags: [`ann defect ${name}`] }])),
      plain: { tags: ['ann none'] },
      retagged: { tags: ['ann defect earlier', 'ann none'] },
    });
    const tags = new TagBook(audit, [{ task: 't', id: 'there' }]);
    assert.deepEqual(
      scoresOf(audit, { ...state, tags }).warnings,
      ['t/elsewhere', 't/renamed'].map(
        (name) =>
          `Tags name the finding ${name}, which is gone. If it was renamed by hand, add its old name to former_names.`,
      ),
    );
  });

  describe('of tasks with parts', () => {
    const part = (facts = {}, fields = {}) => ({ ...passing, part: 'one', facts, ...fields });
    const notes = (...parts) => scoresFor({ ...parts }).notes.slice(1);

    it('list systems in the order of the table', () => {
      const failing = { verdicts: { pass: 'fail' }, system: 'worse' };
      const { solved } = scoresFor({ a: part({}, failing), b: part({}, { system: 'better' }), c: part() });
      assert.deepEqual(
        solved.map(({ system }) => system),
        ['better', 's', 'worse'],
      );
    });

    it('say when a denominator is unknown', () => {
      const scores = scoresFor({ a: part({ uncountedTasks: 'x, y' }) });
      assert.deepEqual(scores.rows[0].uncountedTasks, ['x', 'y']);
      assert.deepEqual(scores.notes.slice(1), [
        'The denominator of s is unknown, and its rates are only upper bounds: the archive does not say how many ' +
          'parts there are in x, y. Ingest it again with --tasks.',
      ]);
    });

    it('count the parts that were not run', () => {
      const unrun = part({ unrun: true });
      assert.deepEqual(notes(unrun, part()), ['1 part has no result in the archive. Unrun parts fail.']);
      assert.deepEqual(notes(unrun, unrun), ['2 parts have no result in the archive. Unrun parts fail.']);
    });

    it('name the tools that measured them', () => {
      const [one, two] = ['one', 'two'].map((qualityTool) => part({ qualityTool }));
      assert.deepEqual(notes(one), ['Erosion (tool) and verbosity were measured by one.']);
      assert.deepEqual(notes(one, two), [
        'Erosion (tool) and verbosity were measured by one and two.',
        'Measures by different tools or versions cannot be compared.',
      ]);
    });
  });
});
