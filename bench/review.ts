// Times the review page in Chromium on a synthetic audit. Run "npm run build", then "npx tsx bench/review.ts".
// Given a workspace with at least 100 untagged failures in 30 tasks, it times a copy of that instead.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { type Audit, ingest, initAudit, openAudit, recordTags } from '../src/index.js';
import { temporaryFolder, writeFiles } from '../test/support/files.js';
import { patchOf, type TaskSpec, writeTask, writeTrial } from '../test/support/synthetic/benchmark.js';
import { findChromium, startReview, stopReviews } from '../test/web/support.js';

const [TASKS, TRIALS_PER_TASK, TAGGED_BEFORE, TESTS] = [120, 250, 1000, 60];
const [BIG_SUITE, BIG_LOG_BYTES] = [30_000, 20_000_000];
const [KEY_PRESSES, READING_MS] = [100, 450];

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
const work = {
  'src/lib.mjs': range(400)
    .map((line) => `export const value${line} = ${line} * 2;\n`)
    .join(''),
};

function taskOf(id: string, tests: number): TaskSpec {
  const test = (index: number): string =>
    `test('gives value ${index}', () => {\n  const given = lib.value${index};\n  assert.equal(given, ${index});\n});\n`;
  return {
    id,
    instruction: range(40)
      .map((index) => `Export value${index}, which is the number of its place in the list.`)
      .join(' '),
    repo: { 'src/lib.mjs': 'export {};\n' },
    hidden: { 'test/lib.test.mjs': range(tests).map(test).join('') },
    f2p: range(tests).map((index) => `gives value ${index}`),
    reference: work,
  };
}

function verifierOf(task: TaskSpec, failing: number, log = 'done\n') {
  const tests = task.f2p.map((id, index) => ({
    name: `[f2p] ${id}`,
    status: index < failing ? 'failed' : 'passed',
    message: index < failing ? `expected ${index * 2 + 1} to be ${index} // Object.is equality` : undefined,
  }));
  return {
    'reward.json': JSON.stringify({ reward: failing > 0 ? 0 : 1 }),
    'ctrf.json': JSON.stringify({ results: { tests } }),
    'test-stdout.txt': log,
  };
}

/** Four trials of each task are ingested from disk, and the others are their copies in the index. */
async function makeAudit(workspace: string): Promise<void> {
  initAudit(workspace);
  const [job, tasks] = [path.join(workspace, 'archives/job'), path.join(workspace, 'archives/tasks')];
  const patch = patchOf({}, work);
  const write = (task: TaskSpec, name: string, failing: number, log?: string): void =>
    writeTrial(job, tasks, task, { name, model: 'wren-0', work: patch, verifier: verifierOf(task, failing, log) });
  for (const task of range(TASKS).map((index) => taskOf(`task-${index}`, TESTS))) {
    writeTask(tasks, task);
    for (const failing of [0, 1, 3, 12]) write(task, `${task.id}__f${failing}`, failing);
  }
  const [suite, noisy] = [taskOf('wide', BIG_SUITE), taskOf('wordy', TESTS)];
  for (const task of [suite, noisy]) writeTask(tasks, task);
  write(suite, 'big-suite', BIG_SUITE);
  write(noisy, 'big-log', 1);
  const line = '\x1b[32mok\x1b[0m a line of the log, of about the length that test runners print\n';
  writeFiles(job, { 'big-log/verifier/test-stdout.txt': `${line.repeat(BIG_LOG_BYTES / line.length)}the last line\n` });

  const audit = await openAudit({ workspace });
  await ingest(audit, [job], { tasks });
  await audit.catalog.transaction(async () => multiply(audit));
  const failures = audit.catalog
    .summaries()
    .filter(({ verdicts, task }) => verdicts.pass === 'fail' && task.startsWith('task'));
  const earlier = failures
    .slice(-TAGGED_BEFORE)
    .map(({ id }) => ({ trial: id, tag: 'none' as const, note: 'deserved' }));
  recordTags(audit, earlier, { reviewer: 'first' });
  console.log(`${audit.catalog.summaries().length} trials, ${failures.length} failures, ${earlier.length} tags`);
  audit.close();
}

