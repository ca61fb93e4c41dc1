// The conditions under which a trial would change. In each test, breaking the rule would change the score.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ingest } from '../../src/index.js';
import { inTurn, loosening, replace, reworded, Scenario, tightening } from '../support/scenario.js';

const flakySum = () => ({ sum: inTurn('6', '5') });
const withoutTests = (verifier) => ({ 'reward.json': verifier['reward.json'] });

describe('a trial would change when', () => {
  it('its corrected run, a replay and the repeats all agree, and nothing more is run', async () => {
    const s = new Scenario()
      .trial('reworded', reworded)
      .trial('right')
      .trial('wrong', { sum: '6' })
      .finding('wording', loosening);
    await s.tag('reworded', 'defect');
    // Two controls and three corrected runs, then one replay and two more repeats of the one that differs.
    assert.equal((await s.rerun()).executed, 8);
    assert.deepEqual(await s.passes(), [1, 2, 2]);
    const { receipts } = await s.why('reworded');
    assert.deepEqual(receipts.map(({ run, repeat }) => `${run} ${repeat}`).sort(), [
      'corrected 1',
      'corrected 2',
      'corrected 3',
      'replay 1',
    ]);
    const again = await s.rerun();
    assert.deepEqual([again.executed, again.cached], [0, 8]);
  });

  describe('1. its submission has the digest recorded at ingest', () => {
    it('runs what was ingested, not what the archive was later edited into', async () => {
      const s = new Scenario().trial('blank', { message: "''" }).finding('wording', loosening);
      await s.tag('blank', 'defect');
      fs.writeFileSync(path.join(s.job, 'blank/artifacts/model.patch'), s.patch(reworded));
      await s.rerun();
      assert.deepEqual(await s.passes(), [0, 0, 0]);

      const { problems } = await s.use((audit) => ingest(audit));
      assert.match(problems[0].reason, /submission that changed/);
      await s.rerun();
      assert.deepEqual(await s.passes(), [0, 0, 0]);
      assert.equal((await s.why('blank')).reason, 'awaiting-review');
    });

    it('keeps a trial whose stored copy was altered', async () => {
      const s = new Scenario().trial('blank', { message: "''" }).finding('wording', loosening);
      await s.tag('blank', 'defect');
      await s.use((audit) =>
        fs.writeFileSync(audit.blobs.pathOf(audit.trial('blank').submission.digest), s.patch(reworded)),
      );
      await s.rerun();
      assert.deepEqual(await s.passes(), [0, 0, 0]);
      assert.equal((await s.why('blank')).reason, 'altered-submission');
    });
  });

  describe('2. its replay reproduces the archive', () => {
    for (const [what, submitted, archivedAs] of [
      ['outcome', {}, reworded],
      ['failing tests', reworded, { ...reworded, sum: '6' }],
    ]) {
      it(`needs the same ${what}`, async () => {
        const s = new Scenario().finding('wording', loosening);
        s.trial('odd', submitted, { verifier: s.resultOf(archivedAs) });
        await s.tag('odd', 'defect');
        assert.equal((await s.rerun()).findings[0].state, 'verified');
        assert.deepEqual(await s.passes(), [0, 0, 0]);
        assert.equal((await s.why('odd')).reason, 'not-reproduced');
      });
    }

    it('needs only the outcome where the archive lists no tests', async () => {
      const s = new Scenario().finding('wording', loosening);
      s.trial('bare', reworded, { verifier: withoutTests(s.resultOf(reworded)) });
      await s.tag('bare', 'defect');
      await s.rerun();
      assert.deepEqual(await s.passes(), [0, 1, 1]);
    });

    it('sets aside a flaky test that fails only in a replay', async () => {
      const s = new Scenario().finding('wording', loosening);
      // The runs come in the order corrected, replay, repeats, further replays.
      s.trial('shaky', { ...reworded, sum: inTurn('5', '6', '5') }, { verifier: s.resultOf(reworded) });
      await s.tag('shaky', 'defect');
      await s.rerun({ jobs: 1 });
      assert.deepEqual(await s.passes(), [0, 1, 1]);
    });
  });

  describe('3. every repeat gives the other outcome', () => {
    it('keeps a trial whose third run fails, whatever is rerun or set afterwards', async () => {
      const s = new Scenario().finding('wording', loosening);
      s.trial('lucky', { message: inTurn("'a'", "'a'", "'a'", "''", "'a'") }, { verifier: s.resultOf(reworded) });
      await s.tag('lucky', 'defect');
      await s.rerun({ jobs: 1 });
      assert.equal((await s.rerun()).executed, 0);
      assert.match((await s.why('lucky')).why, /corrected runs disagree/);
      s.set('policy', 'repeats = 2');
      assert.deepEqual(await s.passes(), [0, 0, 0]);
    });

    it('lapses until a raised number of repeats has been run', async () => {
      const s = new Scenario().trial('reworded', reworded).finding('wording', loosening);
      await s.tag('reworded', 'defect');
      await s.rerun();
      s.set('policy', 'repeats = 4');
      assert.deepEqual(await s.passes(), [0, 0, 0]);
      assert.equal((await s.rerun()).executed, 1);
      assert.deepEqual(await s.passes(), [0, 1, 1]);
    });
  });

  describe('4. the change rests on no flaky test', () => {
    it('counts a test as flaky that varied for another trial of the task', async () => {
      const s = new Scenario().trial('steady', reworded).finding('wording', loosening);
      s.trial('shaky', { message: inTurn("'a'", "'a'", "''") }, { verifier: s.resultOf(reworded) });
      await s.tag('steady', 'defect');
      await s.rerun({ jobs: 1 });
      assert.deepEqual(await s.passes(), [0, 0, 0]);
      assert.match((await s.why('steady')).why, /flaky: it rests on warns/);
    });

    it('counts a test as flaky that varied between archived copies of one submission', async () => {
      const s = new Scenario().trial('steady', reworded).finding('wording', loosening);
      s.trial('twin-1', {}, { work: s.patch() }).trial(
        'twin-2',
        {},
        { work: s.patch(), verifier: s.resultOf(reworded) },
      );
      await s.tag('steady', 'defect');
      await s.rerun();
      assert.deepEqual(await s.passes(), [1, 1, 1]);
    });

    it('is not held back by a flaky test that it does not rest on', async () => {
      const s = new Scenario().trial('steady', reworded).finding('wording', loosening);
      s.trial('shaky', flakySum(), { verifier: s.resultOf() });
      await s.tag('steady', 'defect');
      await s.rerun({ jobs: 1 });
      assert.deepEqual(await s.passes(), [1, 2, 2]);
      assert.equal((await s.why('shaky')).reason, 'flaky');
    });

    it('takes no pass away for a flaky test', async () => {
      const s = new Scenario().trial('unsorted', { sorted: 'false' }).finding('order', tightening);
      s.trial('shaky', { sorted: inTurn('false', 'true') }, { verifier: s.resultOf() });
      await s.tag('unsorted', 'defect');
      await s.rerun({ jobs: 1 });
      assert.deepEqual(await s.passes(), [2, 2, 2]);
    });
  });

  describe('5. a pass is lost only to a test that ran and failed', () => {
    it('takes a false pass away', async () => {
      const s = new Scenario().trial('unsorted', { sorted: 'false' }).trial('right').finding('order', tightening);
      await s.tag('unsorted', 'defect');
      await s.rerun();
      assert.deepEqual(await s.passes(), [2, 1, 1]);
    });

    it('keeps a pass whose results are merely missing', async () => {
      const content = "import { sorted } from '../src/lib.mjs';\ntest('sorts', () => sorted);\n";
      const steps = [{ kind: 'add-test', id: 'sorts', file: 'hidden/test/order.test.mjs', content }];
      const s = new Scenario().finding('order', { direction: 'tighten', steps });
      s.trial('lacking', {}, { work: { 'src/lib.mjs': "export const sum = 5;\nexport const message = 'invalid';\n" } });
      await s.tag('lacking', 'defect');
      assert.equal((await s.rerun()).findings[0].state, 'verified');
      assert.deepEqual(await s.passes(), [1, 1, 1]);
      assert.equal((await s.why('lacking')).reason, 'missing-results');
    });
  });
});

