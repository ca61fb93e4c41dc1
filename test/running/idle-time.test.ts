import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Cgroup } from '../../src/executors/bubblewrap/cgroup.js';
import { bubblewrapExecutor } from '../../src/executors/bubblewrap/index.js';
import { BRIEF_SECONDS, resourcesOf } from '../../src/running/resources.js';
import { PreparedSandbox } from '../../src/running/sandbox.js';
import { plainRun, withEnv } from '../executors/support.js';
import { editFile, temporaryFolder, writeFiles } from '../support/files.js';
import { hasProgram, requires } from '../support/requirements.js';
import { loosening, reworded, Scenario } from '../support/scenario.js';

describe('the processors that a run is given', () => {
  const given = (cpus: number, seconds = 60) => {
    const receipt = { ending: 'exited', seconds, usage: { cpus, memoryMb: 100 } };
    return 4 * resourcesOf({ cpus: 4, memoryMb: 10_000 }, { cpus: 4 }, [receipt, receipt]).cpu;
  };

  it('are one for a suite that does one thing at a time, and have a margin for any other', () => {
    assert.deepEqual([given(0.4), given(0.9), given(1.05), given(1.6), given(1.6, 1)], [0.5, 1, 1, 2, 1]);
  });

  it('can be told from a version 2 control group, here made of plain files', () => {
    const parent = writeFiles(temporaryFolder(), { 'run/cpu.stat': 'usage_usec 1500\nuser_usec 1000\n' });
    const cgroup = new Cgroup({ version: 2, folders: { memory: parent } }, 'run');
    assert.equal(cgroup.used(), undefined);
    writeFiles(parent, { 'run/memory.peak': '4096\n' });
    assert.deepEqual(cgroup.used(), { cpuNanoseconds: 1_500_000, memoryBytes: 4096 });
  });
});

describe('a place that would stay empty', () => {
  it('goes to the replay of a trial tagged as the finding is, once the controls hold', async () => {
    const s = new Scenario().trial('tagged', { sum: '4' }).trial('untagged', { sum: '6' }).trial('changes', reworded);
    s.finding('wording', loosening).set('policy', 'repeats = 1');
    editFile(path.join(s.tasks, 'adder/tests/test.sh'), (text) => text.replace('\n', `\nsleep ${BRIEF_SECONDS}\n`));
    for (const trial of ['tagged', 'changes']) await s.tag(trial, 'defect');
    const order = [];
    const onProgress = ({ finished }) => finished && order.push(finished.subject);
    const { findings } = await s.rerun({ jobs: 8, onProgress });
    assert.deepEqual(order.slice(0, 2).sort(), ['empty', 'reference']);
    assert.deepEqual(order.slice(2).sort(), ['changes', 'changes', 'tagged', 'tagged', 'untagged']);
    assert.deepEqual([findings[0].state, findings[0].wouldChange], ['verified', ['changes']]);
  });
});

describe('under bubblewrap', () => {
  const prepare = (folder: string) =>
    PreparedSandbox.prepare(bubblewrapExecutor(), { task: 't', folder, overridden: false });

  before(async function () {
    const { available, detail } = await bubblewrapExecutor().check();
    requires(this, available && !detail.includes('no limit'), detail);
    requires(this, hasProgram('go'), 'Go is not installed');
  });

  it("a run's memory and processor time are measured", async () => {
    const sandbox = await prepare(temporaryFolder());
    const { usage } = await sandbox.run({ ...plainRun, script: 'head -c 50M /dev/zero | tail -n 1 > /dev/null' });
    assert.ok(usage.memoryMb >= 50 && usage.cpus > 0, JSON.stringify(usage));
  });

  it('a warm-up tells Go to run no test, and keeps only plain files, which Go will not touch', async () => {
    const sandbox = await prepare(writeFiles(temporaryFolder(), { 'go.mod': 'module example.test/adder\n' }));
    const XDG_CACHE_HOME = temporaryFolder();
    const script =
      '# go test\nmkdir -p $GOCACHE/0a; go env GOFLAGS > $GOCACHE/0a/entry-a; ln -s entry-a $GOCACHE/0a/link-a';
    await withEnv({ XDG_CACHE_HOME }, () => sandbox.warmUp({ ...plainRun, script, env: { GOFLAGS: '-mod=mod' } }));
    const { log } = await sandbox.run({ ...plainRun, script: 'cd $GOCACHE/0a; ls; cat entry-a; echo "[$GOFLAGS]"' });
    assert.equal(log.toString(), 'entry-a\n-mod=mod -exec=true\n[]\n');
    const caches = path.join(XDG_CACHE_HOME, 'rescore');
    assert.ok(fs.statSync(path.join(caches, fs.readdirSync(caches)[0], '0a/entry-a')).mtimeMs > Date.now());
  });
});
