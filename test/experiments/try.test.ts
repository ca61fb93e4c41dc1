import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findFinding } from '../../src/corrections/finding.js';
import { tryTrial } from '../../src/experiments/try/experimenter.js';
import { rescore } from '../support/cli.js';
import { assertStanding, bundleOf, withDefect } from '../support/gate.js';
import { inTurn, loosening, replace, reworded, Scenario, solution } from '../support/scenario.js';
import { patchOf } from '../support/synthetic/benchmark.js';

const trying = (s: Scenario, { finding, ...options }: Record<string, unknown> = {}, trial = 'reworded') =>
  s.use((audit) =>
    tryTrial(audit, trial, { executor: 'process', finding: finding && findFinding(audit, finding), ...options }),
  );
const statuses = ({ tests }) => tests.map(({ id, archived, status }) => `${id}: ${archived} > ${status}`);
const submitted = solution({ ...reworded, name: "'reworded'" });
const mended = solution({ name: "'reworded'" });

describe('try', () => {
  it('gives each test beside its archived result, with the log, and runs nothing twice', async () => {
    const s = (await withDefect()).finding('wording', { ...loosening, status: 'draft' });
    const replay = await trying(s);
    assert.deepEqual([replay.outcome, statuses(replay)], ['fail', ['adds: passed > passed', 'warns: failed > failed']]);
    assert.match(replay.log, /failed \[f2p\] warns/);
    const corrected = await trying(s, { finding: 'wording' });
    assert.deepEqual([corrected.outcome, corrected.cached, corrected.findings], ['pass', false, ['wording']]);
    assert.equal((await trying(s, { finding: 'wording' })).cached, true);
  });

  it('judges only the failing tests if asked, and says when there are none', async () => {
    const s = (await withDefect()).trial('right');
    const narrowed = await trying(s, { failing: true, steps: [...loosening.steps, replace('sum, 5', 'sum, 6')] });
    assert.deepEqual(
      [narrowed.outcome, narrowed.narrowed, statuses(narrowed)],
      ['pass', true, ['warns: failed > passed']],
    );
    const whole = await trying(s, { failing: true }, 'right');
    assert.deepEqual([whole.narrowed, whole.tests.length], [false, 2]);
    assert.match(whole.notes.join(), /lists no failing test/);
  });

  it('leaves files out, and refuses a glob that names none', async () => {
    const work = { ...solution(), 'test/a.test.mjs': "test('adds', () => { throw new Error('mine'); });\n" };
    const s = new Scenario().trial('own', {}, { work });
    for (const glob of ['*.test.mjs', 'test/', './test/a.test.mjs'])
      assert.equal((await trying(s, { without: [glob] }, 'own')).outcome, 'pass', glob);
    await assert.rejects(trying(s, { without: ['*.go'] }, 'own'), /No file .* matches "\*\.go"\. It has src\/lib\.mjs/);
  });

  it("applies a patch on top, or else in the place of the submission's changes, and says which", async () => {
    const s = await withDefect();
    const withPatch = (from, to) => trying(s, { patch: Buffer.from(patchOf(from, to)) });
    const onTop = await withPatch(submitted, mended);
    assert.deepEqual([onTop.outcome, onTop.notes], ['pass', []]);
    const instead = await withPatch(s.task.repo, mended);
    assert.equal(instead.outcome, 'pass');
    assert.match(instead.notes.join(), /replaces the submission's changes to src\/lib\.mjs/);
    const neither = await withPatch({ 'src/lib.mjs': 'other\n' }, mended);
    assert.deepEqual([neither.outcome, neither.applied], ['error', false]);
    await assert.rejects(trying(s, { patch: Buffer.from('words\n') }), /changes no file/);
  });

  it('prints what changed, and reads a patch that was saved on Windows', async () => {
    const s = await withDefect();
    const file = path.join(s.workspace, 'mend.patch');
    fs.writeFileSync(file, Buffer.from(`\ufeff${patchOf(submitted, mended).replaceAll('\n', '\r\n')}`, 'utf16le'));
    const { status, stdout } = rescore(s.workspace, ['try', 'reworded', '--patch', file, '--executor', 'process']);
    assert.equal(status, 0);
    assert.match(stdout, /^reworded: pass\. Archived: fail\.\n\nPass now \(1\)\n {2}warns\n/);
    fs.writeFileSync(file, Buffer.from(`Café\n${patchOf(submitted, mended)}`, 'latin1'));
    const { stderr } = rescore(s.workspace, ['try', 'reworded', '--patch', file, '--executor', 'process']);
    assert.match(stderr, /mend\.patch is not valid UTF-8/);
  });
});

describe('try moves no score', () => {
  it('where one corrected run is all that the rules lack', async () => {
    const s = (await withDefect()).finding('wording', loosening);
    assert.equal((await trying(s, { finding: 'wording' })).outcome, 'pass');
    await assertStanding(s, 'unverified', []);
  });

  it('and makes no test flaky, where an altered run gives another result', async () => {
    // The archive's run, the replay and the corrected run see 5.
    const values = { ...reworded, sum: inTurn('5', '5', '5', '6') };
    const s = new Scenario().set('policy', 'repeats = 1').trial('reworded', values).finding('wording', loosening);
    await s.tag('reworded', 'defect');
    await s.rerun();
    const receipts = () => s.use((audit) => audit.receiptStore.receipts('adder').length);
    const before = [await s.score(), await receipts(), (await bundleOf(s)).digest];
    await assertStanding(s, 'verified', ['reworded']);
    assert.equal((await trying(s, { finding: 'wording', reveal: true })).outcome, 'fail');
    await trying(s, { finding: 'wording', failing: true });
    await trying(s, { finding: 'wording', without: ['src'] });
    assert.deepEqual([await s.score(), await receipts(), (await bundleOf(s)).digest], before);
  });
});
