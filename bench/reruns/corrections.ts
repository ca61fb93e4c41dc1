// npx tsx bench/reruns/corrections.ts WORKSPACE TASK... [--jobs N] [--before MAIN_JS] [--again]
// Times the whole of each task's correction, in a copy of a workspace without its receipts and with empty caches. The
// workspace must choose bubblewrap, which counts all of a run's processor time. `--before` names another build to time too.
// `--again` then repeats each with the caches that it left, as they would be a day later.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import type { Receipt } from '../../src/audit/run.js';
import { openAudit } from '../../src/index.js';
import { MAIN } from '../../test/support/cli.js';
import { temporaryFolder } from '../../test/support/files.js';

const { values, positionals } = parseArgs({
  options: { jobs: { type: 'string' }, before: { type: 'string' }, again: { type: 'boolean' } },
  allowPositionals: true,
});
const [source, ...tasks] = positionals;
assert.ok(tasks.length > 0, 'Name a workspace, and at least one of its tasks that has a finding.');

async function timeCorrection(main: string, task: string, caches: string) {
  const workspace = temporaryFolder();
  const isCopied = (file: string): boolean => !/^audits\/[^/]+\/runs$/.test(path.relative(source, file));
  fs.cpSync(source, workspace, { recursive: true, filter: isCopied });
  const args = [main, 'rerun', '--task', task, '--json', ...(values.jobs ? ['--jobs', values.jobs] : [])];
  const env = { ...process.env, XDG_CACHE_HOME: caches };
  const start = Date.now();
  const { findings } = JSON.parse(
    execFileSync(process.execPath, args, { cwd: workspace, env, stdio: 'pipe' }).toString(),
  );
  const seconds = (Date.now() - start) / 1000;

  const audit = await openAudit({ workspace });
  const runs = audit.receiptStore.receipts(task).filter(({ inputs }) => inputs.kind === 'run');
  audit.close();
  const setUp = (Math.min(...runs.map(({ startedAt }) => Date.parse(startedAt))) - start) / 1000;
  return { seconds, setUp, runs, outcome: findings.map(({ state, wouldChange }) => [state, wouldChange]) };
}

/** How long the verifiers would take if they kept every processor busy, and nothing else took any time. */
function ownSeconds(runs: readonly Receipt[]): number {
  assert.ok(runs.length > 0 && runs.every(({ usage }) => usage), 'The processor time of the runs was not measured.');
  return runs.reduce((sum, { usage, seconds }) => sum + usage.cpus * seconds, 0) / os.availableParallelism();
}

function ageByOneDay(folder: string): void {
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    const earlier = new Date(fs.statSync(path.join(folder, name)).mtimeMs - 24 * 60 * 60 * 1000);
    fs.utimesSync(path.join(folder, name), earlier, earlier);
  }
}

async function compare(title: string, task: string, caches: string[]): Promise<void> {
  const now = await timeCorrection(MAIN, task, caches[0]);
  const before = values.before && (await timeCorrection(path.resolve(values.before), task, caches[1]));
  // Both must reach the same result, or their times would mean nothing.
  if (before) assert.deepEqual(before.outcome, now.outcome);
  const own = ownSeconds(now.runs);
  console.log(`${title}: the tests' own work is ${own.toFixed(1)} s`);
  for (const [name, { runs, seconds, setUp }] of Object.entries({ ...(before && { before }), now })) {
    const share = Math.round(100 * (1 - own / seconds));
    console.log(
      `  ${name.padEnd(8)}${runs.length} runs in ${seconds.toFixed(1)} s, the first after ${setUp.toFixed(1)} s; ${share}% is not their work`,
    );
  }
}

for (const task of tasks) {
  const caches = [temporaryFolder(), temporaryFolder()];
  await compare(task, task, caches);
  if (!values.again) continue;
  caches.forEach(ageByOneDay);
  await compare(`${task}, a day later`, task, caches);
}
