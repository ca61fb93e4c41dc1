import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { limits } from '../../src/support/limits.js';
import { rescore } from '../support/cli.js';
import { readFiles, temporaryFolder, writeFiles } from '../support/files.js';
import { ingested } from '../support/ingested.js';
import { hasProgram, requires } from '../support/requirements.js';

const result = (name: string, task = 'adder'): string =>
  JSON.stringify({ trial_name: name, task_name: task, verifier_result: { rewards: { reward: 0 } } });

const saved = (name: string, content: Buffer | string): string =>
  path.join(writeFiles(temporaryFolder(), { [name]: content }), name);

function tarOf(files: Record<string, string | Buffer>): Promise<Buffer> {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return buffer(archive);
}

describe('bad archives', () => {
  it('refuses a tar file that was cut between two members', async () => {
    const whole = await tarOf({ 'a/result.json': result('a'), 'b/result.json': result('b') });
    assert.equal((await ingested(saved('job.tar', whole))).report.trials, 2);
    await assert.rejects(ingested(saved('job.tar', whole.subarray(0, 1024))), /cannot be unpacked: it ends early/);
    await assert.rejects(ingested(saved('job.tgz', gzipSync(whole).subarray(0, -12))), /cannot be unpacked/);
  });

  it('stops unpacking a compression bomb at the limit', async () => {
    const bomb = gzipSync(await tarOf({ 'a/result.json': result('a'), zeros: Buffer.alloc(8_000_000) }));
    const { treeBytes } = limits;
    Object.assign(limits, { treeBytes: 1_000_000 });
    try {
      await assert.rejects(ingested(saved('job.tgz', bomb)), /it unpacks to more than \d+ bytes. Nothing of it/);
    } finally {
      Object.assign(limits, { treeBytes });
    }
  });

  describe('in a zip file', () => {
    before(function () {
      requires(this, hasProgram('python3'), 'python3 is not installed');
    });
    const zipOf = (members: [name: string, content: string, mode?: number][]): Buffer => {
      const script = `import json, sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as archive:
    for name, content, *mode in json.loads(sys.argv[2]):
        member = zipfile.ZipInfo(name)
        member.external_attr = sum(mode) << 16
        archive.writestr(member, content)`;
      const file = path.join(temporaryFolder(), 'made.zip');
      execFileSync('python3', ['-c', script, file, JSON.stringify(members)]);
      return fs.readFileSync(file);
    };

    it('refuses a member whose bytes were damaged', async () => {
      const zip = zipOf([
        ['a/result.json', result('a')],
        ['a/artifacts/model.patch', '+right'],
      ]);
      zip.write('+wrong', zip.indexOf('+right'));
      await assert.rejects(ingested(saved('job.zip', zip)), /the checksum of a\/artifacts\/model.patch is wrong/);
    });

    it('leaves out links and paths that lead outside', async () => {
      const outside = temporaryFolder();
      const zip = zipOf([
        ['a/result.json', result('a')],
        ['link', outside, 0o120777],
        ['link/through', 'x'],
        [`${outside}/absolute`, 'x'],
        ['..\\..\\up', 'x'],
      ]);
      const { report } = await ingested(saved('job.zip', zip));
      const skipped = report.problems.filter(({ level }) => level === 'skipped').map(({ place }) => place);
      assert.deepEqual([report.trials, skipped], [1, ['link', `${outside}/absolute`, '../../up']]);
      assert.deepEqual(fs.readdirSync(outside), []);
    });
  });

  it('expands no entity of a JUnit report, and keeps the outcome', async () => {
    const secret = saved('secret', 'the-content');
    const laughs = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => `<!ENTITY e${n} "${`&e${n - 1};`.repeat(10)}">`).join('');
    const report = (entities: string, used: string): string =>
      `<!DOCTYPE s [${entities}]><s><testcase name="t"><failure>&${used};</failure></testcase></s>`;
    const { audit, told } = await ingested(
      writeFiles(temporaryFolder(), {
        'file/result.json': result('file'),
        'file/verifier/junit.xml': report(`<!ENTITY e SYSTEM "file://${secret}">`, 'e'),
        'laughs/result.json': result('laughs'),
        'laughs/verifier/junit.xml': report(`<!ENTITY e0 "ha">${laughs}`, 'e9'),
      }),
    );
    assert.equal(told.filter((line) => /test report that cannot be read.*undefined entity/.test(line)).length, 2);
    for (const id of ['file', 'laughs']) {
      assert.deepEqual([audit.trial(id).verdicts.pass, audit.trial(id).failing], ['fail', undefined]);
    }
  });

  it("refuses a row of DeepSWE's index that never ends", async () => {
    const start = '{"rows": [{"trial_name": "a", "included_in_score": true, "critique": "';
    await assert.rejects(ingested(saved('trials.json', start + 'x'.repeat(5_000_000))), /has a row of over/);
  });

  it('writes nothing outside the audit for names that point there, and prints no escape', () => {
    const [task, trial] = ['../../../../outside', '../../../../up\u001b[2J'];
    const folder = writeFiles(temporaryFolder(), {
      'work/space/results.csv': `task,system,outcome,trial,submission\n${task},wren-1,fail,${trial},../../secret\n`,
      secret: 'the-content',
    });
    const workspace = path.join(folder, 'work/space');
    for (const command of [['init'], ['ingest', 'results.csv'], ['triage', '--draft'], ['queue'], ['report']]) {
      const { status, stdout, stderr } = rescore(workspace, command);
      assert.equal(status, 0, stderr);
      assert.ok(!(stdout + stderr).includes('\u001b'));
    }
    const files = readFiles(folder, 'latin1');
    assert.deepEqual(
      Object.keys(files).filter((name) => !/^work\/space\/(\.git|(audits|reports)\/main\/)|\/\.git\w+$/.test(name)),
      ['secret', 'work/space/results.csv'],
    );
    assert.deepEqual(
      Object.keys(files).filter((name) => files[name].includes('the-content')),
      ['secret'],
    );
  });
});
