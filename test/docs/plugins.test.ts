// Runs the files and commands of docs/how-to/write-a-plugin.md outside the checkout, against the packed package.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../src/support/package-root.js';
import { rescore } from '../support/cli.js';
import { temporaryFolder, writeFiles } from '../support/files.js';

const page = fs.readFileSync(path.join(packageRoot, 'docs/how-to/write-a-plugin.md'), 'utf8');
/** Each block names its file on its first line. */
const files = Object.fromEntries(
  [...page.matchAll(/^```\w+\n(?:\/\/|#) (\S+)\n(.*?)^```/gms)].map(([, file, text]) => [file, text]),
);
const commands = [...page.matchAll(/^rescore (.+)$/gm)].map(([, line]) => line.split(' '));

/** npm runs `prepare` in spite of --ignore-scripts, so it packs a copy that has no scripts. */
function install(target: string): void {
  const { scripts: _scripts, ...manifest } = JSON.parse(fs.readFileSync(`${packageRoot}/package.json`, 'utf8'));
  const copy = writeFiles(temporaryFolder(), { 'package.json': JSON.stringify(manifest) });
  fs.cpSync(path.join(packageRoot, 'dist'), path.join(copy, 'dist'), { recursive: true });
  const packed = execFileSync('npm', ['pack', '--ignore-scripts', '--silent'], { cwd: copy, encoding: 'utf8' });
  fs.mkdirSync(target, { recursive: true });
  execFileSync('tar', ['-xzf', path.join(copy, packed.trim()), '-C', target, '--strip-components=1']);
  fs.symlinkSync(path.join(packageRoot, 'node_modules'), path.join(target, 'node_modules'));
}

describe('the page on plug-ins', function () {
  this.timeout(600_000);
  let folder: string;
  const node = (...args: string[]) =>
    spawnSync(process.execPath, args, {
      cwd: folder,
      env: { ...process.env, RESCORE_REVIEWER: 'first', NODE_OPTIONS: '' },
      encoding: 'utf8',
    });
  const packed = (...args: string[]) => node('quiz/node_modules/rescore/dist/cli/main.js', ...args);

  before(() => {
    folder = writeFiles(temporaryFolder(), { ...files, 'quiz/package.json': '{ "type": "module" }' });
    install(path.join(folder, 'quiz/node_modules/rescore'));
  });

  it('ingests, corrects, reruns and verifies a format from outside', () => {
    const printed = {};
    for (const args of commands) {
      const { status, stdout, stderr } = packed(...args, '--json');
      assert.equal(status, 0, `${args.join(' ')}\n${stdout}${stderr}`);
      printed[args[0]] = JSON.parse(stdout);
    }
    assert.deepEqual(
      printed.triage.map(({ trial, rule }) => [trial, rule]),
      [['capital__heron-2', 'full-stop']],
    );
    assert.equal(printed.verify.ok, true);
    const { changed } = JSON.parse(packed('score', '--json', '--plugin', 'quiz').stdout);
    assert.deepEqual(
      changed.map(({ trial }) => trial),
      ['capital__heron-2'],
    );
  });

  it('gives no score and no verdict on the bundle without the plug-in, and says what is needed', () => {
    const scored = packed('score');
    assert.deepEqual([scored.status, scored.stdout], [2, '']);
    assert.match(scored.stderr, /no format "quiz".*--plugin PATH/);
    const verified = packed('verify', 'reports/main/bundle');
    assert.deepEqual([verified.status, verified.stdout], [2, '']);
    assert.match(verified.stderr, /needs the plug-in "quiz".*--plugin PATH/);
  });

  it('works with another copy of rescore than the one that the plug-in imports', () => {
    const again = ['verify', 'reports/main/bundle', '--rerun', '--tasks', 'quiz/quiz.json', '--json'];
    const { ok, executed } = rescore(folder, [...again, '--plugin', 'quiz']).json;
    assert.ok(ok && executed > 0);
    writeFiles(folder, { 'cut/quiz.json': '{ "questions": [' });
    const { status, stderr } = rescore(folder, ['ingest', 'cut/quiz.json', '--plugin', 'quiz']);
    assert.equal(status, 2);
    assert.doesNotMatch(stderr, /bug|failed/);
  });

  it("passes the exported suites under Node's own test runner", () => {
    const { status, stdout } = node('--test', '--test-reporter=tap', 'quiz/quiz.test.js');
    assert.equal(status, 0, stdout);
    assert.match(stdout, /^# pass 16$/m);
  });
});
