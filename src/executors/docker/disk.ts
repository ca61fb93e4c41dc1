import type Docker from 'dockerode';
import { watchDisk } from '../disk-watch.js';

/** The engine's own limit on a container's size works only on XFS with quotas, so the size is watched instead. */
export function watchContainerDisk(container: Docker.Container, onExcess: () => void): () => void {
  const withSize = { size: true } as Docker.ContainerInspectOptions;
  return watchDisk(async () => ((await container.inspect(withSize)) as { SizeRw?: number }).SizeRw ?? 0, onExcess);
}
