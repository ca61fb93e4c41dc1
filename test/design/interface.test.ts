import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { commandReference, describeCommands } from '../../scripts/command-reference.js';
import { optionsOf } from '../../src/cli/describe.js';
import { MAIN, rescore } from '../support/cli.js';
import { temporaryFolder } from '../support/files.js';
import { surface } from './surface.js';

const read = (file: string): string => fs.readFileSync(new URL(file, import.meta.url), 'utf8');

describe('the public interface', () => {
  const released = read('released.txt').trim().split('\n');

  it('has lost no export, command, flag or route', async () => {
    const today = await surface();
    assert.deepEqual(
      released.filter((entry) => !today.includes(entry)),
      [],
    );
  });

  it('has every addition on record', async () => {
    const added = (await surface()).filter((entry) => !released.includes(entry));
    assert.deepEqual(added, [], 'Run: npx tsx test/design/surface.ts > test/design/released.txt');
  });

  it('is what the command reference says', async () => {
    assert.equal(read('../../docs/commands.md'), await commandReference(), 'Run: npm run reference');
  });
});

describe('the command line', () => {
  const cwd = temporaryFolder();

  it('has an example in every --help, and every command in the overview', async () => {
    const overview = rescore(cwd, ['--help']).stdout;
    const lacking = (await describeCommands()).filter(({ name, command }) => {
      const examples = [];
      const example = (parser) => Object.assign(parser, { example: (line) => examples.push(line) && parser });
      optionsOf({ configure: (parser) => command.configure(example(parser)) });
      return !examples.some((line) => line.includes(`$0 ${name}`)) || !overview.includes(`\n  ${name.split(' ')[0]} `);
    });
    assert.match(rescore(cwd, ['finding', 'accept', '--help']).stdout, /\nExamples:\n +rescore finding accept/);
    assert.deepEqual(
      lacking.map(({ name }) => name),
      [],
    );
  });

  it('completes commands, flags and their choices in bash', () => {
    const script = `rescore() { "$NODE" "$MAIN" "$@"; }
      source <(rescore completion)
      COMP_WORDS=(rescore "$@"); COMP_CWORD=$#; _rescore_yargs_completions; echo "\${COMPREPLY[*]}"`;
    const env = { ...process.env, SHELL: '/bin/bash', NODE: process.execPath, MAIN };
    const complete = (...words: string[]) =>
      execFileSync('bash', ['-c', script, '-', ...words], { env, encoding: 'utf8' });
    assert.deepEqual(
      [complete('finding', 'ac'), complete('rerun', '--pre'), complete('tag', 'x', '--as', '')],
      ['accept\n', '--preview\n', 'defect ambiguity none\n'],
    );
  });

  it('prints no colour into a pipe, or under NO_COLOR', () => {
    const coloured = (env: object): boolean =>
      spawnSync(process.execPath, [MAIN, 'queue'], { cwd: example, env, encoding: 'utf8' }).stdout.includes('\u001b[');
    const example = temporaryFolder();
    rescore(example, ['init']);
    const archive = new URL('../../archives/example/', import.meta.url).pathname;
    rescore(example, ['ingest', `${archive}jobs`, '--tasks', `${archive}tasks`]);
    assert.deepEqual([{ FORCE_COLOR: '1' }, {}, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(coloured), [
      true,
      false,
      false,
    ]);
  });
});
