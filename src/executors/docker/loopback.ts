import { type FileTree, fileOf } from '../../support/tree.js';

// For `--network none`, an engine before Docker 26 starts its own large program twice more, which costs as much as both
// copies of a run's files. With `NetworkDisabled` it leaves the container's network namespace as the runtime made it,
// with only a loopback device. What the engine would have set up in that namespace is then given here.

const HOSTS = [
  '127.0.0.1\tlocalhost',
  '::1\tlocalhost ip6-localhost ip6-loopback',
  'fe00::0\tip6-localnet',
  'ff00::0\tip6-mcastprefix',
  'ff02::1\tip6-allnodes',
  'ff02::2\tip6-allrouters',
];

export const LOOPBACK_FILES: FileTree = new Map([
  ['etc/hosts', fileOf(`${HOSTS.join('\n')}\n`)],
  // An address kept for examples. Like the engine's own, it is unreachable, where an empty file would mean localhost.
  ['etc/resolv.conf', fileOf('nameserver 192.0.2.1\n')],
]);

export const LOOPBACK_SYSCTLS = { 'net.ipv6.conf.all.disable_ipv6': '1' };

/** Whether the runs of one engine skip its network set-up. */
export interface LoopbackChoice {
  byOurselves: boolean;
}

/** Docker 26 sets up another network, Podman has lower numbers, and other runtimes need the engine to raise the device. */
export function loopbackChoiceFor(engine: { ServerVersion?: string; DefaultRuntime?: string }): LoopbackChoice {
  const major = Number.parseInt(engine.ServerVersion ?? '', 10);
  return { byOurselves: major >= 20 && major < 26 && engine.DefaultRuntime === 'runc' };
}

/** A kernel without IPv6 lacks the setting, and the container is then not started. */
export function refusesLoopback(error: unknown): boolean {
  return error instanceof Error && error.message.includes('disable_ipv6');
}
