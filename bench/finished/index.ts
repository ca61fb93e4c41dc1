// Times the commands on a finished audit, in processor seconds. docs/measurements.md has the method.
// npx tsx bench/finished/index.ts [--against BUILT_CHECKOUT] [--findings 40,400] [--rounds 3] [--keep FOLDER] [NAME...]
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { temporaryFolder } from '../../test/support/files.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    against: { type: 'string' },
    findings: { type: 'string', default: '40,400' },
    rounds: { type: 'string', default: '3' },
    keep: { type: 'string' },
  },
});
const here = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const builds = { ours: here('../..'), ...(values.against && { theirs: path.resolve(values.against) }) };
const folder = path.resolve(values.keep ?? temporaryFolder());

interface Used {
  seconds: number;
  mebibytes: number;
}

const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const isWanted = (name: string): boolean => positionals.length === 0 || positionals.includes(name);

function run(workspace: string, ...args: string[]): Used & { stdout: string } {
  const { status, output } = spawnSync(process.execPath, ['--import', here('usage.mjs'), ...args], {
    cwd: workspace,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`${args.join(' ')} failed:\n${output[2]}${output[1]}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]);
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, mebibytes: maxRSS / 1024, stdout: output[1] };
}

function commandOf(build: string, workspace: string, ...args: string[]): () => Used {
  return () => run(workspace, path.join(build, 'dist/cli/main.js'), ...args);
}

function print(name: string, [ours, theirs]: Used[][]): void {
  const secondsOf = (rounds: Used[]): number => median(rounds.map(({ seconds }) => seconds));
  const text = (rounds: Used[]): string =>
    `${secondsOf(rounds).toFixed(2)} s, ${Math.max(...rounds.map((one) => one.mebibytes)).toFixed(0)} MiB`.padEnd(20);
  const compared = theirs && `against ${text(theirs)}ratio ${(secondsOf(ours) / secondsOf(theirs)).toFixed(3)}`;
  console.log(`  ${name.padEnd(14)}${text(ours)}${compared ?? ''}`);
}

/** The builds take turns, so that a busy moment slows both. */
function time(name: string, commands: (() => Used)[], rounds = Number(values.rounds)): void {
  const turns = Array.from({ length: rounds }, () => commands.map((command) => command()));
  print(
    name,
    commands.map((_command, index) => turns.map((turn) => turn[index])),
  );
}

for (const findings of values.findings.split(',')) {
  console.log(`${findings} findings`);
  const audits = Object.entries(builds).map(([name, build]) => [build, path.join(folder, `${name}-${findings}`)]);
  for (const [build, workspace] of audits.filter(([, one]) => !fs.existsSync(one)))
    execFileSync(process.execPath, ['--import', 'tsx', here('make.ts'), build, workspace, findings]);
  const commands = (...args: string[]) => audits.map(([build, workspace]) => commandOf(build, workspace, ...args));

  if (isWanted('status')) {
    // As after a pull, when no task is known to be unchanged.
    for (const [, cwd] of audits) execFileSync('bash', ['-c', 'touch audits/main/runs/*; sleep 2.1'], { cwd });
    time('first status', commands('status'), 1);
  }
  for (const args of [['status'], ['score'], ['report'], ['issues'], ['verify', 'reports/main/bundle']])
    if (isWanted(args[0])) time(args[0], commands(...args));
  if (!isWanted('page')) continue;
  const served = audits.map(([build, workspace]) => run(workspace, here('page.mjs'), build, workspace, values.rounds));
  for (const name of ['scores', 'effect'])
    print(
      `page: ${name}`,
      served.map(({ stdout, mebibytes }) => JSON.parse(stdout)[name].map((seconds) => ({ seconds, mebibytes }))),
    );
}
