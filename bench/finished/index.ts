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

function measure(build: string, workspace: string, findings: string): Record<string, Used> {
  if (!fs.existsSync(workspace))
    execFileSync(process.execPath, ['--import', 'tsx', here('make.ts'), build, workspace, findings], {
      stdio: 'inherit',
    });
  const command = (...args: string[]): Used => run(workspace, path.join(build, 'dist/cli/main.js'), ...args);
  const used: Record<string, Used> = {};
  if (isWanted('status')) {
    // As after a pull, when nothing is known to be unchanged.
    execFileSync('find', ['audits/main/runs', '-type', 'd', '-exec', 'touch', '{}', '+'], { cwd: workspace });
    execFileSync('sleep', ['2.1']);
    used['first status'] = command('status');
  }
  for (const args of [['status'], ['score'], ['report'], ['issues'], ['verify', 'reports/main/bundle']]) {
    if (!isWanted(args[0])) continue;
    const rounds = Array.from({ length: Number(values.rounds) }, () => command(...args));
    const mebibytes = Math.max(...rounds.map((one) => one.mebibytes));
    used[args[0]] = { seconds: median(rounds.map(({ seconds }) => seconds)), mebibytes };
  }
  if (!isWanted('page')) return used;
  const { stdout, mebibytes } = run(workspace, here('page.mjs'), build, workspace, values.rounds);
  for (const [name, times] of Object.entries<number[]>(JSON.parse(stdout)))
    used[`page: ${name}`] = { seconds: median(times), mebibytes };
  return used;
}

for (const findings of values.findings.split(',')) {
  const [ours, theirs] = Object.entries(builds).map(([name, build]) =>
    measure(build, path.join(folder, `${name}-${findings}`), findings),
  );
  const text = ({ seconds, mebibytes }: Used): string =>
    `${seconds.toFixed(2)} s, ${mebibytes.toFixed(0)} MiB`.padEnd(20);
  console.log(`${findings} findings`);
  for (const [name, used] of Object.entries(ours)) {
    const compared = theirs && `against ${text(theirs[name])}ratio ${(used.seconds / theirs[name].seconds).toFixed(3)}`;
    console.log(`  ${name.padEnd(14)}${text(used)}${compared ?? ''}`);
  }
}
