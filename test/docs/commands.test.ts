// Runs the shell blocks of the README, the tutorial and the how-to pages, and compares the output that they show.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../src/support/package-root.js';
import { MAIN } from '../support/cli.js';
import { temporaryFolder } from '../support/files.js';
import { allPages, excerptPattern, pagesIn, readPage, shellBlocks } from './pages.js';

const runnable = (page: string) => shellBlocks(readPage(page)).filter(({ remark }) => !remark.startsWith('needs-'));

/** Lays out what `npm link` would, without its build. */
function linkedPrefix(): string {
  const prefix = temporaryFolder();
  fs.mkdirSync(path.join(prefix, 'lib/node_modules'), { recursive: true });
  fs.symlinkSync(packageRoot, path.join(prefix, 'lib/node_modules/rescore'));
  fs.mkdirSync(path.join(prefix, 'bin'));
  fs.writeFileSync(path.join(prefix, 'bin/rescore'), `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`, {
    mode: 0o755,
  });
  return prefix;
}

/** Returns the folder in which the page leaves its reader. */
function follow(page: string, start: string): string {
  const prefix = linkedPrefix();
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_OPTIONS)/i.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    PATH: `${prefix}/bin:${process.env.PATH}`,
    npm_config_prefix: prefix,
    RESCORE_REVIEWER: 'reader',
  };
  let cwd = start;
  for (const { script, remark, shown } of runnable(page)) {
    const { status, stdout, stderr, output } = spawnSync('bash', ['-ec', `trap 'pwd >&3' EXIT\n${script}`], {
      cwd,
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    assert.equal(status, remark === 'exits=1' ? 1 : 0, `${script}\n${stdout}${stderr}`);
    if (shown) assert.match(stdout, excerptPattern(shown), `${script}\nshould print\n${shown}\nbut printed\n${stdout}`);
    cwd = output[3].trim();
  }
  return cwd;
}

describe("the manual's commands", function () {
  // One test is a whole audit.
  this.timeout(600_000);

  it('work in README.md', () => {
    const workspace = follow('README.md', temporaryFolder());
    assert.ok(fs.existsSync(path.join(workspace, 'reports/main/bundle/manifest.json')));
  });

  describe('after the tutorial', () => {
    let workspace: string;
    before(() => {
      workspace = follow('docs/tutorial.md', temporaryFolder());
    });

    // plugins.test.ts follows the page on plug-ins, which needs the packed package.
    const pages = pagesIn('docs/how-to').filter((page) => !page.includes('plugin') && runnable(page).length > 0);
    for (const page of pages)
      it(`work in ${page}`, () => {
        const copy = temporaryFolder();
        fs.cpSync(workspace, copy, { recursive: true, preserveTimestamps: true });
        follow(page, copy);
      });
  });

  it('name only commands and flags that exist, also where they cannot be run', () => {
    const [common, ...sections] = readPage('docs/commands.md').split(/^## `/m);
    const commands = sections.map((text) => ({ name: /^[a-z ]*[a-z]/.exec(text)[0], text: common + text }));
    const wrong = allPages().flatMap((page) =>
      [...readPage(page).matchAll(/(?:^|`)rescore ([a-z][^`#\n]*)/gm)]
        .filter(
          (match) => match[0].startsWith('`') || shellBlocks(readPage(page)).some((b) => b.script.includes(match[0])),
        )
        .map(([, line]) => line.replace(/\$\(.*\)/, ''))
        .filter((line) => {
          const command = commands.find(({ name }) => `${line} `.startsWith(`${name} `));
          const flags = line.match(/(?<= )--[a-z-]+/g) ?? [];
          return !command || flags.some((flag) => !new RegExp(`${flag}(?![a-z-])`).test(command.text));
        })
        .map((line) => `${page}: rescore ${line}`),
    );
    assert.deepEqual(wrong, []);
  });
});
