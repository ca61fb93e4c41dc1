import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from './files.js';

export const USUAL_PROGRAMS =
  'bash sh cat chmod cp git grep head ln ls mkdir mkfifo node rm rmdir sleep tail touch truncate wc'.split(' ');

/** The root of an image, made of this machine's own programs and their libraries, so that nothing is pulled. */
export function rootWith(names: string[]): string {
  const root = temporaryFolder();
  const copy = (from: string, to: string) => fs.cpSync(fs.realpathSync(from), path.join(root, to));
  for (const name of names) {
    const program =
      name === 'node'
        ? process.execPath
        : execFileSync('bash', ['-c', 'PATH=$PATH:/usr/sbin; type -P "$0"', name], { encoding: 'utf8' }).trim();
    copy(program, `bin/${name}`);
    for (const library of spawnSync('ldd', [program], { encoding: 'utf8' }).stdout.match(/\/\S+/g) ?? [])
      copy(library, library);
  }
  // Debian's Node keeps some of its own modules here.
  if (names.includes('node') && fs.existsSync('/usr/share/nodejs'))
    fs.cpSync('/usr/share/nodejs', path.join(root, 'usr/share/nodejs'), { recursive: true });
  fs.mkdirSync(path.join(root, 'tmp'));
  fs.chmodSync(path.join(root, 'tmp'), 0o1777);
  fs.chmodSync(root, 0o755);
  return root;
}
