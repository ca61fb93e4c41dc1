import assert from 'node:assert/strict';
import fs from 'node:fs';
import { findFinding, readFindings } from '../../src/corrections/finding.js';
import { draftAnswer } from '../../src/experiments/accept/draft.js';
import { rescore } from '../support/cli.js';
import { editFile } from '../support/files.js';
import { inTurn, reworded, Scenario, solution } from '../support/scenario.js';

const drafting = (scenario, trial, options = {}) =>
  scenario.use((audit) => draftAnswer(audit, trial, { executor: 'process', ...options }));

const sizes = {
  reference: solution({ small: "'1 kB'", large: "'1 MB'" }),
  hidden: {
    'test/lib.test.mjs': `import assert from 'node:assert/strict';
import * as lib from '../src/lib.mjs';

test('adds', () => {
  assert.equal(lib.sum, 5);
});
test('warns', () => {
  assert.equal(lib.small, '1 kB');
  assert.equal(lib.large, '1 MB');
});
`,
  },
};
const unspaced = { small: "'1kB'", large: "'1MB'" };

describe('finding draft', () => {
  it('accepts the observed message and no other, and the gate verifies it with its control', async () => {
    const scenario = new Scenario().trial('reworded', reworded).trial('blank', { message: "''" });
    await scenario.tag('reworded', 'defect');
    await scenario.tag('blank', 'none');
    const { status, json, stderr } = rescore(scenario.workspace, [
      'finding',
      'draft',
      'reworded',
      '--executor',
      'process',
      '--json',
    ]);
    assert.equal(status, 0, stderr);
    assert.deepEqual(
      [json.task, json.id, json.kind, json.outcome, json.reference, json.control.proven],
      ['adder', 'accept-reworded', 'defect', 'pass', 'pass', true],
    );
    assert.deepEqual(json.steps, [
      {
        ...{ kind: 'accept-answer', trial: 'reworded', file: 'hidden/test/lib.test.mjs', within: 'warns' },
        ...{ assertion: 'assert.match(lib.message, /invalid/);', actual: 'lib.message', answer: '"not a number"' },
      },
    ]);
    assert.match(fs.readFileSync(json.control.file, 'utf8'), /^\+export const message = 'wrong';/m);

    assert.equal(rescore(scenario.workspace, ['finding', 'accept', 'accept-reworded']).status, 0);
    assert.equal((await scenario.rerun()).findings[0].state, 'verified');
    assert.equal((await scenario.score()).rows[0].correctedPasses, 1);
    await assert.rejects(
      drafting(scenario, 'reworded'),
      /accept-reworded was drafted from this trial, and is accepted/,
    );
  });

  it('writes what the archive allows when nothing can be run, and completes that draft later', async () => {
    const scenario = new Scenario(sizes).trial('unspaced', unspaced);
    await scenario.use(() => {});
    const args = ['finding', 'draft', 'unspaced', '--executor', 'kubernetes'];
    const { status, stdout } = rescore(scenario.workspace, args, { KUBECONFIG: `${scenario.workspace}/absent` });
    assert.equal(status, 0);
    assert.match(stdout, /a draft ambiguity with 1 step.*Nothing was run, so this rests on the archive's messages/s);

    const { file } = await scenario.use((audit) => findFinding(audit, 'accept-unspaced'));
    editFile(file, (text) => `# My note\n${text.replace(/^title = .*/m, 'title = "Spacing"')}`);
    const draft = await drafting(scenario, 'unspaced', { kind: 'defect' });
    assert.deepEqual([draft.outcome, draft.steps.map(({ answer }) => answer)], ['pass', ['"1kB"', '"1MB"']]);
    const { title, kind, steps } = await scenario.use((audit) => findFinding(audit, 'accept-unspaced'));
    assert.deepEqual([title, kind, steps.length], ['Spacing', 'defect', 2]);
    assert.match(fs.readFileSync(file, 'utf8'), /^# My note/);
  });

  it('says what is left, and keeps no step for an answer that varies', async () => {
    const throwing = "{ toString() { throw new TypeError('broken'); } } + ''";
    const scenario = new Scenario()
      .trial('varying', { message: inTurn("'a'", "'b'", "'c'", "'d'", "'e'") })
      .trial('broken', { message: throwing })
      .trial('right');
    const varying = await drafting(scenario, 'varying');
    assert.deepEqual([varying.file, varying.left.map(({ test }) => test)], [undefined, ['warns']]);
    assert.match(varying.left[0].reason, /differs from run to run/);

    const { status, stdout } = rescore(scenario.workspace, ['finding', 'draft', 'broken', '--no-run']);
    assert.equal(status, 1);
    assert.match(
      stdout,
      /Nothing was drafted.*Left failing: adds, warns, as it gives no result.*Next: .*finding new adder/s,
    );
    await assert.rejects(drafting(scenario, 'right'), /right is not a failure/);
    assert.deepEqual(await scenario.use(readFindings), []);
  });

  it('says what to do when a draft made before the tag is of the other kind', async () => {
    const scenario = new Scenario().trial('reworded', reworded).trial('other', { sum: '4' });
    await scenario.tag('other', 'none');
    const run = (...args: string[]) => rescore(scenario.workspace, args).stdout;
    const advice = /rescore finding set adder\/accept-reworded --kind defect/;
    assert.match(run('finding', 'draft', 'reworded', '--executor', 'process'), advice);
    await scenario.tag('reworded', 'ambiguity');
    await scenario.rerun();
    assert.doesNotMatch(run('status'), advice);

    await scenario.tag('reworded', 'defect');
    assert.match(run('finding', 'accept', 'accept-reworded'), advice);
    assert.match(run('status'), advice);
    assert.doesNotMatch(run('status'), /finding new/);
    assert.match(run('finding', 'set', 'adder/accept-reworded', '--kind', 'defect'), /1 trial goes from fail to pass/);
    assert.doesNotMatch(run('status'), advice);
  });

  it('is done by triage --draft for each near miss, with nothing run, and the drafts hold together, also where two accept one answer', async () => {
    const scenario = new Scenario(sizes)
      .trial('unspaced', { ...unspaced, large: "'1 MB'" })
      .trial('wide', { small: "'1  kB'", large: "'1 MB'" })
      .trial('wider', { small: "'1  kB'", large: "'1 MB'" })
      .trial('wrong', { small: "'2 kB'", large: "'1 MB'" });
    await scenario.use(() => {});
    const { json } = rescore(scenario.workspace, ['triage', '--draft', '--rule', 'near-miss', '--json']);
    assert.deepEqual(
      json.map(({ finding }) => finding),
      ['adder/accept-unspaced', 'adder/accept-wide', 'adder/accept-wider'],
    );
    assert.deepEqual(await scenario.use((audit) => audit.receiptStore.receipts('adder')), []);
    assert.match(rescore(scenario.workspace, ['triage', '--draft']).stderr, /Kept .*accept-wide/);

    for (const trial of ['unspaced', 'wide', 'wider']) {
      await scenario.tag(trial, 'ambiguity');
      assert.equal(rescore(scenario.workspace, ['finding', 'accept', `accept-${trial}`]).status, 0);
    }
    await scenario.tag('wrong', 'none');
    assert.deepEqual(
      (await scenario.rerun()).findings.map(({ state }) => state),
      ['verified', 'verified', 'verified'],
    );
  });
});

describe('the control of a draft', () => {
  it('changes only the observed answer, where a changed literal would fail an earlier assertion', async () => {
    const library = (gap) => ({
      'src/lib.mjs': `export function size(n) {\n  return n + (n > 1 ? '${gap}' : ' ') + 'kB';\n}\n`,
    });
    const test = `import assert from 'node:assert/strict';
import { size } from '../src/lib.mjs';

test('sizes', () => {
  assert.equal(size(1), '1 kB');
  assert.equal(size(2), '2 kB');
});
`;
    const scenario = new Scenario({ hidden: { 'test/lib.test.mjs': test }, f2p: ['sizes'], reference: library(' ') });
    const { control } = await drafting(scenario.trial('unspaced', {}, { work: library('') }), 'unspaced');
    assert.match(control.after, /v === "2kB" \? "2kB wrong" : v/);
  });
});
