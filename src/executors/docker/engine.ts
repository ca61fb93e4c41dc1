import Docker from 'dockerode';
import { messageOf, UserError } from '../../support/errors.js';

/** A client for the engine that `DOCKER_HOST` names, or the local one. */
export function connect(options: Docker.DockerOptions = {}): Docker {
  // The client library would accept any host key.
  if (process.env.DOCKER_HOST?.startsWith('ssh://')) {
    throw new UserError(
      'DOCKER_HOST is an ssh:// address. Forward its socket with "ssh -L", and name that socket instead.',
    );
  }
  return new Docker(options);
}

export function noEngine(error: unknown): string {
  return (
    `No Docker engine answers at ${process.env.DOCKER_HOST ?? 'the default socket'} (${messageOf(error)}). ` +
    'Start Docker or Podman, or set DOCKER_HOST. For tasks and submissions that you trust, such as the example, ' +
    '--executor process needs no engine.'
  );
}

export function isNotFound(error: unknown): boolean {
  return (error as { statusCode?: number } | null)?.statusCode === 404;
}
