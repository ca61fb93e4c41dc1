// What one run costs beyond the same verifier started by hand. The two sides take turns, so that both meet the same noise.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { executorNamed } from '../../src/executors/index.js';
import { openAudit, rerun } from '../../src/index.js';
import { MAIN } from '../../test/support/cli.js';
import { docker } from '../../test/support/docker.js';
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
 * Ours is all of a rerun, receipts included, divided by its runs. `single` is all of a rerun of one trial, whose
 * copies have no other run to overlap with. The bare run mounts its inputs and its output folder.
 */
export async function dockerOverhead(
  rounds: number,
  trials: number,
): Promise<Record<'ours' | 'single' | 'bare', number>> {
  const [generated, lone] = [shortAudit(trials), shortAudit(1)];
  const [ours, single, bare]: number[][] = [[], [], []];
  const runBare = (trial: string): void => {
    const output = temporaryFolder();
    const mounts = [
      `${generated.tasks}/adder/tests:/tests:ro`,
      `${trial}/artifacts:/logs/artifacts:ro`,
      `${output}:/logs/verifier`,
    ];
    const limits = ['--network', 'none', '--cpus', '1', '--memory', '512m'];
    docker(
      'run',
      '--rm',
      ...limits,
      ...mounts.flatMap((mount) => ['-v', mount]),
      generated.image,
      'bash',
      '/tests/test.sh',
    );
    assert.ok(fs.existsSync(path.join(output, 'reward.json')));
  };
  const perRun = async ({ workspace, trials: { length } }: typeof generated): Promise<number> => {
    fs.rmSync(path.join(workspace, 'audits/main/runs'), { recursive: true, force: true });
    const audit = await openAudit({ workspace });
    const replay = async () => assert.equal((await rerun(audit, { replayAll: true, jobs: 1 })).executed, length);
    return (await millisecondsOf(replay).finally(() => audit.close())) / length;
  };
  for (let round = 0; round < rounds; round++) {
    ours.push(await perRun(generated));
    single.push(await perRun(lone));
    bare.push((await millisecondsOf(() => generated.trials.forEach(runBare))) / trials);
  }
  return { ours: median(ours), single: median(single), bare: median(bare) };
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
