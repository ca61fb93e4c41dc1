import assert from 'node:assert/strict';
import { runContainer } from '../../src/executors/docker/container.js';
import { connect } from '../../src/executors/docker/engine.js';
import { loopbackChoiceFor } from '../../src/executors/docker/loopback.js';
import { docker, requiresDocker, TEST_IMAGE } from '../support/docker.js';
import { plainRun } from './support.js';

const setting = (byOurselves: boolean) => ({ image: TEST_IMAGE, engineCpus: 1, loopback: { byOurselves } });

describe("a container's loopback network", () => {
  it('is left to an engine that sets up another one, or that needs to set it up', () => {
    const engines = [
      ['20.10.24+dfsg1', 'runc'],
      ['25.0.5', 'runc'],
      ['26.0.0', 'runc'],
      ['24.0.7', 'runsc'],
      ['5.2.1', 'runc'],
      ['dev', 'runc'],
    ];
    assert.deepEqual(
      engines.map(
        ([ServerVersion, DefaultRuntime]) => loopbackChoiceFor({ ServerVersion, DefaultRuntime }).byOurselves,
      ),
      [true, true, false, false, false, false],
    );
  });

  describe('in a real engine', () => {
    before(function () {
      requiresDocker(this);
    });

    it('is the same as that of "docker run --network none", for any user', async () => {
      const serve = `const server = net.createServer((socket) => socket.end()).listen(80, 'localhost', () =>
  net.connect(80, 'localhost').on('close', (failed) => server.close(() => console.log(server.listening, failed))));`;
      const script = `cat /etc/hosts /proc/net/route /proc/net/if_inet6; ls /sys/class/net; node -e "${serve}"`;
      const { byOurselves } = loopbackChoiceFor(await connect().info());
      const { log } = await runContainer(connect(), setting(byOurselves), { ...plainRun, script, user: '1234' });
      const bare = docker('run', '--rm', '--network', 'none', '--user', '1234', TEST_IMAGE, 'bash', '-c', script);
      assert.equal(log.toString().trim(), bare);
      assert.match(bare, /^lo\nfalse false$/m);
    });

    it('is left to the engine once its kernel has refused the setting for IPv6', async () => {
      const client = connect();
      const create = client.createContainer.bind(client);
      const disabled = [];
      client.createContainer = (options) => {
        disabled.push(options.NetworkDisabled);
        // As on a kernel without IPv6, the setting's file is missing.
        if (options.HostConfig.Sysctls) options.HostConfig.Sysctls = { 'net.ipv6.conf.absent.disable_ipv6': '1' };
        return create(options);
      };
      const shared = setting(true);
      for (const word of ['first', 'second']) {
        const { log } = await runContainer(client, shared, { ...plainRun, script: `echo ${word}` });
        assert.equal(log.toString(), `${word}\n`);
      }
      assert.deepEqual(disabled, [true, undefined, undefined]);
      assert.equal(docker('ps', '-aq', '--filter', `label=rescore.pid=${process.pid}`), '');
    });
  });
});
