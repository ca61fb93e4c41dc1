import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from './files.js';
import { requires } from './requirements.js';

export const TEST_IMAGE = 'rescore-test:2';

const PROGRAMS = 'bash sh cat chmod cp git grep head ln ls mkdir mkfifo rm rmdir sleep tail touch truncate wc'.split(
  ' ',
);

export function docker(...args: string[]): string {
  return execFileSync('docker', args, { encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** In a `before` hook. */
export function requiresDocker(context: Mocha.Context): void {
  const usable =
    process.platform === 'linux' && !!process.env.DOCKER_HOST && spawnSync('docker', ['version']).status === 0;
  requires(context, usable, 'DOCKER_HOST names no engine; run the tests under test/support/with-docker, on Linux');
  buildTestImage();
}

/** An image of this machine's own bash, git and Node, so that nothing is pulled. */
export function buildTestImage(): void {
  if (docker('images', '-q', TEST_IMAGE)) return;
  const root = temporaryFolder();
  const copy = (from: string, to: string) => fs.cpSync(fs.realpathSync(from), path.join(root, to));
  const found = PROGRAMS.map((name) => [
    name,
    execFileSync('bash', ['-c', 'type -P "$0"', name], { encoding: 'utf8' }).trim(),
  ]);
  for (const [name, program] of [...found, ['node', process.execPath]]) {
    copy(program, `bin/${name}`);
    for (const library of spawnSync('ldd', [program], { encoding: 'utf8' }).stdout.match(/\/\S+/g) ?? [])
      copy(library, library);
  }
  // Debian's Node keeps some of its own modules here.
  if (fs.existsSync('/usr/share/nodejs'))
    fs.cpSync('/usr/share/nodejs', path.join(root, 'usr/share/nodejs'), { recursive: true });
  fs.mkdirSync(path.join(root, 'tmp'));
  fs.chmodSync(path.join(root, 'tmp'), 0o1777);
  fs.chmodSync(root, 0o755);
  execFileSync('bash', ['-c', 'tar -C "$0" -c . | docker import -c "ENV PATH=/bin" - "$1"', root, TEST_IMAGE]);
}
