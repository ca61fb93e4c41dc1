// A synthetic SWE-bench instance, and the files that the harness leaves for it. Its logs come from running its script.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder, writeFiles } from '../files.js';
import { patchOf } from './benchmark.js';

export const INSTANCE = 'aviary__nest-1';
export const idOf = (test: string) => `tests/test_lib.py::${test}`;

/** Stands in for pytest: each test says that a text is in one of the constants of `lib.py`. */
const RUNNER = String.raw`const fs = require('node:fs');
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
for (const file of process.argv.slice(2)) {
  for (const [, test, text, name] of read(file).matchAll(/^def (\w+)\(\): assert "(.*)" in (\w+)$/gm)) {
    const value = new RegExp('^' + name + ' = "(.*)"', 'm').exec(read('lib.py'))?.[1];
    const status = value === 'skip' ? 'SKIPPED' : value?.includes(text) ? 'PASSED' : 'FAILED';
    console.log(status, file + '::' + test);
    if (status === 'FAILED') process.exitCode = 1;
  }
}
`;

const lib = ({ NAME = 'nest', SUM = '5', MESSAGE = 'invalid input', ORDER = 'sorted' } = {}) => ({
  'lib.py': `NAME = "${NAME}"\nSUM = "${SUM}"\nMESSAGE = "${MESSAGE}"\nORDER = "${ORDER}"\n`,
});
const OLD_TESTS = 'from lib import *\n\ndef test_name(): assert "nest" in NAME\n';
const NEW_TESTS = 'def test_sum(): assert "5" in SUM\ndef test_message(): assert "invalid" in MESSAGE\n';
const REPOSITORY = { ...lib({ SUM: '', MESSAGE: '' }), 'tests/test_lib.py': OLD_TESTS, 'runner.cjs': RUNNER };

/** The right patch, with some constants changed. */
export const solution = (values = {}) => patchOf(REPOSITORY, lib(values));

export class SweArchive {
  readonly folder: string;
  readonly repository = writeFiles(temporaryFolder(), REPOSITORY);
  readonly row;

  constructor(folder = temporaryFolder(), row = {}) {
    this.folder = folder;
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
        cwd: this.repository,
        encoding: 'utf8',
      }).trim();
    git('init', '-q');
    git('add', '.');
    git('commit', '-qm', 'base');
    const base = git('rev-parse', 'HEAD');
    const testPatch = patchOf(REPOSITORY, { 'tests/test_lib.py': OLD_TESTS + NEW_TESTS });
    this.row = {
      instance_id: INSTANCE,
      repo: 'aviary/nest',
      base_commit: base,
      problem_statement: 'Add 2 and 3, and say something about bad input.',
      patch: solution(),
      test_patch: testPatch,
      FAIL_TO_PASS: JSON.stringify([idOf('test_sum'), idOf('test_message')]),
      PASS_TO_PASS: [idOf('test_name')],
      log_parser: 'parse_log_pytest',
      eval_script: `#!/bin/bash
set -uxo pipefail
git checkout ${base} tests/test_lib.py
git apply -v - <<'EOF_1'
${testPatch}
EOF_1
: '>>>>> Start Test Output'
node runner.cjs tests/test_lib.py
: '>>>>> End Test Output'
`,
      ...row,
    };
  }

  /** Writes the dataset, and returns its path. */
  rows(...rows): string {
    const lines = (rows.length > 0 ? rows : [this.row]).map((row) => `${JSON.stringify(row)}\n`);
    return path.join(writeFiles(this.folder, { 'dataset/rows.jsonl': lines.join('') }), 'dataset/rows.jsonl');
  }

  /** The files of one evaluation, by the rule of harness version 4. */
  evaluate(patch: string, id = INSTANCE): Record<string, string> {
    const work = temporaryFolder();
    fs.cpSync(this.repository, work, { recursive: true });
    execFileSync('git', ['apply'], { cwd: work, input: patch });
    const log = spawnSync('bash', ['-c', `exec 2>&1\n${this.row.eval_script}`], { cwd: work, encoding: 'utf8' }).stdout;
    const sides = (list) => {
      const ids = (typeof list === 'string' ? JSON.parse(list) : list).filter(
        (test) => !log.includes(`SKIPPED ${test}\n`),
      );
      const success = ids.filter((test) => log.includes(`PASSED ${test}\n`));
      return { success, failure: ids.filter((test) => !success.includes(test)) };
    };
    const status = { FAIL_TO_PASS: sides(this.row.FAIL_TO_PASS), PASS_TO_PASS: sides(this.row.PASS_TO_PASS) };
    const resolved = Object.values(status).every(({ failure }) => failure.length === 0);
    const report = { [id]: { patch_successfully_applied: true, resolved, tests_status: status } };
    return {
      'patch.diff': patch,
      'eval.sh': this.row.eval_script,
      'test_output.txt': log,
      'report.json': JSON.stringify(report),
    };
  }

  /** A run of the one instance, with its summary. Returns the instance's folder. */
  run(name: string, patch: string, summary = {}): string {
    const home = path.join(this.folder, 'work/logs/run_evaluation', name, 'aviary__wren-1', INSTANCE);
    const files = patch ? this.evaluate(patch) : {};
    writeFiles(home, files);
    const list = !patch ? 'empty_patch' : files['report.json'].includes('"resolved":true') ? 'resolved' : 'unresolved';
    const own = {
      total_instances: 1,
      resolved_instances: 0,
      resolved_ids: [],
      [`${list}_ids`]: [INSTANCE],
      [`${list}_instances`]: 1,
    };
    writeFiles(this.archive, { [`aviary__wren-1.${name}.json`]: JSON.stringify({ ...own, ...summary }) });
    return home;
  }

  get archive(): string {
    return path.join(this.folder, 'work');
  }

  /** For `audit.toml`. */
  get settings(): string {
    return `\n[environments."*"]\nfolder = ${JSON.stringify(this.repository)}\n`;
  }
}