function multiply(audit: Audit): void {
  for (const task of range(TASKS)) {
    const originals = audit.catalog.trialsOfTask(`task-${task}`);
    for (const index of range(TRIALS_PER_TASK).slice(originals.length)) {
      const [id, system] = [`task-${task}__${index}`, `wren-${index % 40}`];
      audit.catalog.addTrial({ ...originals[index % originals.length], id, system, model: system }, id, undefined);
    }
  }
}

/** From the key or click until the frame after the one in which `ready` first holds. */
async function timed(page: Page, ready: string, input: () => Promise<void>): Promise<number> {
  await page.evaluate(`window.timing = new Promise((resolve) => {
    const before = document.querySelector('main').dataset.trial;
    const events = new AbortController();
    for (const type of ['keydown', 'click']) addEventListener(type, ({ timeStamp }) => {
      events.abort();
      const look = () => ${ready} ? setTimeout(() => resolve(performance.now() - timeStamp)) : requestAnimationFrame(look);
      requestAnimationFrame(look);
    }, { capture: true, signal: events.signal });
  }); null`);
  await input();
  return page.evaluate('window.timing');
}

const ANOTHER_FAILURE = `document.querySelector('main').dataset.trial !== before && document.querySelector('.values')`;

/** A real failure may have no values to show. */
const ANOTHER_TRIAL = `![before, undefined].includes(document.querySelector('main').dataset.trial)`;

async function series(page: Page, label: string, key: string, presses: number, ready = ANOTHER_FAILURE): Promise<void> {
  const times: number[] = [];
  for (const _ of range(presses)) {
    await page.waitForTimeout(READING_MS);
    times.push(await timed(page, ready, () => page.keyboard.press(key)));
  }
  const at = (share: number): string => times.toSorted((a, b) => a - b)[Math.ceil(share * presses) - 1].toFixed(0);
  console.log(`${label}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, of ${presses}`);
}

async function timeCopyOf(page: Page, given: string, workspace: string): Promise<void> {
  fs.cpSync(given, workspace, { recursive: true });
  const open = async (search: string): Promise<void> => {
    await stopReviews();
    await page.goto((await startReview(workspace)).at(search));
    await page.locator('[data-trial]').waitFor();
  };
  await open('');
  await series(page, 'Tag, and the next failure (d)', 'd', KEY_PRESSES, ANOTHER_TRIAL);
  // A new server has read no task yet.
  await open('tag=defect');
  await series(page, 'The first failure of the next task (J)', 'Shift+J', KEY_PRESSES / 5, ANOTHER_TRIAL);
}

async function timeSynthetic(page: Page, workspace: string): Promise<void> {
  await makeAudit(workspace);
  const server = await startReview(workspace);
  await page.goto(server.at('trial=task-0__f1'));
  await page.locator('.values').first().waitFor();
  console.log(`First load: ${(await page.evaluate<number>('performance.now()')).toFixed(0)} ms`);
  await series(page, 'Tag, and the next failure (d)', 'd', KEY_PRESSES);
  await series(page, 'The first failure of the next task (J)', 'Shift+J', KEY_PRESSES / 5);

  // Each is opened from a list of passes, so that nothing of it was fetched ahead.
  const cold = async (label: string, route: string, ready: string): Promise<void> => {
    await page.goto(server.at('outcome=pass'));
    await page.locator('[data-trial]').waitFor();
    await page.waitForTimeout(500);
    const visit = `history.pushState(null, '', '/?${route}'); dispatchEvent(new PopStateEvent('popstate'))`;
    await page.evaluate(`addEventListener('keydown', () => { ${visit} }, { once: true })`);
    console.log(`${label}: ${(await timed(page, ready, () => page.keyboard.press('F2'))).toFixed(0)} ms`);
  };
  await cold(`A trial with ${BIG_SUITE} failing tests`, 'trial=big-suite', ANOTHER_FAILURE);
  const lastLine = `document.querySelector('.log')?.textContent.includes('the last line')`;
  await cold(`A trial with a ${BIG_LOG_BYTES / 1e6} MB log, log shown`, 'trial=big-log&tab=log', lastLine);
}

console.log(
  `${os.availableParallelism()} x ${os.cpus()[0]?.model}, load ${os.loadavg()[0].toFixed(1)}, Node ${process.version}`,
);
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  page.setDefaultTimeout(120_000);
  const [given, workspace] = [process.argv[2], temporaryFolder()];
  await (given ? timeCopyOf(page, given, workspace) : timeSynthetic(page, workspace));
} finally {
  await browser.close();
  await stopReviews();
}
