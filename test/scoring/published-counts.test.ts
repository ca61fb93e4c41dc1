import assert from 'node:assert/strict';
import { rescore } from '../support/cli.js';
import { readFiles, temporaryFolder } from '../support/files.js';
import { writePublishedCounts } from '../support/synthetic/published-counts.js';

describe('an archive with the counts of the published audit', () => {
  it('gives its table to the last digit, and its tally', async function () {
    this.timeout(900_000);
    const workspace = temporaryFolder();
    await writePublishedCounts(workspace);
    const { tasks, passes, failures, unreviewed } = rescore(workspace, ['status', '--json']).json;
    assert.deepEqual([tasks, passes + failures, failures, unreviewed], [113, 1330, 372, 0]);

    assert.equal(rescore(workspace, ['rerun', '--executor', 'process', '--jobs', '3']).status, 0);
    const lines = rescore(workspace, ['score', '--format', 'csv']).stdout.trim().split('\n');
    assert.deepEqual(
      lines.map((line) => line.split(',').slice(1, 12).join(',')),
      [
        'model,metric,trials,excluded,archived_passes,corrected_passes,hypothetical_passes,archived,corrected,change_pp,hypothetical',
        'synthetic-a,pass,444,8,327,348,377,73.65,78.38,4.73,84.91',
        'synthetic-b,pass,450,2,327,346,391,72.67,76.89,4.22,86.89',
        'synthetic-c,pass,436,16,304,331,355,69.72,75.92,6.19,81.42',
      ],
    );
    const { tally } = rescore(workspace, ['score', '--json']).json;
    assert.deepEqual(tally, { defectOnly: 10, ambiguityOnly: 21, both: 6, noIssueFound: 76, notYetReviewed: 0 });

    assert.equal(rescore(workspace, ['report']).stderr, '');
    const report = readFiles(`${workspace}/reports/main`)['report.md'];
    for (const text of [
      '| 444 | 8 | 73.65% (327) | 78.38% (348) | +4.73 (+21 -0) | 84.91% (377) |',
      '| 450 | 2 | 72.67% (327) | 76.89% (346) | +4.22 (+19 -0) | 86.89% (391) |',
      '| 436 | 16 | 69.72% (304) | 75.92% (331) | +6.19 (+27 -0) | 81.42% (355) |',
      '| 10 | 21 | 6 | 76 | 0 | 113 |',
      'turned 67 failures into passes. Another 98 failures were judged ambiguous',
      '| All systems | 372 | 67 | 98 | 207 | 0 | 0 | 100.00% |',
      '67.26% (304/452)',
    ])
      assert.ok(report.includes(text), text);
  });
});
