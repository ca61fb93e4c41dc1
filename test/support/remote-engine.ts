// A Docker engine of its own behind TLS, and an ssh server in front of it, both on loopback.
import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { eventually } from '../executors/support.js';
import { temporaryFolder, writeFiles } from './files.js';

const shell = (script: string, cwd: string) => execFileSync('bash', ['-ec', script], { cwd, stdio: 'pipe' });

async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A folder with a new authority's `ca.pem`, and a `cert.pem` and `key.pem` that serve for either end. */
export function certificates(): string {
  const folder = temporaryFolder();
  const request = 'openssl req -x509 -days 1 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256';
  shell(
    `${request} -subj /CN=authority -keyout ca.key -out ca.pem
${request} -subj /CN=party -CA ca.pem -CAkey ca.key -keyout key.pem -out cert.pem -addext subjectAltName=IP:127.0.0.1`,
    folder,
  );
  return folder;
}

export async function startRemoteEngine() {
  const [folder, certs] = [temporaryFolder(), certificates()];
  const [tlsPort, sshPort] = [await freePort(), await freePort()];
  const socket = path.join(folder, 'docker.sock');
  shell('for key in host other user; do ssh-keygen -q -t ed25519 -N "" -f $key; done; mkdir -p /run/sshd', folder);
  writeFiles(folder, {
    sshd_config: `ListenAddress 127.0.0.1:${sshPort}\nHostKey ${folder}/host\nAuthorizedKeysFile ${folder}/user.pub
StrictModes no\nPidFile none\nPasswordAuthentication no\nUsePAM yes\nSetEnv HOME=${folder}\n`,
  });
  const dockerd = `dockerd --host unix://${socket} --host tcp://127.0.0.1:${tlsPort} --tlsverify --tlscacert ${certs}/ca.pem
--tlscert ${certs}/cert.pem --tlskey ${certs}/key.pem --data-root ${folder}/data --exec-root ${folder}/exec
--pidfile ${folder}/pid --bridge=none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false`;
  const servers: ChildProcess[] = [
    // Its disk is in a mount namespace of its own, where the tests cannot see it.
    spawn(
      'unshare',
      ['--mount', 'sh', '-ec', `mkdir data; mount -t tmpfs data data; exec ${dockerd.replaceAll('\n', ' ')}`],
      {
        cwd: folder,
        stdio: 'ignore',
      },
    ),
    spawn('/usr/sbin/sshd', ['-D', '-f', path.join(folder, 'sshd_config')], { stdio: 'ignore' }),
  ];
  const ended = servers.map((server) => once(server, 'exit'));
  const stop = async () => {
    for (const server of servers) server.kill();
    await Promise.all(ended);
  };
  await eventually(
    'the engine answers',
    () => spawnSync('docker', ['-H', `unix://${socket}`, 'version']).status === 0,
  ).catch((error) => stop().then(() => Promise.reject(error)));

  return {
    stop,
    load: (root: string, image: string) =>
      shell(`tar -c . | docker -H unix://${socket} import -c 'ENV PATH=/bin' -c 'WORKDIR /app' - ${image}`, root),
    tls: { DOCKER_HOST: `tcp://127.0.0.1:${tlsPort}`, DOCKER_TLS_VERIFY: 'true', DOCKER_CERT_PATH: certs },
    /** The variables of a user who knows this key for the host, and whose own settings would accept any. */
    ssh(knownKey?: 'host' | 'other') {
      const home = temporaryFolder();
      const key = knownKey && fs.readFileSync(path.join(folder, `${knownKey}.pub`), 'utf8');
      writeFiles(home, {
        known_hosts: key ? `[127.0.0.1]:${sshPort} ${key}` : '',
        config: `IdentityFile ${folder}/user\nIdentitiesOnly yes\nUserKnownHostsFile ${home}/known_hosts\nStrictHostKeyChecking no\n`,
        // ssh finds its settings through the user's account, not through HOME.
        ssh: `#!/bin/sh\nexec /usr/bin/ssh -F ${home}/config "$@"\n`,
      });
      fs.chmodSync(path.join(home, 'ssh'), 0o755);
      return { DOCKER_HOST: `ssh://root@127.0.0.1:${sshPort}${socket}`, PATH: `${home}:${process.env.PATH}` };
    },
  };
}
