import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { dockerExecutor } from '../../src/executors/docker/index.js';
import { PID_SCOPE } from '../../src/support/leftovers.js';
import { rescore } from '../support/cli.js';
import { docker, requiresDocker, TEST_IMAGE } from '../support/docker.js';
import { editFile, temporaryFolder, writeFiles } from '../support/files.js';
import { startRegistry } from '../support/registry.js';
import { loosening, reworded, Scenario } from '../support/scenario.js';
import { executorConformance } from './conformance.js';

const recipe = `FROM ${TEST_IMAGE}\nWORKDIR /app\nCOPY repo /app\n`;
const plain = { files: new Map(), outputFolder: '/logs/verifier', env: {}, network: false, timeoutSeconds: 60 };

const ourContainers = (): string =>
  docker('ps', '-a', '--format', '{{.State}}', '-f', `label=rescore.pid=${process.pid}`);

/** A scenario whose task names an image that is built here. */
function inImage(image: string, task = {}) {
  const s = new Scenario({ toml: { environment: { docker_image: image } }, ...task });
  const build = () =>
    docker('build', '-q', '-t', image, writeFiles(path.join(s.tasks, 'adder/environment'), { Dockerfile: recipe }));
  build();
  return { s, build };
}

describe('the docker executor', () => {
  before(function () {
    requiresDocker(this);
  });

  describe('conformance', () => {
    const build = () => writeFiles(temporaryFolder(), { Dockerfile: recipe, 'repo/seed.txt': 'seed' });
    executorConformance(
      async () => ({ executor: dockerExecutor(), environment: { task: 't', build: build(), overridden: false } }),
      { isolated: true },
    );
  });

  it("applies the task's user and processor limit", async () => {
    const sandbox = await dockerExecutor().prepare({ task: 't', image: TEST_IMAGE, overridden: false });
    const script =
      'echo $UID > /logs/verifier/user; cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us 2>/dev/null';
    const { files, log } = await sandbox.run({ ...plain, script, user: '1234', cpus: 0.5 });
    assert.deepEqual([files.get('user').content.toString(), log.toString().split(/\s/)[0]], ['1234\n', '50000']);
    assert.equal((await sandbox.run({ ...plain, script: 'true', cpus: 4096 })).exitCode, 0);
  });

  it('runs nothing before its turn or after it', async () => {
    const sandbox = await dockerExecutor().prepare({ task: 't', image: TEST_IMAGE, overridden: false });
    const states = [];
    const turn = {
      begin: () => delay(200).then(() => void states.push(ourContainers())),
      end: () => states.push(ourContainers()),
    };
    const spec = { ...plain, script: 'sleep 30 & echo 1 > /logs/verifier/one' };
    const { ending, files } = await sandbox.run(spec, undefined, turn);
    assert.deepEqual([states, ending, [...files.keys()]], [['created', 'exited'], 'exited', ['one']]);
  });

  it('never starts a run that was set up and is then not wanted, and leaves nothing of it', async () => {
    const { s } = inImage('rescore-test:withdrawn');
    s.finding('wording', loosening).set('policy', 'repeats = 1');
    for (const name of 'abcdefghij') s.trial(name, { prelude: `// ${name}` });
    await s.trial('z', reworded).tag('z', 'none');
    const { executed, findings } = await s.rerun({ executor: 'docker', jobs: 1 });
    assert.equal(findings[0].state, 'rejected');
    assert.ok(executed < 2 + 2 + 10, `${executed} runs`);
    const endings = await s.use((audit) => audit.receiptStore.receipts('adder').map(({ ending }) => ending));
    assert.deepEqual([endings, ourContainers()], [Array(executed).fill('exited'), '']);
  });

  it('clears the containers of a command that was killed, and leaves none of its own', async () => {
    const labels = ['--label', `rescore.host=${PID_SCOPE}`, '--label', 'rescore.pid=4194305'];
    const orphan = docker('create', ...labels, TEST_IMAGE, 'sleep', '1');
    await dockerExecutor().prepare({ task: 't', image: TEST_IMAGE, overridden: false });
    assert.equal(docker('ps', '-aq', '--filter', `id=${orphan}`), '');
    assert.equal(docker('ps', '-aq', '--filter', `label=rescore.pid=${process.pid}`), '');
  });

  it('corrects a score in the published image, and lets it lapse when the image changes', async () => {
    const { s, build } = inImage('rescore-test:published');
    await s
      .trial('reworded', reworded)
      .finding('wording', loosening)
      .set('policy', 'repeats = 2')
      .tag('reworded', 'defect');
    await s.rerun({ executor: 'docker' });
    assert.deepEqual(await s.passes(), [0, 1, 1]);
    assert.doesNotMatch((await s.score()).notes.join(), /not the published one/);
    const withoutEngine = rescore(s.workspace, ['score', '--json'], {
      DOCKER_HOST: `unix://${temporaryFolder()}/none.sock`,
    });
    assert.equal(withoutEngine.json.rows[0].corrected_passes, 1);

    writeFiles(s.tasks, { 'adder/environment/repo/new.txt': 'new' });
    build();
    assert.deepEqual(await s.passes(), [0, 0, 0]);
  });

  it("builds a verifier's Dockerfile that does more than copy, on the image that audit.toml gives", async () => {
    const { s } = inImage('rescore-test:stand-in');
    const folder = path.join(s.tasks, 'adder');
    s.trial('right').set('environments.adder', 'image = "rescore-test:stand-in"');
    writeFiles(folder, {
      'tests/Dockerfile': 'FROM published.invalid/image\nCOPY . /tests\nRUN echo built > /marker\n',
    });
    editFile(path.join(folder, 'tests/test.sh'), (text) =>
      text.replace('cd "$APP_DIR"', 'cat /marker && cd "$APP_DIR"'),
    );
    const { replays, problems } = await s.rerun({ executor: 'docker', replayAll: true });
    assert.deepEqual([problems, replays[0].state], [[], 'reproduced']);
    assert.equal(await s.use((audit) => audit.receiptStore.receipts('adder')[0].environment.published), false);
  });

  it('unfolds a changed file whole once the image is at hand', async () => {
    const lines = Array.from({ length: 20 }, (_unused, line) => `// line ${line}\n`).join('');
    const task = {
      repo: { 'src/lib.mjs': 'export {};\n', 'test/old.test.mjs': lines },
      hidden: { 'test/old.test.mjs': `${lines}test('adds', () => {});\n` },
      f2p: ['adds'],
    };
    const { s } = inImage('rescore-test:existing', task);
    await s.trial('right').finding('edit', {}).score();
    const { folder, partial } = rescore(s.workspace, ['finding', 'edit', 'edit', '--json']).json;
    assert.deepEqual(
      [partial, fs.readFileSync(path.join(folder, 'hidden/test/old.test.mjs'), 'utf8')],
      [[], task.hidden['test/old.test.mjs']],
    );
  });

  it('pulls a missing image with progress, and says what to do when it cannot', async () => {
    const registry = await startRegistry();
    const said = [];
    const prepare = (name: string) =>
      dockerExecutor().prepare({ task: 't', image: `${registry.host}/${name}:1`, overridden: false }, (message) =>
        said.push(message),
      );
    try {
      assert.equal(
        (await prepare('present')).resolved.digest,
        docker('images', '-q', '--no-trunc', `${registry.host}/present`),
      );
      assert.match(said.join('\n'), /pulling .*present:1: \d+ of 4 MB/);
      await assert.rejects(prepare('absent'), /could not be pulled[\s\S]*\[environments."t"\]/);
    } finally {
      registry.close();
    }
  });
});

describe('without a Docker engine', () => {
  it('rerun says what to do, and verifies nothing', async () => {
    const s = new Scenario().trial('reworded', reworded).finding('wording', loosening);
    await s.score();
    const { status, stderr, json } = rescore(s.workspace, ['rerun', '--json'], {
      DOCKER_HOST: `unix://${temporaryFolder()}/none.sock`,
    });
    assert.deepEqual([status, json.executed, json.findings[0].state], [1, 0, 'unverified']);
    assert.match(stderr, /No Docker engine answers.*Start Docker or Podman/);
  });
});
