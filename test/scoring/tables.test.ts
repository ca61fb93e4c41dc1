import assert from 'node:assert/strict';
import { scoresCsv, scoresMarkdown } from '../../src/index.js';
import { Scenario } from '../support/scenario.js';

describe('score tables', () => {
  it('keep a hostile name as text', async () => {
    const scores = await new Scenario().trial('a', {}, { model: '=cmd|<b>[x](y)\u001b[2J' }).score();
    assert.match(scoresCsv(scores).split('\n')[1], /^"?'=cmd\|<b>\[x\]\(y\) /);
    assert.ok(scoresMarkdown(scores).includes('| =cmd\\|\\<b\\>\\[x\\](y) (toy-agent) |'));
  });
});
