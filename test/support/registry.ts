// A local registry that serves one image, `present`, with a 4 MB layer.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { packTree } from '../../src/executors/tar.js';
import { digestOf } from '../../src/support/digest.js';
import { treeOf } from './files.js';

export async function startRegistry() {
  const blobs = new Map<string, Buffer>();
  const described = (type: string, content: Buffer) => {
    blobs.set(digestOf(content), content);
    return { mediaType: `application/vnd.docker.${type}`, size: content.length, digest: digestOf(content) };
  };
  const layer = await packTree(treeOf({ noise: randomBytes(4e6) }));
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const config = { architecture, os: 'linux', config: {}, rootfs: { type: 'layers', diff_ids: [digestOf(layer)] } };
  const mediaType = 'application/vnd.docker.distribution.manifest.v2+json';
  const manifest = JSON.stringify({
    schemaVersion: 2,
    mediaType,
    config: described('container.image.v1+json', Buffer.from(JSON.stringify(config))),
    layers: [described('image.rootfs.diff.tar.gzip', gzipSync(layer))],
  });

  const server = http.createServer(async ({ url }, response) => {
    const blob = blobs.get(url.split('/').at(-1));
    if (url.startsWith('/v2/present/manifests/')) {
      const headers = {
        'content-type': mediaType,
        'content-length': manifest.length,
        'docker-content-digest': digestOf(manifest),
      };
      response.writeHead(200, headers).end(manifest);
    } else if (blob) {
      // In two halves, so that the engine has progress to report.
      response.writeHead(200, { 'content-length': blob.length }).write(blob.subarray(0, blob.length >> 1));
      await delay(300);
      response.end(blob.subarray(blob.length >> 1));
    } else response.writeHead(url === '/v2/' ? 200 : 404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { host: `127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
