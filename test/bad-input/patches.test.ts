import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { unfoldPatch } from '../../src/formats/shared/hidden-patch.js';
import { editFile, temporaryFolder, writeFiles } from '../support/files.js';
import { loosening, Scenario } from '../support/scenario.js';
import { capped } from './capped.js';

describe('an unusual patch', () => {
  it('reaches the verifier byte for byte', async () => {
    const s = new Scenario();
    const byGit = (change: (repo: string) => unknown): Buffer => {
      const repo = writeFiles(temporaryFolder(), s.task.repo);
      const git = (...args: string[]) => execFileSync('git', ['-c', 'core.autocrlf=false', ...args], { cwd: repo });
      git('init', '-q');
      git('add', '-A');
      const before = git('write-tree').toString().trim();
      change(repo);
      git('add', '-A');
      return git('diff', '--cached', '--binary', '--find-renames', before);
    };
    const adding = (bytes: string) => byGit((repo) => writeFiles(repo, { added: Buffer.from(bytes, 'latin1') }));
    const patches = {
      crlf: adding('one\r\ntwo\r\n'),
      'crlf-throughout': Buffer.from(s.patch().replaceAll('\n', '\r\n')),
      binary: adding('\0\x01\xff'),
      rename: byGit((repo) => fs.renameSync(`${repo}/src/lib.mjs`, `${repo}/src/naïve name.mjs`)),
      'odd-bytes': adding('\xef\xbb\xbfcaf\xe9 \xff\xfe\x1b\r\n'),
      'unended-file': adding('last'),
      'unended-patch': Buffer.from(s.patch().trimEnd()),
      'byte-order-mark': Buffer.from(`\ufeff${s.patch()}`),
    };
    for (const [name, patch] of Object.entries(patches)) {
      s.trial(name, {}, { verifier: { 'reward.json': '{"reward": 0}' } });
      writeFiles(s.job, { [`${name}/artifacts/model.patch`]: patch });
    }
    editFile(path.join(s.tasks, 'adder/tests/test.sh'), (script) =>
      script.replace('cd "$APP_DIR"', 'cp "$ARTIFACTS_DIR/model.patch" "$VERIFIER_DIR/seen"\n$&'),
    );
    s.finding('wording', loosening).set('policy', 'repeats = 1');
    capped(s.workspace, ['ingest', s.job, '--tasks', s.tasks], 0);
    capped(s.workspace, ['rerun', '--executor', 'process'], 0);

    await s.use((audit) => {
      for (const [name, patch] of Object.entries(patches)) {
        const { digest } = audit.trial(name).submission;
        const { files } = audit.receiptStore.receipts('adder').find(({ inputs }) => inputs.submission === digest);
        assert.deepEqual(audit.blobs.get(files.seen), patch, name);
      }
    });
  });
});

describe('a patch of hidden tests with CR alone for line endings', () => {
  it('is refused, and not taken to hold no tests', () => {
    const patch = '--- /dev/null\n+++ b/test.js\n@@ -0,0 +1 @@\n+ok\n';
    assert.deepEqual([...unfoldPatch(Buffer.from(patch), 'test.patch').keys()], ['test.js']);
    assert.throws(
      () => unfoldPatch(Buffer.from(patch.replaceAll('\n', '\r')), 'test.patch'),
      /test\.patch has CR alone/,
    );
  });
});
