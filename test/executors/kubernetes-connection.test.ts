import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { CappedLog } from '../../src/executors/capped-log.js';
import { execute } from '../../src/executors/kubernetes/exec.js';
import { kubernetesExecutor } from '../../src/executors/kubernetes/index.js';
import { Disruption } from '../../src/executors/kubernetes/pod-state.js';
import { temporaryFolder, writeFiles } from '../support/files.js';
import { withEnv } from './support.js';

describe('the connection to a cluster', () => {
  let server: http.Server, address: string, asked: string[], busy: number;
  before(async () => {
    server = http.createServer(async (request, response) => {
      const { namespace, verb, subresource = '' } = (await json(request)).spec.resourceAttributes;
      const reply = (status: number, body: object) =>
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
      if (busy-- > 0) return reply(429, { message: 'Too many requests' });
      asked.push(`${request.headers.authorization} ${namespace} ${verb} ${subresource}`.trim());
      return reply(201, { spec: {}, status: { allowed: true } });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    address = `127.0.0.1:${server.address().port}`;
  });
  after(() => server.close().closeAllConnections());
  beforeEach(() => {
    [asked, busy] = [[], 0];
  });

  const config = (name: string, user: object, server = `http://${address}`) =>
    JSON.stringify({
      'current-context': name,
      contexts: [{ name, context: { cluster: 'one', user: 'me', namespace: name } }],
      clusters: [{ name: 'one', cluster: { server } }, { name: 'unfinished' }],
      users: [{ name: 'me', user }],
    });
  const check = (files: Record<string, string | Buffer>, list: string[], folder = temporaryFolder()) => {
    writeFiles(folder, files);
    const KUBECONFIG = list.map((name) => path.join(folder, name)).join(path.delimiter);
    return withEnv({ KUBECONFIG }, () => kubernetesExecutor().check());
  };

  it('takes the first current context and the first entry of each name, past missing and empty files', async () => {
    const files = {
      empty: '',
      first: config('audits', { token: 'a' }, address),
      second: config('production', { token: 'b' }),
    };
    assert.equal(
      (await check(files, ['absent', 'empty', 'first', 'second'])).detail,
      `namespace audits at http://${address}`,
    );
    assert.ok(asked.includes('Bearer a audits create exec'), `${asked}`);
  });

  it('reads a token file beside the kubeconfig', async () => {
    await check({ 'kube/config': config('audits', { tokenFile: 'token' }), 'kube/token': 'kept\n' }, ['kube/config']);
    assert.match(asked[0], /^Bearer kept /);
  });

  it('reads a kubeconfig and a token that PowerShell wrote as UTF-16', async () => {
    const utf16 = (text: string) => Buffer.from(`\ufeff${text}\r\n`, 'utf16le');
    await check({ config: utf16(config('audits', { tokenFile: 'token' })), token: utf16('kept') }, ['config']);
    assert.match(asked[0], /^Bearer kept audits /);
  });

  it('refuses a namespace that was typed as a number, and does not take the default one', async () => {
    const typed = config('audits', { token: 'a' }).replace('"namespace":"audits"', '"namespace":2026');
    assert.match((await check({ config: typed }, ['config'])).detail, /namespace of the context "audits" is not text/);
    assert.deepEqual(asked, []);
  });

  it('names a context that is not there', async () => {
    const typed = config('audits', { token: 'a' }).replace('"current-context":"audits"', '"current-context":"gone"');
    assert.match((await check({ config: typed }, ['config'])).detail, /no cluster for the context "gone".*are: audits/);
  });

  it('runs a credential plug-in once, and tells it what is wanted', async () => {
    const folder = temporaryFolder();
    const script = `echo "$KUBERNETES_EXEC_INFO" >> "$CALLS"; echo '{"status": {"token": "fresh"}}'`;
    const [apiVersion, calls] = ['client.authentication.k8s.io/v1', path.join(folder, 'calls')];
    const env = [{ name: 'CALLS', value: calls }];
    const exec = {
      apiVersion,
      command: 'sh',
      args: ['-c', script],
      env,
      provideClusterInfo: true,
      interactiveMode: 'Never',
    };
    await check({ config: config('audits', { exec }) }, ['config'], folder);
    assert.ok(asked.length > 1 && asked.every((one) => one.startsWith('Bearer fresh ')), `${asked}`);
    assert.deepEqual(JSON.parse(fs.readFileSync(calls, 'utf8')), {
      apiVersion,
      kind: 'ExecCredential',
      spec: { interactive: false, cluster: { server: `http://${address}` } },
    });
  });

  it('names a plug-in that is missing', async () => {
    const exec = { command: './absent', installHint: 'Install it.' };
    assert.match(
      (await check({ config: config('audits', { exec }) }, ['config'])).detail,
      /plug-in .*absent.*ENOENT.*Install it/,
    );
  });

  it('asks a busy server again', async () => {
    busy = 10;
    assert.equal((await check({ config: config('audits', { token: 'a' }) }, ['config'])).available, true);
  });

  describe('at the time limit of a run', () => {
    const reason = new Error('timed out');
    const run = (answers: boolean, refusals = 0) => {
      const socket = Object.assign(new EventEmitter(), { ping: () => answers && socket.emit('pong'), terminate() {} });
      let left = refusals;
      const exec = async () => (left-- > 0 ? Promise.reject({ message: 'Unexpected server response: 429' }) : socket);
      const options = {
        output: new CappedLog(),
        signal: new AbortController().signal,
        timeLimit: { seconds: 0, reason },
      };
      return execute({ cluster: { exec: { exec } }, name: 'pod' }, 'sleep 9', options);
    };

    it('blames the run if the stream answers, however long the server was busy', () =>
      assert.rejects(run(true, 1), reason));
    it('blames the cluster if the stream is dead', () => assert.rejects(run(false), Disruption));
  });
});
