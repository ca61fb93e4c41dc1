// What a cluster of one healthy node cannot be made to show.
import assert from 'node:assert/strict';
import path from 'node:path';
import { pinned } from '../../src/executors/kubernetes/image.js';
import { kubernetesExecutor } from '../../src/executors/kubernetes/index.js';
import { Disruption, fateOf } from '../../src/executors/kubernetes/pod-state.js';
import { temporaryFolder, writeFiles } from '../support/files.js';
import { withEnv } from './support.js';

const digest = `sha256:${'a'.repeat(64)}`;

describe('the kubernetes executor, without a cluster', () => {
  it('blames a run only for its own limits', () => {
    const fate = (status: object) => fateOf({ metadata: {}, status: { phase: 'Failed', ...status } });
    const ended = (reason: string) => ({ containerStatuses: [{ name: 'run', state: { terminated: { reason } } }] });
    const evicted = (message: string) => ({ reason: 'Evicted', message, ...ended('Error') });
    assert.equal(fate({ phase: 'Running' }), undefined);
    assert.equal(fate(ended('OOMKilled')), 'out-of-memory');
    assert.equal(fate(ended('Error')), 'killed');
    const beside = (state: object) => [{ name: 'proxy', state }, ...ended('OOMKilled').containerStatuses];
    assert.equal(fate({ phase: 'Running', containerStatuses: beside({ running: {} }) }), 'out-of-memory');
    assert.equal(fate({ containerStatuses: beside({ terminated: { reason: 'Error' } }) }), 'out-of-memory');
    assert.equal(fate({ reason: 'DeadlineExceeded' }), 'timed-out');
    assert.equal(fate(evicted('Container run exceeded its local ephemeral storage limit "1Gi". ')), 'out-of-disk');
    for (const status of [
      evicted('The node was low on resource: ephemeral-storage. '),
      { reason: 'OutOfcpu' },
      { conditions: [{ type: 'DisruptionTarget', status: 'True' }], ...ended('Error') },
    ])
      assert.ok(fate(status) instanceof Disruption, JSON.stringify(status));
  });

  it('names an image by its digest only where another node could fetch that', () => {
    assert.equal(pinned('python:3.9', `docker.io/library/python@${digest}`), `docker.io/library/python@${digest}`);
    assert.equal(pinned('host:5000/app', `docker-pullable://host:5000/app@${digest}`), `host:5000/app@${digest}`);
    for (const imageId of [digest, `docker.io/library/import-2024-01-01@${digest}`, `host/my-app@${digest}`])
      assert.equal(pinned('app:1', imageId), 'app:1');
  });

  it('identifies an image only if its name has a digest', async () => {
    const identify = (image: string) => kubernetesExecutor().identify({ task: 't', image, overridden: false });
    assert.deepEqual([await identify(`app:1@${digest}`), await identify('app:1')], [digest, undefined]);
  });

  it('says what is wrong with the kubeconfig', async () => {
    const HOME = writeFiles(temporaryFolder(), { broken: 'clusters: [', empty: 'apiVersion: v1\n' });
    const detail = async (name?: string) =>
      (await withEnv({ HOME, KUBECONFIG: name ? path.join(HOME, name) : '' }, () => kubernetesExecutor().check()))
        .detail;
    assert.match(await detail(), /There is no kubeconfig/);
    assert.match(await detail('absent'), /There is no kubeconfig/);
    assert.match(await detail('broken'), /cannot be read/);
    assert.match(await detail('empty'), /has no current-context/);
  });
});
