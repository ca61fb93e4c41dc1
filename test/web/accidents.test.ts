import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { readFindings } from '../../src/corrections/finding.js';
import { readTagLog } from '../../src/review/tag-log.js';
import { editFile } from '../support/files.js';
import { loosening, replace, reworded, Scenario, solution } from '../support/scenario.js';
import { click, editorOf, editTest, pause, press, reviewIn, showing, told, useBrowser } from './browser.js';

/** The first press, and after `between` the repeats. */
async function hold(page: Page, key: string, between: () => Promise<unknown>): Promise<void> {
  await page.keyboard.down(key);
  await between();
  for (let repeats = 0; repeats < 3; repeats++) await page.keyboard.down(key);
  await page.keyboard.up(key);
}

/** Keys as another layout or an input method sends them, all in one instant. */
const send = (page: Page, ...keys: object[]) =>
  page.evaluate(`${JSON.stringify(keys)}
    .map((init) => new KeyboardEvent('keydown', { bubbles: true, cancelable: true, ...init }))
    .forEach((event) => document.activeElement.dispatchEvent(event))`);

const spelled = (word: string) => [...word].map((key) => ({ key }));

describe('accidents in the review page', () => {
  const open = useBrowser();
  let scenario;
  const judged = () => readTagLog(scenario.paths.tags).records.map((one) => `${one.trial} ${one.tag ?? one.void}`);
  const review = (search: string, ...args: string[]) => reviewIn(open, scenario.workspace, search, ...args);
  const draft = { ...loosening, status: 'draft' };

  before(async () => {
    scenario = new Scenario().trial('a1', reworded).trial('a2', reworded).trial('a3', reworded);
    await scenario.score();
  });
  beforeEach(() => {
    for (const folder of [scenario.paths.tags, scenario.paths.corrections])
      fs.rmSync(folder, { recursive: true, force: true });
  });

  it('judges nothing for an input method, a dead key, AltGr or another script, nor twice for a word', async () => {
    const { page } = await review('trial=a1');
    await press(page, '/');
    await send(page, { key: 'Enter', isComposing: true }, { key: 'Escape', keyCode: 229 });
    assert.equal(await page.evaluate('document.activeElement.ariaLabel'), 'Search the queue');
    const starts = [{ key: 'Dead' }, { key: 'Process', keyCode: 229 }, { key: 'в', code: 'KeyD' }, { key: 'o' }];
    for (const start of starts) await send(page, { key: 'Escape' }, start, ...spelled('na'));
    await send(page, { key: 'Escape' }, { key: 'd', ctrlKey: true, altKey: true, modifierAltGraph: true });
    await press(page, 'Escape', 'v');
    await page.keyboard.type('ery likely');
    await click(page, 'Close Esc');
    await send(page, ...spelled('and'));
    await told(page, 'Taken as typing');
    await press(page, 'Escape');
    await told(page, 'Saved: a1 as ambiguity');
    assert.deepEqual(judged(), ['a1 ambiguity']);
  });

  it('does once what a held key does, though the focus moves meanwhile', async () => {
    scenario.finding('wording', draft);
    const { page, server } = await review('trial=a1');
    await hold(page, 'c', async () => {});
    assert.equal(await page.getByLabel('Note').inputValue(), '');
    await press(page, 'Escape');
    await hold(page, 'r', async () => {});
    assert.equal(await page.getByRole('button', { name: 'Ruling' }).getAttribute('aria-pressed'), 'true');
    await hold(page, 'e', () => editorOf(page).waitFor());
    await click(page, 'Close');
    await page.getByRole('button', { name: 'Accept the draft' }).focus();
    await hold(page, 'Enter', () => page.getByRole('button', { name: 'Accept', exact: true }).waitFor());
    await server.api('changes');
    assert.equal(readFindings(scenario)[0].status, 'draft');
  });

  it("keeps a form through Esc and a reload, a tag's note through Undo, and a save that a reload cut off", async () => {
    const { page } = await review('trial=a1');
    page.on('dialog', (dialog) => dialog.accept());
    await press(page, 'f');
    await page.getByLabel('Explanation').fill('A long account');
    await press(page, 'Escape');
    await page.reload();
    await click(page, 'Finding f');
    assert.equal(await page.getByLabel('Explanation').inputValue(), 'A long account');
    await click(page, 'Start afresh');
    assert.equal(await page.getByLabel('Explanation').inputValue(), '');
    await click(page, 'Close Esc');

    await page.getByLabel('Note').fill('no wording is given');
    await press(page, 'Enter', 'd');
    await told(page, 'Saved: a1 as defect');
    await press(page, 'u');
    await showing(page, 'a1');
    assert.equal(await page.getByLabel('Note').inputValue(), 'no wording is given');

    await page.route('**/api/tag', () => {}, { times: 1 });
    await Promise.all([page.waitForRequest('**/api/tag'), press(page, 'a')]);
    await page.reload();
    await told(page, 'a1 as ambiguity. The page was reloaded before the server answered.');
    await click(page, 'Try again');
    await told(page, /^Saved: a1 as ambiguity/);
    assert.equal(readTagLog(scenario.paths.tags).records.at(-1).note, 'no wording is given');
  });

  it('neither accepts nor removes what has changed elsewhere, and names an edit that is out of sight', async () => {
    scenario.finding('wording', draft).finding('zeal', { status: 'draft' });
    const { page } = await review('trial=a1&tab=repair');
    await click(page, 'Accept the draft… y');
    await told(page, 'No score would move now.');
    await page.route('**/api/changes*', (route) => route.abort());
    await told(page, 'The server does not answer');
    scenario.finding('wording', { status: 'draft', steps: [replace('sum, 5', 'sum, lib.sum')] });
    await click(page, 'Accept');
    await told(page, 'adder/wording has changed since it was shown');
    await click(page, 'Close Esc');
    await click(page, 'Remove step 1');
    await told(page, 'adder/wording has changed since it was shown');
    const [{ status, steps }] = readFindings(scenario);
    assert.deepEqual([status, steps.length], ['draft', 1]);

    await press(page, 'e');
    await editTest(page, '/invalid/', '/./');
    await press(page, 'Escape', 't');
    await told(page, 'Not tried: save your edit first');
    await click(page, 'zeal');
    await told(page, 'Your edit for adder/wording is not saved yet.');
  });

  it("shows another tab's note as soon as it has the focus", async () => {
    const { page, server } = await review('trial=a1');
    await page.clock.install();
    await page.reload();
    await showing(page, 'a1');
    await page.clock.pauseAt(Date.now() + 60_000);
    await pause(page);
    await server.api('tag', { trials: ['a1'], tag: 'none', note: 'from the other tab' });
    await Promise.all([page.waitForResponse('**/api/changes*'), page.evaluate("dispatchEvent(new Event('focus'))")]);
    await told(page, 'from the other tab');
  });

  it('saves a quotation of the prompt that was sent, where the task has another', async () => {
    await scenario.use((audit) => {
      const facts = { sentPrompt: 'Export any sum.' };
      audit.catalog.addTrial({ ...audit.trial('a1'), id: 'sent', facts }, 'sent', undefined);
    });
    const { page } = await review('trial=sent');
    await page.getByText('Export any sum.').selectText();
    await press(page, 'q', 'a');
    await told(page, /^Saved: sent as ambiguity/);
    assert.equal(readTagLog(scenario.paths.tags).records[0].quotes[0].text, 'Export any sum.');
  });

  it("diagnoses with one key, shows each run and what was found, and undoes the model's draft", async () => {
    const own = {
      'test/lib.test.mjs': 'export const aid = 1;\n',
      'test/a.test.mjs': "import { aid } from './lib.test.mjs';\n",
    };
    const clash = new Scenario();
    editFile(path.join(clash.tasks, 'adder/tests/runner.mjs'), (text) => text.replace(/\.catch\(.*/, ';'));
    await clash.trial('first', {}, { work: { ...solution(), ...own } }).score();
    const options = ['--executor', 'process', '--reviewer-kind', 'model'];
    const { page } = await reviewIn(open, clash.workspace, 'trial=first', ...options);
    await press(page, 'i');
    await told(page, /^Diagnosing first: run \d+, \d+ s so far/);
    await told(page, 'Drafted by a model (first).');
    await page.getByText('Each run').click();
    await page.getByRole('row', { name: 'first experiment 2 passed, 0 failed' }).first().waitFor();
    await press(page, '1');
    await told(page, 'Suggested: own-tests-interfere');
    await press(page, 'u');
    await told(page, 'Undone: the draft adder/overwritten-file');
    assert.deepEqual(readFindings(clash), []);
  });
});
