import { execFileSync, spawnSync } from 'node:child_process';
import { rootWith, USUAL_PROGRAMS } from './programs.js';
import { requires } from './requirements.js';

export const TEST_IMAGE = 'rescore-test:2';

export function docker(...args: string[]): string {
  return execFileSync('docker', args, { encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function engineAnswers(): boolean {
  return process.platform === 'linux' && !!process.env.DOCKER_HOST && spawnSync('docker', ['version']).status === 0;
}

/** In a `before` hook. */
export function requiresDocker(context: Mocha.Context): void {
  requires(
    context,
    engineAnswers(),
    'DOCKER_HOST names no engine; run the tests under test/support/with-docker, on Linux',
  );
  buildTestImage();
}

/** An image of this machine's own bash, git and Node, so that nothing is pulled. */
export function buildTestImage(): void {
  if (docker('images', '-q', TEST_IMAGE)) return;
  const root = rootWith(USUAL_PROGRAMS);
  execFileSync('bash', ['-c', 'tar -C "$0" -c . | docker import -c "ENV PATH=/bin" - "$1"', root, TEST_IMAGE]);
}
