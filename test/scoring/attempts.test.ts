import assert from 'node:assert/strict';
import { parse } from 'csv-parse/sync';
import { recordTags, score, scoresCsv, scoresMarkdown, status } from '../../src/index.js';
import { rescore } from '../support/cli.js';
import { editFile } from '../support/files.js';
import { syntheticRun } from '../support/slopcodebench.js';

const recordsOf = (scores): Record<string, string>[] => parse(scoresCsv(scores), { columns: true });

describe('scores of tasks that have parts', () => {
  it('solves a problem only when every part passes, in each column', async () => {
    const { audit } = await syntheticRun().ingest();
    const ambiguous = [
      'ledger/checkpoint_2',
      'ledger/checkpoint_3',
      'ledger/checkpoint_4',
      'ledger/checkpoint_5',
      'router/checkpoint_5',
    ];
    recordTags(
      audit,
      ambiguous.map((trial) => ({ trial, tag: 'ambiguity' as const })),
      { reviewer: 'first' },
    );
    assert.deepEqual(
      recordsOf(await score(audit)).map((row) => [
        row.metric,
        row.problems,
        row.archived_problems_solved,
        row.corrected_problems_solved,
        row.hypothetical_problems_solved,
      ]),
      [
        ['strict', '3', '0', '0', '1'],
        ['isolated', '3', '1', '1', '1'],
        ['core', '3', '1', '1', '1'],
      ],
    );
  });

  it('gives means over the parts that have a value, and the trend in the order of the parts', async () => {
    const { audit, workspace } = await syntheticRun([{ name: 'long', checkpoints: 11, ran: 10 }]).ingest();
    const { measures, trends } = await score(audit);
    const { measured, parts, total, mean, rising } = measures.find(({ measure }) => measure === 'costUsd');
    assert.deepEqual([measured, parts, total, mean, rising], [10, 11, 27.5, 2.75, 1]);
    assert.deepEqual(
      trends[0].points.slice(-3).map(({ value }) => value),
      [4.5, 5, null],
    );
    assert.match(
      rescore(workspace, ['score', '--trends']).stdout,
      /long +verbosity +0\.050 +0\.100 .* 0\.500 +- +\+0\.450/,
    );
  });

  describe('with a problem that was never started', () => {
    const run = () =>
      syntheticRun([
        { name: 'ledger', checkpoints: 2 },
        { name: 'router', checkpoints: 6, ran: 0 },
      ]);

    it('fails its parts, and counts it beside the problems solved', async () => {
      const [row] = recordsOf(await score((await run().ingest()).audit));
      assert.deepEqual([row.trials, row.archived, row.problems, row.problems_not_started], ['8', '25.00', '1', '1']);
    });

    it('says that the denominator is unknown without the tasks, and gives no rate', async () => {
      const { audit, report } = await run().ingest({ withTasks: false });
      assert.match(report.problems[0].reason, /denominator is unknown/);
      const scores = await score(audit);
      const [row] = recordsOf(scores);
      assert.deepEqual([row.archived_passes, row.archived, row.change_pp, row.uncounted_tasks], ['2', '', '', '1']);
      assert.match(scoresMarkdown(scores), /unknown, over 2 \| 0 \| at most 100\.00% \(2\)/);
      assert.ok(scores.notes.some((note) => /denominator of heron-2 .* is unknown.* in router/.test(note)));
      assert.match((await status(audit)).next[0], /denominator is unknown/);
    });

    it('knows the denominator once the population leaves that problem out', async () => {
      const { audit } = await run().ingest({ withTasks: false });
      editFile(audit.paths.settings, (text) => text.replace('[population]', '[population]\ntasks = ["ledger"]'));
      audit.reloadSettings();
      assert.equal(recordsOf(await score(audit))[0].archived, '100.00');
    });
  });
});
