import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readTagLog } from '../../src/review/tag-log.js';
import { reworded, Scenario } from '../support/scenario.js';
import { click, editTest, grouped, pause, press, reviewIn, showing, told, useBrowser } from './browser.js';

describe('the review page', () => {
  const open = useBrowser();
  let scenario;
  const onDisk = () => readTagLog(scenario.paths.tags).records;
  const judgements = () => onDisk().map(({ trial, tag }) => `${trial} ${tag ?? 'undone'}`);

  async function review(search: string, ...args: string[]) {
    const { page } = await reviewIn(open, scenario.workspace, search, ...args);
    await grouped(page);
    return page;
  }

  before(async () => {
    scenario = new Scenario().trial('a1', reworded).trial('a2', reworded).trial('right');
    await scenario
      .trial('wrong', { sum: '6' })
      .trial('both', { sum: '7', ...reworded })
      .score();
  });
  beforeEach(() => {
    for (const folder of [scenario.paths.tags, scenario.paths.corrections])
      fs.rmSync(folder, { recursive: true, force: true });
  });

  it('shows the assertion, both values and the related sentence without a click', async () => {
    const page = await review('trial=wrong');
    const texts = (selector) => page.locator(selector).allInnerTexts();
    assert.deepEqual(await texts('.values dd'), ['5', '6']);
    assert.match((await texts('.line.failing')).join(), /^\s*assert\.equal\(lib\.sum, 5\);\s*$/);
    assert.match((await texts('.instruction mark')).join(), /^Export the sum of 2 and 3/);
    await press(page, '2');
    await told(page, 'export const sum = 6;');
    await press(page, '3');
    await told(page, 'export const sum = 5;');
    await press(page, '6');
    assert.match(await page.locator('tbody tr').first().innerText(), /^both\s.*fail\s+2\s+1$/s);
  });

  it('voids by keyboard, apart from the tag, and undoes the void alone after a reload', async () => {
    await scenario.tag('a1', 'defect', { note: 'wording' });
    const page = await review('trial=a1');
    await press(page, 'v');
    await told(page, 'Work was done that the submission lacks');
    await press(page, 'n');
    await told(page, 'Saved: a1 as void (not-captured)');
    assert.deepEqual(
      onDisk().map((one) => [one.tag, one.void, one.note]),
      [
        ['defect', undefined, 'wording'],
        [undefined, 'not-captured', undefined],
      ],
    );
    await page.getByLabel('Tag', { exact: true }).selectOption('void');
    await showing(page, 'a1');
    await told(page, '1 of 1 reviewed');
    await page.reload();
    await showing(page, 'a1');
    await press(page, 'u');
    await told(page, 'Undone: a1');
    assert.equal(onDisk()[2].undoes, onDisk()[1].id);
    await page.getByRole('link', { name: 'Passes' }).click();
    await showing(page, 'right');
  });

  it('tags by keyboard with a note and a quote, goes on, undoes, and is the same after a reload', async () => {
    const page = await review('trial=a1');
    await page.locator('.line.failing').selectText();
    await press(page, 'q', 'c');
    await page.keyboard.type('no wording is asked for');
    await press(page, 'Enter', 'd');
    await showing(page, 'a2');
    await pause(page);
    await press(page, 'n');
    await told(page, /^Saved: a2 as none/);
    assert.deepEqual(judgements(), ['a1 defect', 'a2 none']);
    assert.equal(onDisk()[0].note, 'no wording is asked for');
    assert.deepEqual(onDisk()[0].quotes, [
      { file: 'hidden/test/lib.test.mjs', text: 'assert.match(lib.message, /invalid/);' },
    ]);

    await press(page, 'u');
    await showing(page, 'a2');
    assert.deepEqual(judgements(), ['a1 defect', 'a2 none', 'a2 undone']);
    await press(page, 'k', '4');
    await page.reload();
    await showing(page, 'a1');
    await told(page, '1 of 4 reviewed');
    assert.equal(await page.getByRole('button', { name: 'Log 4' }).getAttribute('aria-pressed'), 'true');
    assert.equal(await page.getByLabel('Note').inputValue(), 'no wording is asked for');
    assert.doesNotMatch(page.url(), /token/);
  });

  it('tags a group with one key, undoes it with one, and filters by tag, search and outcome', async () => {
    const page = await review('trial=a2');
    await press(page, 'Shift+A');
    await told(page, /^Saved: 2 trials as ambiguity/);
    assert.deepEqual(await scenario.passes(), [1, 1, 3]);
    const listed = () => page.locator('.row .name').allInnerTexts();
    await page.getByLabel('Tag', { exact: true }).selectOption('unreviewed');
    assert.deepEqual((await listed()).sort(), ['both', 'wrong']);
    await page.getByLabel('Search the queue').fill('WRONG');
    assert.deepEqual(await listed(), ['wrong']);
    await press(page, 'Escape', 'u');
    await told(page, 'Undone: 2 trials');
    assert.deepEqual(await scenario.passes(), [1, 1, 1]);
    await page.getByRole('link', { name: 'Queue' }).click();
    await page.getByLabel('Outcome').selectOption('pass');
    await showing(page, 'right');
  });

  it('tags the tests of a trial with two causes separately', async () => {
    const page = await review('trial=both');
    await press(page, ']', 'x', 'a');
    await told(page, /^Saved: 1 test of both as ambiguity/);
    await showing(page, 'both');
    await press(page, '[', 'Shift+X');
    await told(page, 'for 1 chosen test');
    await press(page, 'n');
    await told(page, '1 of 4 reviewed');
    assert.deepEqual(
      onDisk().map(({ tests, tag }) => `${tests} ${tag}`),
      ['warns ambiguity', 'adds none'],
    );
    assert.deepEqual(await scenario.passes(), [1, 1, 1]);
  });

  it('shows a failed save as failed, until it is tried again', async () => {
    const page = await review('trial=a1');
    const obstacle = path.join(scenario.paths.tags, 'first.jsonl');
    fs.mkdirSync(obstacle, { recursive: true });
    await press(page, 'd');
    await told(page, /Not saved: a1 as defect\. EISDIR/);
    assert.match(await page.locator('.row.trial').first().innerText(), /not saved/);
    await told(page, '0 of 4 reviewed');
    fs.rmdirSync(obstacle);
    await page.getByRole('button', { name: 'Try again' }).click();
    await told(page, /^Saved: a1 as defect/);
    assert.deepEqual(judgements(), ['a1 defect']);
  });

  it('has a blind second reading end in a dispute, and a ruling settle it', async () => {
    await scenario.tag('a1', 'defect', { note: 'seen by the first' });
    const first = await review('trial=wrong');
    const second = await review('sample=5&seed=3', '--reviewer', 'second', '--blind');
    await showing(second, 'a1');
    await told(second, '0 of 1 reviewed');
    assert.doesNotMatch(await second.locator('body').innerText(), /seen by the first|Suggested|Disputes/);
    await press(second, 'n');
    await told(second, '1 of 1 reviewed');

    await first.getByRole('link', { name: 'Disputes (1)' }).click();
    await showing(first, 'a1');
    assert.match(await first.getByLabel('Tags').innerText(), /defect first.*none second/s);
    await press(first, 'r', 'a');
    await told(first, 'Disputes (0)');
    assert.deepEqual(await scenario.passes(), [1, 1, 2]);
    await first.getByRole('link', { name: 'Agreement' }).click();
    assert.match(await first.getByRole('row', { name: 'first and second' }).innerText(), /\s1\s+0\s+0\.000$/);
  });

  it('starts a finding, edits the test, runs it, accepts it and moves the table', async () => {
    const page = await review('trial=a1', '--executor', 'process', '--jobs', '2');
    await press(page, 'f');
    await page.getByLabel('The fault, in a sentence').fill('Any wording will do');
    await press(page, 'Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await press(page, 'd');
    await showing(page, 'a2');
    await press(page, '7');
    await page.getByRole('button', { name: 'Edit the test' }).click();
    await editTest(page, '/invalid/', '/\\S/');
    await press(page, 'Control+Enter');
    assert.match(await page.locator('.diff-code-insert').innerText(), /lib\.message, \/\\S\//);

    await page.getByRole('button', { name: 'Run g', exact: true }).click();
    const effect = page.getByRole('table', { name: 'if this draft is accepted' });
    assert.match(await effect.innerText(), /20\.00% \(1\)\s+20\.00% \(1\)\s+40\.00% \(2\)\s+\+20\.00/);
    assert.match(await page.getByRole('row', { name: 'the reference solution' }).innerText(), /held/);
    assert.deepEqual(await scenario.passes(), [1, 1, 1]);

    await page.getByRole('button', { name: 'Accept the draft' }).click();
    await click(page, 'Accept');
    await page.getByRole('table', { name: 'What it does to the table' }).waitFor();
    await page.getByRole('button', { name: 'Tag 1 untagged trial as defect' }).click();
    await told(page, '60.00% (3)');
    assert.deepEqual(await scenario.passes(), [1, 3, 3]);
    assert.deepEqual(
      onDisk().map(({ finding }) => finding),
      ['any-wording-will-do', 'any-wording-will-do'],
    );
  });
});
