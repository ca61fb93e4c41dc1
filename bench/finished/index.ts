// Times the commands on a finished audit, in processor seconds. docs/measurements.md has the method.
// npx tsx bench/finished/index.ts [--against BUILT_CHECKOUT] [--findings 40,400] [--rounds 5] [--keep FOLDER] [NAME...]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { temporaryFolder } from '../../test/support/files.js';
import { REVIEWER, startServer, type Used, usedBy } from './used.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    against: { type: 'string' },
    findings: { type: 'string', default: '40,400' },
    rounds: { type: 'string', default: '5' },
    keep: { type: 'string' },
  },
});
const builds = {
  ours: path.resolve(import.meta.dirname, '../..'),
  ...(values.against && { theirs: path.resolve(values.against) }),
};
const folder = path.resolve(values.keep ?? temporaryFolder());

const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const taskOf = (round: number): string => `task-${String(round).padStart(3, '0')}`;
const isWanted = (name: string): boolean => positionals.length === 0 || positionals.includes(name);

/** The builds take turns, so that a busy moment slows both. */
async function time<Subject>(
  name: string,
  subjects: Subject[],
  work: (subject: Subject, round: number) => Used | Promise<Used>,
  rounds = Number(values.rounds),
): Promise<void> {
  const used = subjects.map((): Used[] => []);
  for (let round = 1; round <= rounds; round++)
    for (const [index, subject] of subjects.entries()) used[index].push(await work(subject, round));
  const seconds = used.map((own) => median(own.map((one) => one.seconds)));
  const [ours, theirs] = used.map((own, index) =>
    `${seconds[index].toFixed(2)} s, ${Math.max(...own.map((one) => one.mebibytes)).toFixed(0)} MiB`.padEnd(20),
  );
  console.log(
    `  ${name.padEnd(14)}${ours}${theirs ? `against ${theirs}ratio ${(seconds[0] / seconds[1]).toPrecision(3)}` : ''}`,
  );
}

for (const findings of values.findings.split(',')) {
  console.log(`${findings} findings`);
  const places = Object.entries(builds).map(([name, build]) => ({
    build,
    workspace: path.join(folder, `${name}-${findings}`),
  }));
  for (const { build, workspace } of places.filter((one) => !fs.existsSync(one.workspace)))
    execFileSync(process.execPath, [
      '--import',
      'tsx',
      path.join(import.meta.dirname, 'make.ts'),
      build,
      workspace,
      findings,
    ]);

  // The first is as after a pull, when no task is known to be unchanged, and as before any report.
  const undoing = { status: 'touch audits/main/runs/*; sleep 2.1', report: 'rm -rf reports/main' };
  for (const args of [['status'], ['score'], ['report'], ['issues'], ['verify', 'reports/main/bundle']]) {
    const [name] = args;
    if (!isWanted(name)) continue;
    if (undoing[name]) {
      for (const { workspace } of places) execFileSync('bash', ['-c', undoing[name]], { cwd: workspace });
      await time(`first ${name}`, places, (place) => usedBy(place, args), 1);
    }
    await time(name, places, (place) => usedBy(place, args));
    if (name === 'verify') continue;
    await time('  after a tag', places, (place, round) => {
      usedBy(place, ['tag', `${taskOf(round)}__11`, '--as', 'none', ...REVIEWER]);
      return usedBy(place, args);
    });
  }

  if (!isWanted('page')) continue;
  const servers = await Promise.all(places.map(startServer));
  const routes = { scores: () => 'scores', effect: (round: number) => `effect?finding=${taskOf(round)}/wording` };
  for (const [name, routeOf] of Object.entries(routes)) {
    await time(`page: ${name}`, servers, ({ ask }, round) => ask(routeOf(round)));
    await time('  after a tag', servers, async ({ ask }, round) => {
      await ask('tag', { trials: [`${taskOf(round)}__11`], tag: 'none' });
      return ask(routeOf(round));
    });
  }
  for (const server of servers) server.stop();
}
