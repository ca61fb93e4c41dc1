import assert from 'node:assert/strict';
import path from 'node:path';
import axe from 'axe-core';
import { writeFiles } from '../support/files.js';
import { loosening, reworded, Scenario, solution } from '../support/scenario.js';
import { press, told, useBrowser } from './browser.js';
import { startReview } from './support.js';

const markup = (field: string) => `<img src=x onerror=window.ran=1><b id=injected>${field}`;

describe('the review page, with markup in every field', () => {
  const open = useBrowser();
  const trial = markup('trial');
  let scenario;

  before(async () => {
    scenario = new Scenario({
      instruction: `Warn of bad input. ${markup('instruction')} [link](javascript:window.ran=1) \u202eright to left\n`,
      hidden: {
        'test/lib.test.mjs': `import assert from 'node:assert/strict';
import * as lib from '../src/lib.mjs';
test('${markup('test')}', () => {
  assert.match(lib.message, /invalid/); // ${markup('source')}
});
`,
      },
      f2p: [markup('test')],
      reference: solution({ prelude: `// ${markup('reference')}` }),
    });
    scenario.trial(trial, { message: `'${markup('value')}'` }, { model: markup('system') }).trial('plain', reworded);
    const call = { tool_call_id: '1', function_name: markup('tool'), arguments: { command: markup('argument') } };
    const log = Array.from({ length: 1000 }, (_, line) =>
      line === 5 ? `\x1b[31m${markup('log')}\x1b[0m` : `row ${line}`,
    );
    writeFiles(path.join(scenario.job, trial), {
      'verifier/test-stdout.txt': `${log.join('\n')}\n\x1b]8;;javascript:window.ran=1\x1b\\link\x1b]8;;\x1b\\\n`,
      'agent/trajectory.json': JSON.stringify({
        steps: [{ source: 'agent', message: markup('step'), tool_calls: [call] }],
      }),
    });
    scenario.finding('wording', { ...loosening, title: markup('title'), explanation: markup('explanation') });
    const quotes = [{ file: markup('file'), text: markup('quote') }];
    await scenario.tag(trial, 'defect', { reviewer: markup('who'), note: markup('note'), quotes });
  });

  const views = {
    failures: ['trial', 'system', 'instruction', 'test', 'source', 'value', 'who', 'note', 'quote'],
    submission: ['value'],
    reference: ['reference'],
    log: ['trial'],
    trajectory: ['step', 'tool', 'argument'],
    others: ['trial'],
    repair: ['title', 'explanation', 'source'],
  };

  /** Calls `check` on each tab and each view, once its fields are there as text. */
  async function tour(page, check: (place: string) => Promise<void>) {
    for (const [index, [tab, fields]] of Object.entries(views).entries()) {
      await press(page, String(index + 1));
      for (const field of fields) await page.getByText(markup(field)).filter({ visible: true }).first().waitFor();
      await page.locator('.loading').waitFor({ state: 'detached' });
      await check(tab);
    }
    for (const [link, field] of [
      ['Agreement', 'who'],
      ['Findings and scores', 'system'],
    ]) {
      await page.getByRole('link', { name: link }).click();
      await page
        .getByRole('cell', { name: markup(field) })
        .first()
        .waitFor();
      await check(link);
    }
  }

  it('keeps all of it text', async () => {
    const server = await startReview(scenario.workspace);
    const page = await open(server.at(new URLSearchParams({ trial }).toString()));
    assert.equal(await page.locator('.instruction .unseen').getAttribute('data-sign'), 'U+202E');
    await press(page, '4');
    await page.getByLabel('Search the log').fill('INJECTED>log');
    await press(page, 'Enter');
    const found = page.locator('.log .found');
    assert.equal(await found.getAttribute('data-line'), '6');
    assert.match(await found.getByText(markup('log')).getAttribute('style'), /187, 0, 0/);
    await press(page, 'Escape');
    await tour(page, async (place) => {
      assert.equal(await page.locator('img, #injected, a:not([href^="/?"])').count(), 0, place);
      assert.equal(await page.evaluate('window.ran'), undefined, place);
    });
    await page.goto(server.at(new URLSearchParams({ trial: markup('address') }).toString()));
    await told(page, `There is no trial "${markup('address')}"`);
  });

  for (const [colorScheme, width] of [
    ['light', 1280],
    ['dark', 1920],
  ] as const) {
    it(`has no serious fault of accessibility, ${colorScheme} at ${width} pixels`, async () => {
      const server = await startReview(scenario.workspace);
      const page = await open(server.at(new URLSearchParams({ trial }).toString()), {
        colorScheme,
        viewport: { width, height: 800 },
      });
      await page.evaluate(axe.source);
      await tour(page, async (place) => {
        const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ resultTypes: ["violations"] })');
        const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
        assert.deepEqual(
          serious.map(({ id, nodes }) => `${place}: ${id} at ${nodes[0].html}`),
          [],
        );
        assert.equal(await page.evaluate('document.documentElement.scrollWidth'), width, place);
      });
    });
  }
});
