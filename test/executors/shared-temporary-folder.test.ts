import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { bubblewrapExecutor } from '../../src/executors/bubblewrap/index.js';
import { unfinishedPath } from '../../src/support/leftovers.js';
import { temporaryFolder } from '../support/files.js';
import { requires } from '../support/requirements.js';

describe('a command with process ids of its own', () => {
  before(async function () {
    const { available, detail } = await bubblewrapExecutor().check();
    requires(this, available, detail);
  });

  it('leaves the scratch folder of a live command outside, and clears that of a dead one inside', () => {
    const folder = temporaryFolder();
    const live = unfinishedPath(folder);
    fs.mkdirSync(live);
    const module = new URL('../../src/support/leftovers.ts', import.meta.url);
    const script = `import fs from 'node:fs';
import { clearLeftovers, unfinishedPath } from '${module}';
fs.mkdirSync(unfinishedPath(process.argv[1]).replace(\`-\${process.pid}-\`, '-4194305-'));
console.log(clearLeftovers(process.argv[1]));`;
    const apart = ['--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc'];
    const node = [process.execPath, '--import=tsx/esm', '--input-type=module', '-e', script, folder];
    assert.equal(execFileSync('bwrap', [...apart, ...node], { encoding: 'utf8' }), '1\n');
    assert.equal(fs.existsSync(live), true);
  });
});
