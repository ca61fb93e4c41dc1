import assert from 'node:assert/strict';
import { auditUnderKills, undisturbedAudit } from './kills.js';

describe('an audit whose commands are killed', () => {
  it('loses nothing, clears its leftovers, and ends in the table of an undisturbed one', async () => {
    const expected = await undisturbedAudit(['port-parser']);
    assert.equal(expected.changed.length, 2);
    assert.deepEqual(await auditUnderKills(expected, 16, 1), { ingest: 4, tag: 2, rerun: 6, report: 4 });
  }).timeout(600_000);
});
