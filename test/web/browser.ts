import assert from 'node:assert/strict';
import { chromium, type Page } from 'playwright-core';
import { requires } from '../support/requirements.js';
import { findChromium, startReview, stopReviews } from './support.js';

/** Gives a suite a browser. Any script error or breach of the content security policy fails the test. */
export function useBrowser(): (url: string, options?: object) => Promise<Page> {
  let browser;
  let faults: string[] = [];
  before(async function () {
    const executablePath = findChromium();
    requires(this, !!executablePath, 'Chromium is not on the path');
    browser = await chromium.launch({ executablePath });
  });
  afterEach(async () => {
    await Promise.all(browser?.contexts().map((context) => context.close()) ?? []);
    await stopReviews();
    const seen = faults;
    faults = [];
    assert.deepEqual(seen, []);
  });
  after(() => browser?.close());
  return async (url, options = {}) => {
    const page = await (await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options })).newPage();
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) => /Content Security Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
    );
    await page.goto(url);
    await page.locator('main').waitFor();
    return page;
  };
}

export const showing = (page: Page, trial: string) => page.locator(`[data-trial="${trial}"]`).waitFor();

export const told = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

/** Opens the page on a new server. */
export async function reviewIn(
  open: (url: string) => Promise<Page>,
  workspace: string,
  search: string,
  ...args: string[]
) {
  const server = await startReview(workspace, ...args);
  const page = await open(server.at(search));
  await page.locator('[data-trial]').waitFor();
  return { page, server };
}

/** After this the queue has its final order, and its groups. */
export const grouped = (page: Page) => page.getByText('Grouping failures').waitFor({ state: 'detached' });

export const click = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

export const editorOf = (page: Page) => page.getByLabel("The file's text");

/** Replaces a piece of the file in the open editor. */
export async function editTest(page: Page, old: string, fresh: string): Promise<void> {
  const editor = editorOf(page);
  await editor.getByText(old).first().waitFor();
  const lines = await editor.locator('.cm-line').allTextContents();
  const row = lines.findIndex((line) => line.includes(old));
  await editor.locator('.cm-line').nth(row).click();
  await press(page, 'End', 'Shift+Home');
  await page.keyboard.insertText(lines[row].trimStart().replace(old, fresh));
}

export async function startFinding(page: Page, title: string): Promise<void> {
  await press(page, 'f');
  await page.getByLabel('The fault, in a sentence').fill(title);
  await press(page, 'Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** Two judging keys in quick succession are taken for a word. */
export const pause = (page: Page) => page.waitForTimeout(450);

export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}