describe('an error in a rerun', () => {
  const crash = "process.kill(process.ppid, 'SIGKILL')";

  it('is never a fail, and may be tried again, with every attempt kept', async () => {
    const s = new Scenario().finding('order', tightening);
    s.trial('crashing', { sorted: inTurn(crash, 'false') }, { verifier: s.resultOf() });
    await s.tag('crashing', 'defect');
    assert.equal((await s.rerun()).findings[0].state, 'verified');
    assert.deepEqual(await s.passes(), [1, 1, 1]);
    assert.match((await s.why('crashing')).why, /wrote no reward/);
    assert.equal((await s.rerun({ retryErrors: false })).executed, 0);

    await s.rerun();
    assert.deepEqual(await s.passes(), [1, 0, 0]);
    assert.equal((await s.why('crashing')).receipts.filter(({ result }) => result.startsWith('error')).length, 1);
  });

  it('does not count as a replay of a failure', async () => {
    const s = new Scenario().finding('wording', { steps: [replace('/invalid/', '/\\S/ /* loosened */')] });
    const prelude = `if (!fs.readFileSync('test/lib.test.mjs', 'utf8').includes('loosened')) ${crash};`;
    s.trial('crashing', { ...reworded, prelude }, { verifier: withoutTests(s.resultOf(reworded)) });
    await s.tag('crashing', 'defect');
    await s.rerun();
    assert.deepEqual(await s.passes(), [0, 0, 0]);
    assert.equal((await s.why('crashing')).reason, 'error');
  });
});
