import assert from 'node:assert/strict';
import fc from 'fast-check';
import { judge, standingRecords } from '../../src/review/judgement.js';
import { appendTagRecords, readTagLog } from '../../src/review/tag-log.js';
import { standingOf } from '../../src/scoring/outcomes.js';
import { percent } from '../../src/scoring/rates.js';
import { scoreRows } from '../../src/scoring/table.js';
import { tallyTasks } from '../../src/scoring/tally.js';
import { temporaryFolder, writeFiles } from '../support/files.js';
import { check } from './check.js';

const oneOf = fc.constantFrom;
const TAGS = ['defect', 'ambiguity', 'none'];
const task = oneOf('a', 'b', 'c', 'd');
const withShuffle = (list) =>
  list.chain((items) => fc.tuple(fc.constant(items), fc.shuffledSubarray(items, { minLength: items.length })));

describe('for any trials', () => {
  const tried = fc.option(
    fc.record({
      correction: oneOf('verified', 'verified', 'rejected', 'unverified'),
      comparison: fc.record({ state: oneOf('would-change', 'would-change', 'same-outcome', 'flaky') }),
    }),
    { nil: undefined },
  );
  const trial = fc
    .tuple(task, oneOf('x', 'y'), fc.nat(5), oneOf('pass', 'fail'), oneOf(...TAGS, 'disputed', null), tried, tried)
    .map(([task, system, luck, verdict, tag, defects, ambiguities]) => ({
      trial: { task, system, model: system, exclusion: luck === 0 ? 'crash' : undefined },
      standings: { pass: luck === 0 ? standingOf('fail', tag) : standingOf(verdict, tag, defects, ambiguities) },
    }));
  const trials = withShuffle(fc.array(trial, { maxLength: 30, size: 'max' }));

  it('each counts once in the table, in any order, and the columns add up', () =>
    check(
      fc.property(trials, oneOf('omit', 'fail'), ([all, shuffled], excluded) => {
        const rows = scoreRows(all, excluded);
        const total = (count) => rows.reduce((sum, row) => sum + count(row), 0);
        assert.deepEqual(scoreRows(shuffled, excluded), rows);
        assert.equal(
          total((row) => row.trials + row.excluded),
          all.length,
        );
        assert.equal(
          total((row) => row.gained + row.lost),
          all.filter(({ standings }) => standings.pass.reason === 'changed').length,
        );
        for (const row of rows) {
          assert.equal(row.correctedPasses, row.archivedPasses + row.gained - row.lost);
          const rising = [row.correctedPasses, row.testedHypotheticalPasses, row.hypotheticalPasses, row.trials];
          assert.deepEqual(
            rising,
            rising.toSorted((a, b) => a - b),
          );
        }
      }),
    ));

  it('each task is in one list of the tally, in any order, and drafts move none', () => {
    const finding = fc.record({
      task,
      status: oneOf('accepted', 'draft'),
      kind: oneOf('defect', 'ambiguity'),
      state: oneOf('verified', 'rejected', 'unverified', 'no-steps'),
    });
    return check(
      fc.property(trials, fc.array(finding), ([all, shuffled], findings) => {
        const tally = tallyTasks(all, findings);
        assert.deepEqual(Object.values(tally).flat().sort(), [...new Set(all.map(({ trial }) => trial.task))].sort());
        assert.deepEqual(tallyTasks(shuffled, findings.filter(({ status }) => status !== 'draft').reverse()), tally);
      }),
    );
  });

  it('a rate is within half a hundredth of the share', () =>
    check(
      fc.property(fc.integer({ min: -1e6, max: 1e6 }), fc.integer({ min: 1, max: 1e6 }), (part, of) => {
        assert.ok(2 * Math.abs(Number(percent(part, of).replace('.', '')) * of - part * 10_000) <= of);
      }),
    ));
});

describe('for any tags', () => {
  const entry = fc.record(
    {
      trial: oneOf('one', 'two'),
      tag: oneOf(...TAGS),
      ruling: fc.nat(5).map((luck) => luck === 5),
      tests: fc.subarray(['x', 'y'], { minLength: 1 }),
    },
    { requiredKeys: ['trial', 'tag'] },
  );
  const reviewer = oneOf('ann', 'bob');
  const judgements = (folder: string) => {
    const standing = standingRecords(readTagLog(folder).records);
    const about = (name: string) => standing.filter(({ trial }) => trial === name);
    return ['one', 'two'].map((name) => judge(about(name), ['x', 'y']));
  };
  const lineOf = ([reviewer, second, fields], id: number): string =>
    JSON.stringify({ version: 1, id: `${id}`, at: `2026-01-01T00:00:0${second}Z`, reviewer, kind: 'human', ...fields });

  it('a merge that repeats, reorders and moves lines changes no judgement', () => {
    const undoing = fc.record({ trial: fc.constant('one'), undoes: fc.nat(9).map(String) });
    const lines = fc
      .array(fc.tuple(reviewer, fc.nat(3), fc.oneof(entry, entry, undoing)))
      .map((all) => all.map(lineOf));
    const [plain, merged] = [temporaryFolder(), temporaryFolder()];
    return check(
      fc.property(withShuffle(lines), fc.nat(10), ([all, shuffled], cut) => {
        writeFiles(plain, { 'all.jsonl': all.join('\n') });
        const [ours, theirs] = [shuffled.slice(0, cut + 2), shuffled.slice(cut)];
        writeFiles(merged, { 'b.jsonl': ours.join('\n'), 'a.jsonl': theirs.join('\r\n') });
        assert.deepEqual(judgements(merged), judgements(plain));
      }),
    );
  });

  it("a batch counts in its own order, and undoing it restores each trial's judgement", () =>
    check(
      fc.property(fc.array(entry), fc.array(entry), (first, second) => {
        const folder = `${temporaryFolder()}/tags`;
        const append = (entries) => appendTagRecords(folder, { reviewer: 'ann', kind: 'human' }, entries);
        const records = append(first);
        const before = ['one', 'two'].map((name) =>
          judge(
            records.filter(({ trial }) => trial === name),
            ['x', 'y'],
          ),
        );
        append(append(second).map(({ trial, id }) => ({ trial, undoes: id })));
        assert.deepEqual(judgements(folder), before);
      }),
      30,
    ));
});
