// What one run costs beyond the same verifier started by hand. The two sides take turns, so that both meet the same noise.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { executorNamed } from '../../src/executors/index.js';
import { openAudit, rerun } from '../../src/index.js';
import { MAIN } from '../../test/support/cli.js';
import { temporaryFolder, writeFiles } from '../../test/support/files.js';
import { shortAudit } from './audits.js';

async function millisecondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/**
 * Ours is all of a rerun, receipts included, divided by its runs. The bare runs mount their inputs and their output
 * folder, and as many of them run at once.
 */
export async function dockerOverhead({
  rounds,
  trials,
  jobs,
}: Record<'rounds' | 'trials' | 'jobs', number>): Promise<{ ours: number; bare: number }> {
  const { workspace, tasks, image, trials: folders } = shortAudit(trials);
  const runBare = async (trial: string): Promise<void> => {
    const output = temporaryFolder();
    const mounts = [
      `${tasks}/adder/tests:/tests:ro`,
      `${trial}/artifacts:/logs/artifacts:ro`,
      `${output}:/logs/verifier`,
    ];
    const options = ['--rm', '--network', 'none', '--cpus', '1', '--memory', '512m'];
    const mounted = mounts.flatMap((mount) => ['-v', mount]);
    await promisify(execFile)('docker', ['run', ...options, ...mounted, image, 'bash', '/tests/test.sh']);
    assert.ok(fs.existsSync(path.join(output, 'reward.json')));
  };
  const [ours, bare]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    fs.rmSync(path.join(workspace, 'audits/main/runs'), { recursive: true, force: true });
    const audit = await openAudit({ workspace });
    const replay = async () => assert.equal((await rerun(audit, { replayAll: true, jobs })).executed, trials);
    ours.push(await millisecondsOf(replay).finally(() => audit.close()));
    bare.push(await millisecondsOf(() => pLimit(jobs).map(folders, runBare)));
  }
  return { ours: median(ours) / trials, bare: median(bare) / trials };
}

/** One small script, in the sandbox and under plain bash. Undefined where bubblewrap does not work. */
export async function bubblewrapOverhead(rounds: number): Promise<{ ours: number; bare: number } | undefined> {
  const executor = await executorNamed('bubblewrap');
  if (!(await executor.check()).available) return undefined;
  const folder = writeFiles(temporaryFolder(), { 'seed.txt': 'seed' });
  const sandbox = await executor.prepare({ task: 'bench', folder, workdir: '/app', overridden: false });
  const files = new Map([['tests/test.sh', { content: Buffer.from('cat seed.txt > "$1"/copy'), executable: true }]]);
  const limits = { env: {}, network: false, cpus: 1, memoryMb: 512, timeoutSeconds: 60 };
  const spec = { files, script: 'bash /tests/test.sh /logs/verifier', outputFolder: '/logs/verifier', ...limits };
  const tests = writeFiles(temporaryFolder(), { 'test.sh': files.get('tests/test.sh').content });
  const [ours, bare]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    ours.push(await millisecondsOf(async () => assert.ok((await sandbox.run(spec)).files.has('copy'))));
    bare.push(await millisecondsOf(() => execFileSync('bash', [`${tests}/test.sh`, tests], { cwd: folder })));
  }
  return { ours: median(ours), bare: median(bare) };
}

export async function helpTime(rounds: number): Promise<{ ours: number; bare: number }> {
  const [ours, bare]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    ours.push(await millisecondsOf(() => execFileSync(process.execPath, [MAIN, '--help'])));
    bare.push(await millisecondsOf(() => execFileSync(process.execPath, ['-e', ''])));
  }
  return { ours: median(ours), bare: median(bare) };
}
