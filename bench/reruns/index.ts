// npm run bench [-- PART...]: times reruns against baselines measured in the same run. docs/measurements.md has the method.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { buildTestImage, docker } from '../../test/support/docker.js';
import { editFile, temporaryFolder } from '../../test/support/files.js';
import { type Generated, goAudit, shortAudit, timed, wholeAudit } from './audits.js';
import { harborVersion, regrade } from './harbor.js';
import { bubblewrapOverhead, dockerOverhead, helpTime } from './overhead.js';

const JOBS = 2;
const jobs = ['--jobs', String(JOBS)];
/** About as long as a real task's verifier. */
const LONG_SECONDS = 70;
const NEXT_LINE = `\n${' '.repeat(12)}`;
const harbor = harborVersion();

const ms = (value: number): string => `${value.toFixed(0)} ms`;
const s = (value: number): string => `${value.toFixed(1)} s`;

/** Both sides must give the same number of passes, or their times would mean nothing. */
function againstHarbor(source: Generated, ours: number, passes: number): string {
  if (!harbor) return 'no comparison, since `harbor` or `docker compose` is missing';
  const [asItIs, withoutWait] = [true, false].map((waitsForStop) => {
    const theirs = regrade(source, { jobs: JOBS, waitsForStop });
    assert.deepEqual([theirs.trials, theirs.passes], [source.trials.length, passes]);
    return `${s(theirs.seconds)}, ${(theirs.seconds / ours).toFixed(2)} times as long`;
  });
  return `Harbor's ${source.trials.length} runs ${asItIs}; without its wait for containers to stop ${withoutWait}`;
}

function sameRuns(source: Generated): string {
  const { seconds, json } = timed(source.workspace, 'rerun', '--replay-all', ...jobs);
  assert.ok(json.replays.every(({ state }) => state === 'reproduced'));
  const { passes } = timed(source.workspace, 'status').json;
  return `${s(seconds)} for ${json.executed} runs; ${againstHarbor(source, seconds, passes)}`;
}

const parts: Record<string, () => Promise<string>> = {
  async help() {
    const { ours, bare } = await helpTime(21);
    return `${ms(ours)}, of which Node's own start is ${ms(bare)}`;
  },

  async docker() {
    const lines = [];
    for (const [name, trials, atOnce] of [
      [`${JOBS} at once`, 12, JOBS],
      ['one at a time', 12, 1],
      ['a lone run', 1, 1],
    ] as const) {
      const { ours, bare } = await dockerOverhead({ rounds: 5, trials, jobs: atOnce });
      lines.push(`${name}: ${ms(ours)} a run; bare docker run ${ms(bare)}; ratio ${(ours / bare).toFixed(2)}`);
    }
    return lines.join(NEXT_LINE);
  },

  async bubblewrap() {
    const times = await bubblewrapOverhead(41);
    if (!times) return 'not available; see `rescore doctor`';
    return `${ms(times.ours)} a run; plain bash ${ms(times.bare)}; adds ${ms(times.ours - times.bare)}`;
  },

  short: async () => sameRuns(shortAudit(12)),

  long: async () => sameRuns(shortAudit(JOBS, LONG_SECONDS)),

  async go() {
    const source = goAudit(12);
    // The time includes making the cache, so one from an earlier run of the benchmark must go.
    const filters = ['--filter', `since=${source.image}`, '--filter', 'reference=rescore-cache'];
    for (const cache of docker('images', '-q', ...filters)
      .split('\n')
      .filter(Boolean))
      docker('rmi', cache);
    return sameRuns(source);
  },

  async audit() {
    const source = await wholeAudit();
    const { workspace } = source;
    const first = timed(workspace, 'rerun', ...jobs);
    const seconds = first.seconds + timed(workspace, 'report').seconds;
    const second = timed(workspace, 'rerun', ...jobs);

    const tasks = path.join(temporaryFolder(), 'tasks');
    timed(workspace, 'export', tasks);
    const corrected = first.json.findings.filter(({ state }) => state === 'verified').map(({ task }) => task);
    const trials = source.trials.filter((trial) => corrected.includes(path.basename(trial).split('__')[0]));
    const rewardOf = (trial: string): number =>
      JSON.parse(fs.readFileSync(`${trial}/verifier/reward.json`, 'utf8')).reward;
    const passes =
      trials.filter(rewardOf).length + first.json.findings.flatMap(({ wouldChange }) => wouldChange).length;
    const compared = againstHarbor({ ...source, tasks, trials }, seconds, passes);

    const finding = path.join(workspace, 'corrections/main', corrected[0], 'wording/finding.toml');
    editFile(finding, (text) => text.replace('S/', 'S+/'));
    const planned = timed(workspace, 'rerun', '--dry-run').json.plan.map(({ task }) => task);
    const edited = timed(workspace, 'rerun', ...jobs).json;
    return [
      `${s(seconds)} for ${first.json.executed} runs and the report; ${compared}`,
      `a second rerun executes ${second.json.executed} in ${s(second.seconds)}`,
      `after an edit to one finding, ${edited.executed} runs of ${planned.join(', ')}`,
    ].join(NEXT_LINE);
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
const unknown = chosen.find((name) => !Object.hasOwn(parts, name));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are: ${Object.keys(parts).join(', ')}.`);
buildTestImage();
const engine = docker('version', '--format', '{{.Server.Version}}');
console.log(
  `${os.availableParallelism()} processors, Node ${process.version}, Docker ${engine}, Harbor ${harbor ?? 'missing'}, ${JOBS} runs at once`,
);
for (const name of chosen) console.log(`${name.padEnd(12)}${await parts[name]()}`);
