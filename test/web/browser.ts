import assert from 'node:assert/strict';
import { chromium, type Page } from 'playwright-core';
import { requires } from '../support/requirements.js';
import { findChromium, stopReviews } from './support.js';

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

export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}
