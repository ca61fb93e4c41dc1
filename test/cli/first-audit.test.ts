import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../src/support/package-root.js';
import { MAIN } from '../support/cli.js';
import { readFiles, temporaryFolder } from '../support/files.js';

describe('the manual', () => {
  it('has a first audit whose commands end in a bundle that holds', () => {
    const page = fs.readFileSync(path.join(packageRoot, 'docs/first-audit.md'), 'utf8');
    const commands = [...page.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block).join('');
    const { status, stdout, stderr } = spawnSync('bash', ['-ec', `rescore() { "$NODE" "$MAIN" "$@"; }\n${commands}`], {
      cwd: temporaryFolder(),
      env: { ...process.env, NODE: process.execPath, MAIN, RESCORE: packageRoot, RESCORE_REVIEWER: 'first' },
      encoding: 'utf8',
    });
    assert.equal(status, 0, stderr);
    assert.match(stdout, /Changes from fail to pass[\s\S]*The bundle holds/);
  });

  it('links only to files that exist', () => {
    const docs = Object.entries(readFiles(path.join(packageRoot, 'docs'))).filter(([name]) => name.endsWith('.md'));
    const pages = [
      ...docs.map(([name, text]) => [`docs/${name}`, text]),
      ['README.md', fs.readFileSync(path.join(packageRoot, 'README.md'), 'utf8')],
    ];
    const broken = pages.flatMap(([name, text]) =>
      [...text.matchAll(/\]\(([\w./-]+)[#)]/g)]
        .map(([, link]) => path.join(path.dirname(name), link))
        .filter((file) => !fs.existsSync(path.join(packageRoot, file))),
    );
    assert.deepEqual(broken, []);
  });
});
