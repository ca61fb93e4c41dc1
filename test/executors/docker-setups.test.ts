import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { dockerExecutor } from '../../src/executors/docker/index.js';
import { loginFor } from '../../src/executors/docker/logins.js';
import { docker, requiresDocker, TEST_IMAGE } from '../support/docker.js';
import { temporaryFolder, treeOf, writeFiles } from '../support/files.js';
import { OWN_ARCHITECTURE, startRegistry } from '../support/registry.js';
import { plainRun, withEnv } from './support.js';

const prepare = (fields: object) => dockerExecutor().prepare({ task: 't', overridden: false, ...fields });
const configured = (config: object) => ({
  DOCKER_CONFIG: writeFiles(temporaryFolder(), { 'config.json': JSON.stringify(config) }),
});
const printed = async (sandbox, script: string, more = {}) =>
  (await sandbox.run({ ...plainRun, script, ...more })).log.toString().trim();

describe('Docker as people have it', () => {
  let registry: Awaited<ReturnType<typeof startRegistry>>;
  before(function () {
    requiresDocker(this);
  });
  afterEach(() => registry?.close());

  describe('a build', () => {
    it('uses BuildKit, leaves out what is ignored, and keeps links, modes and empty folders', async () => {
      const build = writeFiles(temporaryFolder(), {
        Dockerfile: `FROM ${TEST_IMAGE}\nCOPY . /srv\nCOPY --chmod=755 tool /tool\nRUN --mount=target=/context cp /context/tool /copy\n`,
        '.dockerignore': '# stale\r\n*.cache\r\nout\r\n!out/kept\r\n',
        ...Object.fromEntries(['tool', 'a.cache', 'deep/b.cache', 'out/gone', 'out/kept'].map((name) => [name, 'x'])),
      });
      fs.mkdirSync(path.join(build, 'empty'));
      fs.symlinkSync('/not/on/the/host', path.join(build, 'link'));
      fs.chmodSync(path.join(build, 'tool'), 0o640);
      const script = 'cd /srv; echo * */*; [ -L link -a -x /tool -a -f /copy ] && ls -l tool | head -c 10';
      assert.equal(
        await printed(await prepare({ build }), script),
        'Dockerfile deep empty link out tool deep/b.cache out/kept\n-rw-r-----',
      );
    });

    it("leaves out what a verifier's own context ignores", async () => {
      const Dockerfile = 'ARG RESCORE_BASE\nFROM $RESCORE_BASE\nCOPY . /srv\n';
      const layer = treeOf({ Dockerfile, '.dockerignore': '*.cache', 'a.cache': '', kept: '' });
      const sandbox = await prepare({ image: docker('images', '-q', TEST_IMAGE) });
      assert.equal(await printed(sandbox, 'cd /srv; echo *', { layer }), 'Dockerfile kept');
    });

    it('says what a failed step printed, and what is wrong with a Dockerfile', async () => {
      const building = (step: string) =>
        prepare({ build: writeFiles(temporaryFolder(), { Dockerfile: `FROM ${TEST_IMAGE}\n${step}\n` }) });
      await assert.rejects(building('RUN echo no $((6 * 7)); exit 3'), /did not build[\s\S]*no 42/);
      await assert.rejects(building('COPPY a b'), /did not build.*COPPY/);
    });
  });

  describe('a login', () => {
    const login = 'wren:made:up';

    it('is the one that docker login stored, for a pull and for the base of a build', async () => {
      registry = await startRegistry({ login, lists: { base: [OWN_ARCHITECTURE] } });
      const image = `${registry.host}/present:1`;
      await withEnv(configured({ auths: { 'elsewhere.test': { auth: btoa('other:secret') } } }), async () => {
        await assert.rejects(prepare({ image }), /could not be pulled.*no basic auth/);
        await promisify(execFile)('docker', ['login', '-u', 'wren', '-p', 'made:up', registry.host]);
        const { resolved } = await prepare({ image });
        assert.equal(resolved.registryDigest, `${registry.host}/present@${registry.digests.present}`);
        assert.equal(resolved.digest, docker('images', '-q', '--no-trunc', image));
        await prepare({
          build: writeFiles(temporaryFolder(), { Dockerfile: `FROM ${registry.host}/base:1\nENV A=1` }),
        });
      });
      assert.deepEqual([...registry.logins], [login]);
    });

    it('comes from a credential helper, whose absence stops only a private pull', async () => {
      registry = await startRegistry({ login });
      const image = `${registry.host}/present:1`;
      const bin = writeFiles(temporaryFolder(), {
        'docker-credential-made-up': `#!/bin/sh\n[ "$1 $(cat)" = "get ${registry.host}" ] && echo '{"Username":"wren","Secret":"made:up"}'`,
      });
      fs.chmodSync(path.join(bin, 'docker-credential-made-up'), 0o755);
      await withEnv(configured({ credsStore: 'absent', credHelpers: { [registry.host]: 'made-up' } }), async () => {
        await assert.rejects(prepare({ image }), /docker-credential-made-up is not on the PATH/);
        await withEnv({ PATH: `${bin}:${process.env.PATH}` }, () => prepare({ image }));
        registry.close();
        registry = await startRegistry();
        await prepare({ image: `${registry.host}/present:1` });
      });
    });

    it("for Docker Hub is found under the Hub's old address, and goes nowhere else", () =>
      withEnv(configured({ auths: { 'https://index.docker.io/v1/': { auth: btoa(login) } } }), async () => {
        const names = ['debian:12', 'team/app', 'docker.io/team/app', 'localhost/app', 'other.test/app'];
        const passwords = await Promise.all(names.map(async (name) => (await loginFor(name))?.password));
        assert.deepEqual(passwords, ['made:up', 'made:up', 'made:up', undefined, undefined]);
      }));
  });

  it('takes the engine from a context, in the order of the docker command', async () => {
    const [engine, nowhere] = [process.env.DOCKER_HOST, `unix://${temporaryFolder()}/none.sock`];
    const check = async (env = {}) => (await withEnv(env, () => dockerExecutor().check())).detail;
    await withEnv({ ...configured({}), DOCKER_HOST: '' }, async () => {
      docker('context', 'create', 'up', '--docker', `host=${engine}`);
      docker('context', 'create', 'down', '--docker', `host=${nowhere}`);
      docker('context', 'use', 'up');
      assert.match(await check(), /^engine .*, context up$/);
      assert.equal(await printed(await prepare({ image: TEST_IMAGE }), 'echo ran'), 'ran');
      assert.match(await check({ DOCKER_CONTEXT: 'down' }), /No Docker engine answers .*the context "down"/);
      assert.match(await check({ DOCKER_CONTEXT: 'down', DOCKER_HOST: engine }), /^engine [^,]*$/);
      assert.match(await check({ DOCKER_CONTEXT: 'gone' }), /context "gone" is not in/);
      writeFiles(process.env.DOCKER_CONFIG, { 'config.json': '{"auths": secret' });
      assert.match(await check(), /^\S+config.json is not valid JSON, or holds no object. Mend it, or move it away.$/);
    });
  });

  it('pulls and builds for the platform that is asked for', async () => {
    registry = await startRegistry({ lists: { both: [OWN_ARCHITECTURE, 'riscv64'] } });
    const image = `${registry.host}/both:1`;
    const architectureOf = ({ resolved }) => docker('image', 'inspect', '-f', '{{.Architecture}}', resolved.digest);
    const own = await prepare({ image });
    const other = await prepare({ image, platform: 'linux/riscv64' });
    assert.deepEqual([own, other].map(architectureOf), [OWN_ARCHITECTURE, 'riscv64']);
    assert.deepEqual(
      [other.resolved.platform, own.resolved.registryDigest],
      ['linux/riscv64', `${registry.host}/both@${registry.digests.both}`],
    );
    const build = writeFiles(temporaryFolder(), { Dockerfile: 'FROM scratch\nCOPY Dockerfile /\n' });
    const built = await withEnv({ DOCKER_DEFAULT_PLATFORM: 'linux/s390x' }, () => prepare({ build }));
    assert.equal(architectureOf(built), 's390x');
    await assert.rejects(prepare({ image, platform: 'linux/s390x' }), /is for linux\/riscv64, not linux\/s390x/);
    await assert.rejects(
      prepare({ image: `${registry.host}/present:1`, platform: 'linux/s390x' }),
      /not linux\/s390x|s390x/,
    );
  });

  it("uses the image of a benchmark's runner where the engine has it, and else calls its base a stand-in", async () => {
    const fields = { image: TEST_IMAGE, runnerImage: `rescore-test:runner-${process.pid}` };
    const used = async () => (({ reference, published }) => [reference, published])((await prepare(fields)).resolved);
    assert.deepEqual(await used(), [TEST_IMAGE, false]);
    docker('tag', TEST_IMAGE, fields.runnerImage);
    assert.deepEqual(await used(), [fields.runnerImage, true]);
    docker('rmi', fields.runnerImage);
  });
});
