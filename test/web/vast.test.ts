import assert from 'node:assert/strict';
import { Scenario } from '../support/scenario.js';
import { startReview, stopReviews } from './support.js';

describe('a trial with over a thousand failing tests', () => {
  after(stopReviews);

  it('says how many its cause counts, and still explains and finds the last of them', async () => {
    const tests = Array.from({ length: 1100 }, (_, index) => ({
      name: `[f2p] case ${index}`,
      status: 'failed',
      message: `expected ${index % 2} to be 7`,
    }));
    const verifier = { 'reward.json': '{"reward": 0}', 'ctrf.json': JSON.stringify({ results: { tests } }) };
    const scenario = new Scenario().trial('vast', {}, { verifier });
    await scenario.score();
    const { api } = await startReview(scenario.workspace);
    const { failing, warnings } = (await api('trial?trial=vast')).body;
    assert.equal(failing, 1100);
    assert.match(warnings.join(), /counts only the first 1,?000 tests that failed/);
    const found = (await api('tests?trial=vast&search=case 1099')).body;
    assert.deepEqual([found.total, found.tests[0].values[0].actual], [1, '1']);
    assert.equal((await api('alike?trial=vast&test=case 1099')).body.length, 550);
  });
});
