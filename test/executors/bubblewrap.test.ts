import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Cgroup, findCgroupParents } from '../../src/executors/bubblewrap/cgroup.js';
import { bubblewrapExecutor } from '../../src/executors/bubblewrap/index.js';
import { MAIN } from '../support/cli.js';
import { readFiles, temporaryFolder, treeOf, writeFiles } from '../support/files.js';
import { requires } from '../support/requirements.js';
import { loosening, reworded, Scenario } from '../support/scenario.js';
import { executorConformance } from './conformance.js';
import { eventually, markedSeconds, plainRun, reachesListener, sleepers, withEnv } from './support.js';

const seeded = () => writeFiles(temporaryFolder(), { 'seed.txt': 'seed' });
const prepare = (environment: object) => bubblewrapExecutor().prepare({ task: 't', overridden: false, ...environment });
const printed = async (environment: object, script: string, overrides = {}) =>
  (await (await prepare(environment)).run({ ...plainRun, script, ...overrides })).log.toString();

/** A root with this machine's bash and cat, and its configuration as `docker image inspect` prints it. */
function unpackedRoot(files = {}): string {
  const root = writeFiles(path.join(temporaryFolder(), 'root'), { 'srv/seed.txt': 'seed', ...files });
  for (const program of ['/bin/bash', '/bin/cat']) {
    for (const file of [program, ...execFileSync('ldd', [program], { encoding: 'utf8' }).match(/\/\S+/g)])
      fs.cpSync(fs.realpathSync(file), path.join(root, file));
  }
  const Config = { Env: ['PATH=/bin', 'FLAGS=a=b'], WorkingDir: '/srv', User: '' };
  fs.writeFileSync(`${root}.json`, JSON.stringify([{ Config }]));
  return root;
}

