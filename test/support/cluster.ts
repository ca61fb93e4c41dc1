import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../../src/support/digest.js';
import { temporaryFolder, writeFiles } from './files.js';
import { requires } from './requirements.js';

/** Set only by with-cluster, so that these tests never touch a cluster of the developer's. */
export const NODE_IP = process.env.TEST_CLUSTER_NODE_IP;
const ADMIN = process.env.KUBECONFIG;

export function requiresCluster(context: Mocha.Context): void {
  requires(context, !!NODE_IP, 'there is no test cluster; run this file under test/support/with-cluster, on Linux');
}

export function kubectl(args: string, input?: string): string {
  const options = { encoding: 'utf8', stdio: 'pipe', input } as const;
  return execFileSync('kubectl', ['--kubeconfig', ADMIN, ...args.split(' ')], options).trim();
}

export function ctr(...args: string[]): string {
  return execFileSync('ctr', ['--namespace', 'k8s.io', 'images', ...args], { encoding: 'utf8', stdio: 'pipe' });
}

/** Puts an image of these folders, one to a layer, on the node. Returns its id. */
export function loadImage(name: string, roots: string[], config = {}): string {
  const folder = temporaryFolder();
  const layers = roots.map((root, index) => {
    execFileSync('tar', ['-C', root, '-cf', path.join(folder, `${index}.tar`), ...fs.readdirSync(root)]);
    return `${index}.tar`;
  });
  const image = JSON.stringify({
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    os: 'linux',
    config: { Env: ['PATH=/bin'], WorkingDir: '/app', ...config },
    rootfs: { type: 'layers', diff_ids: layers.map((layer) => digestOf(fs.readFileSync(path.join(folder, layer)))) },
  });
  const manifest = JSON.stringify([{ Config: 'config.json', RepoTags: [name], Layers: layers }]);
  writeFiles(folder, { 'config.json': image, 'manifest.json': manifest });
  execFileSync('tar', ['-cf', 'image.tar', 'config.json', 'manifest.json', ...layers], { cwd: folder });
  ctr('import', '--no-unpack', path.join(folder, 'image.tar'));
  fs.rmSync(folder, { recursive: true });
  return digestOf(image);
}

/** Makes a namespace, and a kubeconfig for a user who has there only the role that the manual gives. */
export function leastUserOf(namespace: string): string {
  const manual = fs.readFileSync(new URL('../../docs/executors.md', import.meta.url), 'utf8');
  kubectl(`create namespace ${namespace}`);
  kubectl(`label namespace ${namespace} pod-security.kubernetes.io/enforce=baseline`);
  kubectl(`-n ${namespace} apply -f -`, /```yaml\n([^`]*kind: Role\n[^`]*)```/.exec(manual)[1]);
  kubectl(`-n ${namespace} create serviceaccount auditor`);
  kubectl(`-n ${namespace} create rolebinding auditor --role rescore --serviceaccount ${namespace}:auditor`);
  const config = JSON.parse(kubectl('config view --raw -o json'));
  config.users[0].user = { token: kubectl(`-n ${namespace} create token auditor`) };
  config.contexts[0].context.namespace = namespace;
  return path.join(writeFiles(temporaryFolder(), { kubeconfig: JSON.stringify(config) }), 'kubeconfig');
}
