import assert from 'node:assert/strict';
import { rescore } from '../support/cli.js';
import { temporaryFolder } from '../support/files.js';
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
  });
});
