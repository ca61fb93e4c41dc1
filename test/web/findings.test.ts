import assert from 'node:assert/strict';
import path from 'node:path';
import { readFindings } from '../../src/corrections/finding.js';
import { docker, requiresDocker, TEST_IMAGE } from '../support/docker.js';
import { writeFiles } from '../support/files.js';
import { loosening, replace, reworded, Scenario } from '../support/scenario.js';
import { click, editTest, pause, press, reviewIn, startFinding, told, useBrowser } from './browser.js';

describe('findings in the review page', () => {
  const open = useBrowser();

  it('undoes every action that changes a score, and the score goes back', async () => {
    const scenario = new Scenario().trial('a1', reworded).trial('a2', reworded).trial('right');
    scenario
      .finding('wording', loosening)
      .finding('untried', { status: 'draft', steps: [replace('sum, 5', 'sum, 2 + 3')] });
    await scenario.tag('a1', 'defect', { finding: 'wording' });
    await scenario.rerun();
    scenario.finding('untried', { status: 'draft', steps: [replace('sum, 5', 'sum, 1 + 4')] });
    const { page } = await reviewIn(open, scenario.workspace, 'trial=a1&tab=repair');
    const scores = async () => {
      const [row] = (await scenario.score()).rows;
      return [row.correctedPasses, row.validTrials];
    };
    const undoes = async (saved: string, moved: number[], act: () => Promise<unknown>) => {
      await act();
      await told(page, new RegExp(`^(Saved|Withdrawn): ${saved}`));
      assert.deepEqual(await scores(), moved, saved);
      await click(page, 'Undo u');
      await told(page, /^Undone: /);
      assert.deepEqual(await scores(), [2, 3], `after undoing ${saved}`);
    };
    const clicks =
      (...names: string[]) =>
      async () => {
        for (const name of names) await click(page, name);
      };
    await undoes('the withdrawal', [1, 3], clicks('Withdraw…', 'Withdraw'));
    await undoes('the deletion', [1, 3], clicks('Delete…', 'Delete'));
    await undoes('the removal of step 1', [1, 3], clicks('wording', 'Remove step 1'));
    await undoes('a control', [1, 3], clicks('Control…', 'Add the control'));
    await undoes('the fields', [1, 3], async () => {
      await click(page, 'Fields…');
      await page.getByLabel('Kind').selectOption('ambiguity');
      await click(page, 'Save the fields');
      await page.getByRole('columnheader', { name: 'Tested hypothetical without it' }).waitFor();
    });
    await undoes('the new name', [2, 3], async () => {
      await click(page, 'Rename…');
      await page.getByLabel('New name').fill('any-words');
      await click(page, 'Rename');
      await page.getByLabel('Tags').getByText('any-words').waitFor();
    });
    await undoes('a step', [1, 3], async () => {
      await clicks('wording', 'Edit the test e')();
      await editTest(page, '/\\S/', '/./');
      await press(page, 'Control+s');
    });
    await undoes('the acceptance', [1, 3], async () => {
      await clicks('untried', 'Accept the draft… y')();
      await told(page, 'adder/wording would go from verified to unverified.');
      assert.match(await page.getByRole('dialog').innerText(), /a1\s+Corrected\s+pass to fail/);
      assert.deepEqual(await scores(), [2, 3]);
      await click(page, 'Accept');
    });
    await undoes('a1 as none', [1, 3], () => press(page, 'n'));
    await page.locator('[data-trial="a1"]').waitFor();
    await undoes('a1 as void', [2, 2], () => press(page, 'v', 'i'));
    await undoes('your judgement', [1, 3], clicks('Withdraw it'));

    await press(page, '7');
    await click(page, 'wording');
    await page.getByRole('row', { name: 'a1' }).getByRole('link', { name: 'replay' }).click();
    await page.getByRole('dialog').locator('.log').waitFor();
  });

  it('tries a trial and drafts "accept this answer too", with one key each', async () => {
    const scenario = new Scenario().trial('six', { sum: '6' });
    await scenario.score();
    const { page } = await reviewIn(open, scenario.workspace, 'trial=six', '--executor', 'process');
    await press(page, 't');
    await told(page, /^Tried .* as archived: fail/);
    await page.getByRole('link', { name: "The experiment's log" }).click();
    await page.getByRole('dialog').locator('.log').waitFor();
    await press(page, 'Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await press(page, 'w');
    await told(page, /^Drafted .* the trial: pass; the reference: pass/);
    await told(page, /^Step 1: accept-answer/);
  });

  it("lists a model's tags and drafts, to confirm or overrule", async () => {
    const scenario = new Scenario().trial('a1', reworded).trial('a2', reworded);
    scenario.finding('wording', { ...loosening, status: 'draft', drafted_by: 'finch' });
    const by = { reviewer: 'finch', reviewerKind: 'model' };
    await scenario.tag('a1', 'ambiguity', { ...by, note: 'no wording is given', finding: 'wording' });
    await scenario.tag('a2', 'ambiguity', by);
    const { page } = await reviewIn(open, scenario.workspace, 'trial=a1');
    await page.getByRole('link', { name: 'Proposals' }).click();
    await told(page, 'no wording is given');
    await page.locator('.diff-code-insert').waitFor();
    await press(page, 'y');
    await told(page, 'Saved: a1 as ambiguity');
    await pause(page);
    await press(page, 'o');
    await told(page, 'Saved: a2 as none');
    assert.deepEqual(await scenario.passes(), [0, 0, 1]);
    await told(page, 'Drafted by a model (finch).');
    await pause(page);
    await press(page, 'y');
    await click(page, 'Accept');
    await told(page, 'No tag or draft of a model awaits a person.');
    assert.equal(readFindings(scenario)[0].status, 'accepted');
  });

  describe('under Docker', () => {
    const image = 'rescore-test-page:1';
    before(function () {
      requiresDocker(this);
    });

    it('corrects a task by keys alone', async () => {
      const scenario = new Scenario({ toml: { environment: { docker_image: image } } }).trial('a1', reworded);
      const Dockerfile = `FROM ${TEST_IMAGE}\nWORKDIR /app\nCOPY repo /app\n`;
      docker('build', '-q', '-t', image, writeFiles(path.join(scenario.tasks, 'adder/environment'), { Dockerfile }));
      await scenario.score();
      const { page } = await reviewIn(open, scenario.workspace, 'trial=a1', '--executor', 'docker');
      await startFinding(page, 'Any wording');
      await press(page, 'd');
      await told(page, 'Saved: a1 as defect');
      await press(page, 'e');
      await editTest(page, '/invalid/', '/\\S/');
      await press(page, 'Control+s', 'Escape');
      await page.locator('.diff-code-insert').waitFor();
      await press(page, 'g');
      await page.locator('.badge.verified').waitFor({ timeout: 100_000 });
      await press(page, 'y');
      await told(page, '1 outcome would move');
      await press(page, 'Enter');
      await told(page, 'Saved: the acceptance');
      assert.deepEqual(await scenario.passes(), [0, 1, 1]);
      const receipts = await scenario.use((audit) => audit.receiptStore.receipts('adder'));
      assert.deepEqual([...new Set(receipts.map(({ inputs }) => inputs.executor))], ['docker']);
    });
  });
});
