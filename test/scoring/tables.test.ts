import assert from 'node:assert/strict';
import { scoresCsv, scoresMarkdown } from '../../src/index.js';
import { percent, points } from '../../src/scoring/rates.js';
import { tallyTasks } from '../../src/scoring/tally.js';
import { Scenario } from '../support/scenario.js';

describe('rates', () => {
  it('round once, from whole counts', () => {
    assert.deepEqual([percent(304, 436), percent(331, 436), points(27, 436)], ['69.72', '75.92', '+6.19']);
    assert.deepEqual(
      [percent(201, 20_000), percent(-1, 800), percent(-1, 1e6), percent(0, 0), points(0, 5)],
      ['1.01', '-0.13', '0.00', '', '0.00'],
    );
  });
});

describe('the tally', () => {
  const place = (tag: string | null, ...findings: string[]) => {
    const trial = { trial: { task: 't' }, standings: { pass: { archived: 'fail', tag } } };
    const states = findings
      .map((finding) => finding.split(' '))
      .map(([status, kind, state]) => ({ task: 't', status, kind, state }));
    return Object.entries(tallyTasks([trial], states)).find(([, tasks]) => tasks.length > 0)[0];
  };

  it('takes accepted findings, and a defect with steps only once verified', () => {
    assert.equal(place('defect', 'accepted defect verified'), 'defectOnly');
    assert.equal(place('defect', 'accepted defect no-steps', 'accepted ambiguity unverified'), 'both');
    assert.equal(place('defect', 'accepted defect rejected', 'accepted ambiguity no-steps'), 'ambiguityOnly');
    assert.equal(place('none', 'draft defect verified', 'accepted defect unverified'), 'noIssueFound');
  });

  it('finds no issue only where every failure was judged deserved', () => {
    for (const tag of [null, 'disputed', 'defect', 'ambiguity']) assert.equal(place(tag), 'notYetReviewed');
  });
});

describe('score tables', () => {
  it('keep a hostile name as text', async () => {
    const scores = await new Scenario().trial('a', {}, { model: '=cmd|<b>[x](y)\u001b[2J' }).score();
    assert.match(scoresCsv(scores).split('\n')[1], /^"?'=cmd\|<b>\[x\]\(y\) /);
    assert.ok(scoresMarkdown(scores).includes('| =cmd\\|\\<b\\>\\[x\\](y) (toy-agent) |'));
  });
});
