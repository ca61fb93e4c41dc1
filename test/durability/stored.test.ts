import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { parse } from 'csv-parse/sync';
import { openAudit, score, verifyBundle } from '../../src/index.js';
import { filedIssues } from '../../src/publish/issues/filing.js';
import { packageRoot } from '../../src/support/package-root.js';
import { rescore } from '../support/cli.js';
import { editFile, temporaryFolder } from '../support/files.js';

const FIXTURES = path.join(packageRoot, 'test/fixtures');
const BUNDLE = 'reports/main/bundle';

function unpacked(name: string): string {
  const workspace = temporaryFolder();
  execFileSync('tar', ['-xzf', path.join(FIXTURES, name), '-C', workspace]);
  return workspace;
}

for (const name of fs.readdirSync(FIXTURES).filter((file) => /^workspace-.*\.tar\.gz$/.test(file))) {
  describe(`the stored ${name}`, () => {
    let workspace: string;
    const run = (...args: string[]) => {
      const result = rescore(workspace, args);
      assert.equal(result.status, 0, result.stdout + result.stderr);
      return result;
    };
    beforeEach(() => {
      workspace = unpacked(name);
    });

    for (const index of ['its own', 'a rebuilt']) {
      it(`gives every figure that it stored, from ${index} index`, () => {
        if (index === 'a rebuilt') fs.rmSync(path.join(workspace, 'audits/main/audit.db'));
        const stored = parse(fs.readFileSync(path.join(workspace, 'reports/main/scores.csv')), { columns: true });
        const today = parse(run('score', '--format', 'csv').stdout, { columns: true });
        // Columns may be added.
        assert.deepEqual(
          today.map((row, at) => ({ ...row, ...stored[at] })),
          today,
        );
        assert.equal(today.length, stored.length);
      });
    }

    it('is whole, needs no run made again, and has a bundle that verifies', () => {
      run('doctor');
      assert.equal(run('rerun', '--executor', 'process', '--json').json.executed, 0);
      run('verify', BUNDLE);
    });
  });
}

describe('a stored format of a later release is refused:', () => {
  const firstIn = (workspace: string, folder: string) =>
    `${folder}/${fs.readdirSync(path.join(workspace, folder)).find((file) => file.endsWith('.json'))}`;
  const formats = {
    settings: () => 'audits/main/audit.toml',
    index: () => 'audits/main/audit.db',
    tags: () => 'audits/main/tags/example.jsonl',
    finding: () => 'corrections/main/port-parser/error-wording/finding.toml',
    receipt: (workspace: string) => firstIn(workspace, 'audits/main/runs/port-parser'),
    environment: (workspace: string) => firstIn(workspace, 'audits/main/runs/port-parser/environments'),
    'filed issues': () => 'audits/main/issues.json',
    bundle: () => `${BUNDLE}/manifest.json`,
  };

  async function readAll(workspace: string): Promise<void> {
    const audit = await openAudit({ workspace });
    try {
      await score(audit);
      filedIssues(audit);
      await verifyBundle(path.join(workspace, BUNDLE));
    } finally {
      audit.close();
    }
  }

  for (const [format, fileOf] of Object.entries(formats)) {
    it(format, async () => {
      const workspace = unpacked('workspace-0.1.tar.gz');
      const file = path.join(workspace, fileOf(workspace));
      if (format === 'index') new Database(file).exec('PRAGMA user_version = 99').close();
      else editFile(file, (text) => text.replace(/(version"? ?[=:] ?)1/, (_all, key) => `${key}99`));
      const before = fs.readFileSync(file);
      await assert.rejects(readAll(workspace), ({ name, message }) => {
        assert.match(message, /has format version 99, and this rescore reads up to \d+\. Upgrade rescore\./);
        return name === 'UserError' && message.includes(file);
      });
      assert.deepEqual(fs.readFileSync(file), before);
    });
  }
});
