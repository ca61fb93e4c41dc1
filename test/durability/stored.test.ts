import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { parse } from 'csv-parse/sync';
import { openAudit, score, verifyBundle } from '../../src/index.js';
import { filedIssues } from '../../src/publish/issues/filing.js';
import { STATISTICS_VERSION } from '../../src/scoring/statistics/interval.js';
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
    let workspace: string, audit: string;
    const run = (...args: string[]) => {
      const result = rescore(workspace, args);
      assert.equal(result.status, 0, result.stdout + result.stderr);
      return result;
    };
    beforeEach(() => {
      workspace = unpacked(name);
      [audit] = fs.readdirSync(path.join(workspace, 'audits'));
    });

    for (const index of ['its own', 'a rebuilt']) {
      it(`gives every figure that it stored, from ${index} index`, () => {
        if (index === 'a rebuilt') fs.rmSync(path.join(workspace, 'audits', audit, 'audit.db'));
        const stored = parse(fs.readFileSync(path.join(workspace, 'reports', audit, 'scores.csv')), { columns: true });
        const today = parse(run('score', '--format', 'csv').stdout, { columns: true });
        // Columns may be added.
        assert.deepEqual(
          today.map((row, at) => ({ ...row, ...stored[at] })),
          today,
        );
        assert.equal(today.length, stored.length);
      });
    }

    it('needs no new run', () => {
      // The example has a rejected finding, for which a rerun exits with 1.
      const { executed, errors, problems } = rescore(workspace, ['rerun', '--executor', 'process', '--json']).json;
      assert.deepEqual([executed, errors, problems], [0, [], []]);
    });

    it('is whole, and has a bundle that verifies', () => {
      run('doctor');
      const bundle = `reports/${audit}/bundle`;
      const { statistics = 1 } = JSON.parse(fs.readFileSync(path.join(workspace, bundle, 'audit.json'), 'utf8'));
      const isEarlier = statistics < STATISTICS_VERSION;
      assert.equal(/came from an earlier method/.test(run('verify', bundle).stdout), isEarlier);
    });

    it('has a bundle whose receipts can be made anew', () => {
      const tasks = audit === 'example' ? 'archives/example/tasks' : 'archives/tasks';
      const anew = ['--rerun', '--tasks', tasks, '--executor', 'process'];
      assert.ok(run('verify', `reports/${audit}/bundle`, ...anew, '--json').json.executed > 0);
    });
  });
}

describe('a released audit that gave points which the rules now withhold', () => {
  const LOST = [
    ['broken-pass__reworded', 'corrected', 'keeps-passes'],
    ['gaining-tightening__reworded', 'corrected', 'other-direction'],
    ['own-workdir__unscored', 'hypothetical', 'excluded'],
    ['unmet-tightening__wordy', 'corrected', 'reference'],
    ['variable__reworded', 'corrected', 'same-inputs'],
  ];
  let workspace: string;
  beforeEach(() => {
    workspace = unpacked('unsound-50fcd5c.tar.gz');
  });

  /** Each point that a command names, with its column and the first rule. */
  const namedBy = ({ stdout }: { stdout: string }) =>
    [...stdout.matchAll(/(\S+) does not change in the (\w+) column: .*?\[([\w-]+)\]/g)].map((match) => match.slice(1));
  const withheld = () => namedBy(rescore(workspace, ['status']));
  const changed = () => rescore(workspace, ['score', '--json']).json.changed.map(({ trial }) => trial);

  it('opens whole, keeps its sound point, and has each lost one named by status', () => {
    assert.equal(rescore(workspace, ['doctor']).status, 0);
    assert.deepEqual(changed(), ['own-workdir__reworded']);
    assert.deepEqual(withheld(), LOST);
  });

  it('has a bundle that verify refuses, naming the same points', () => {
    const result = rescore(workspace, ['verify', BUNDLE]);
    assert.deepEqual([result.status, namedBy(result)], [1, LOST]);
    assert.match(result.stdout, /written under version 1 of the rules/);
  });

  it('gets back with one rerun only the point that lacked the value of a variable', () => {
    rescore(workspace, ['rerun', '--executor', 'process'], { SYNTHETIC_LOCALE: 'en' });
    assert.deepEqual(changed(), ['own-workdir__reworded', 'variable__reworded']);
    assert.deepEqual(withheld(), LOST.slice(0, -1));
    rescore(workspace, ['report']);
    assert.deepEqual(rescore(workspace, ['verify', BUNDLE, '--json']).json.problems, []);
  });

  it('loses the sound point when its working directory changes', () => {
    editFile(path.join(workspace, 'audits/main/audit.toml'), (text) => text.replace('/srv/app', '/srv/other'));
    assert.deepEqual(changed(), []);
    assert.deepEqual(
      withheld().find(([trial]) => trial === 'own-workdir__reworded'),
      ['own-workdir__reworded', 'corrected', 'same-inputs'],
    );
  });
});

describe('the stored workspaces', () => {
  it('name no folder of the machine that made them', () => {
    for (const name of fs.readdirSync(FIXTURES).filter((file) => file.endsWith('.tar.gz'))) {
      const content = gunzipSync(fs.readFileSync(path.join(FIXTURES, name))).toString('latin1');
      assert.equal(/(?<![\w.])\/(tmp|home|root|opt|Users)\/.{0,40}/.exec(content)?.[0], undefined, name);
    }
  });
});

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