describe('the bubblewrap executor', () => {
  before(async function () {
    const { available, detail } = await bubblewrapExecutor().check();
    requires(this, available && !detail.includes('no limit'), detail);
  });

  describe('conformance', () => {
    executorConformance(
      async () => ({ executor: bubblewrapExecutor(), environment: { task: 't', folder: seeded(), overridden: false } }),
      { isolated: true },
    );
  });

  it('corrects a score, and says that the environment was not the published one', async () => {
    const s = new Scenario().trial('reworded', reworded).finding('wording', loosening);
    await s.set('policy', 'executor = "bubblewrap"').tag('reworded', 'defect');
    assert.equal((await s.rerun({ executor: undefined })).executor, 'bubblewrap');
    assert.deepEqual(await s.passes(), [0, 1, 1]);
    assert.match((await s.score()).notes.join(), /not the published one/);
  });

  it("shows the machine's programs, and neither its accounts nor a way to change them", async () => {
    const script = 'git --version > /dev/null && ls /etc/shadow /home; touch /usr/made; grep -c . /etc/passwd';
    assert.match(
      await printed({ folder: seeded() }, script),
      /shadow.*No such.*\n.*home.*No such.*\n.*Read-only.*\n2\n$/,
    );
  });

  it('mounts folders at any path, under overlays, and puts files into them', async () => {
    const [folder, cache] = [seeded(), writeFiles(temporaryFolder(), { module: 'kept' })];
    const environment = { folder, workdir: '/usr/src/app', mounts: { '/root/go': cache } };
    const files = treeOf({ 'usr/src/app/new/file': 'given' });
    const script = 'cat seed.txt new/file ~/go/module; rm seed.txt ~/go/module; echo -n " $PWD"';
    assert.equal(await printed(environment, script, { files }), 'seedgivenkept /usr/src/app');
    assert.deepEqual([readFiles(folder), readFiles(cache)], [{ 'seed.txt': 'seed' }, { module: 'kept' }]);
  });

  it("runs in an image's unpacked root, with its variables, folder and users", async () => {
    const root = unpackedRoot({ 'etc/passwd': 'dev:x:1000:1001::/home/dev:/bin/bash\n' });
    const script =
      'echo "$(cat seed.txt) $FLAGS $UID $GROUPS $HOME"; echo changed > seed.txt; [ -e /usr ] || echo bare';
    assert.equal(await printed({ root }, script, { user: 'dev' }), 'seed a=b 1000 1001 /home/dev\nbare\n');
    assert.equal(fs.readFileSync(path.join(root, 'srv/seed.txt'), 'utf8'), 'seed');

    const digests = [(await prepare({ root })).resolved.digest];
    digests.push((await prepare({ root: writeFiles(root, { 'srv/seed.txt': 'other' }) })).resolved.digest);
    fs.writeFileSync(`${root}.json`, JSON.stringify({ config: { WorkingDir: '/srv' } }));
    digests.push((await prepare({ root })).resolved.digest);
    assert.equal(new Set(digests).size, 3);
  });

  it('writes nothing through the links of an environment', async () => {
    const [root, outside] = [unpackedRoot(), temporaryFolder()];
    fs.symlinkSync(outside, path.join(root, 'tests'));
    fs.symlinkSync(`/oldroot${outside}`, path.join(root, 'logs'));
    assert.equal(await printed({ root }, 'cat /tests/file', { files: treeOf({ 'tests/file': 'given' }) }), 'given');
    assert.deepEqual(fs.readdirSync(outside), []);
  });

  it('gives the network to a task that asks for it', async () => {
    const sandbox = await prepare({ selfContained: true });
    assert.ok(await reachesListener('127.0.0.1', (script) => sandbox.run({ ...plainRun, script, network: true })));
  });

  it('says what is wrong with an environment or a task, and blames no submission', async () => {
    await assert.rejects(prepare({ image: 'some/image' }), /Set folder or root under \[environments."t"\]/);
    await assert.rejects(prepare({ root: path.join(temporaryFolder(), 'none') }), /none is not a folder/);
    await assert.rejects(printed({ root: temporaryFolder() }, ':'), /could not run t: .*bash: No such file/);
    await assert.rejects(printed({ folder: seeded() }, ':', { layer: new Map() }), /Dockerfile that must be built/);
    await assert.rejects(printed({ folder: seeded() }, ':', { env: { A: 'a\0--share-net' } }), /zero byte/);
    const root = unpackedRoot();
    fs.writeFileSync(`${root}.json`, '{"config": {"Env": "PATH=/bin"}}');
    await assert.rejects(prepare({ root }), /root.json is not an image's configuration/);
    const others = process.getuid() === 0 ? seeded() : '/usr/share';
    if (process.getuid() === 0) fs.chownSync(path.join(others, 'seed.txt'), 1234, 0);
    await assert.rejects(prepare({ folder: others }), /belongs to another user/);
  });

  it('ends a run with the command that was killed, and the next one clears what it left', async () => {
    const seconds = markedSeconds();
    const s = new Scenario().trial('right');
    await s.score();
    writeFiles(path.join(s.tasks, 'adder'), { 'tests/test.sh': `#!/bin/bash\nsleep ${seconds}\n` });
    const args = [MAIN, 'rerun', '--replay-all', '--executor', 'bubblewrap'];
    const command = spawn(process.execPath, args, { cwd: s.workspace, stdio: 'ignore' });
    await eventually('the run starts', () => sleepers(seconds) > 0).finally(() => command.kill('SIGKILL'));
    await once(command, 'exit');
    await eventually('the run ends', () => sleepers(seconds) === 0);

    const leftBy = (pid: number) =>
      [os.tmpdir(), ...Object.values(findCgroupParents().folders)]
        .flatMap((folder) => fs.readdirSync(folder))
        .filter((name) => new RegExp(`^rescore-sandbox-\\d+-${pid}-`).test(name));
    await prepare({ selfContained: true });
    assert.deepEqual(leftBy(command.pid), []);
    await eventually("this process's own are gone", () => leftBy(process.pid).length === 0);
  });
});

describe('bubblewrap on other machines', () => {
  before(function () {
    requires(this, process.platform === 'linux', 'bubblewrap needs Linux');
  });

  it('says how to get a bwrap that has overlays', async () => {
    const PATH = writeFiles(temporaryFolder(), { bwrap: '#!/bin/sh\necho bubblewrap 0.8.0\n' });
    const check = () => withEnv({ PATH }, () => bubblewrapExecutor().check());
    assert.match((await check()).detail, /bwrap is not on the PATH/);
    spawnSync('chmod', ['+x', path.join(PATH, 'bwrap')]);
    assert.match((await check()).detail, /^bubblewrap 0.8.0 has no overlays. Install bubblewrap 0.11/);
  });

  it('limits a run in a delegated version 2 hierarchy, here made of plain files', () => {
    const mount = writeFiles(temporaryFolder(), {
      'cgroup.controllers': 'cpu memory pids',
      'app.slice/cgroup.procs': '',
      'app.slice/cgroup.subtree_control': 'memory pids\n',
      membership: '0::/app.slice/terminal.scope\n',
    });
    const cgroup = new Cgroup(findCgroupParents(mount, path.join(mount, 'membership')), 'run');
    const folder = path.join(mount, 'app.slice/run');
    assert.deepEqual(cgroup.create({ memoryMb: 1, cpus: 2 }), [path.join(folder, 'cgroup.procs')]);
    assert.deepEqual(readFiles(folder), { 'memory.max': '1048576', 'memory.swap.max': '0', 'pids.max': '8192' });
    assert.equal(cgroup.ranOutOfMemory(), false);
    writeFiles(folder, { 'memory.events': 'oom 1\noom_kill 1\n' });
    assert.equal(cgroup.ranOutOfMemory(), true);
  });
});
