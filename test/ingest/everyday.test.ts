import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import writeXlsx from 'write-excel-file/node';
import { ingest, initAudit, openAudit, score } from '../../src/index.js';
import { checkFiles } from '../../src/publish/bundle/files.js';
import { digestOf } from '../../src/support/digest.js';
import { UserError } from '../../src/support/errors.js';
import { jsonIn } from '../../src/support/json.js';
import { parseJsonLines } from '../../src/support/json-lines.js';
import { readPatch } from '../../src/support/patch.js';
import { MissingColumns } from '../../src/support/spreadsheet/header.js';
import { parseYamlValue } from '../../src/support/yaml.js';
import { MiB, tarOf, zipMember, zipOf } from '../bad-input/packing.js';
import { audited, copyOf } from '../support/audited.js';
import { MAIN } from '../support/cli.js';
import { editFile, temporaryFolder, writeFiles } from '../support/files.js';
import { ingested } from '../support/ingested.js';

const saved = (name: string, content: string | Buffer) =>
  path.join(writeFiles(temporaryFolder(), { [name]: content }), name);
const lines = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=Wren', '-c', 'user.email=wren@example.org', ...args], { cwd, stdio: 'pipe' });
const commit = (folder: string) => {
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Work']]) git(folder, ...args);
};
const TABLE = 'task,system,outcome\na,wren,pass\nb,wren,fail\n';

async function using(workspace: string, work) {
  const audit = await openAudit({ workspace });
  try {
    return await work(audit);
  } finally {
    audit.close();
  }
}

async function workspaceWith(name: string, content: string | Buffer) {
  const workspace = writeFiles(initAudit(temporaryFolder()).paths.workspace, { [name]: content });
  await using(workspace, (audit) => ingest(audit, [path.join(workspace, name)]));
  // File times are coarser than the clock.
  await sleep(20);
  return workspace;
}

const warningsAt = (workspace: string) => using(workspace, async (audit) => (await score(audit)).warnings.join('\n'));

describe('tables whose titles mislead', () => {
  for (const [own, other, wrong] of [
    ['status', 'reward', '0'],
    ['result', 'is_correct', 'false'],
    ['outcome', 'Final score', '0.25'],
  ]) {
    it(`refuses "${own}" where "${other}" disagrees, until one is chosen`, async () => {
      const file = saved('runs.csv', `task,model,${own},${other}\na,wren,success,1\nb,wren,success,${wrong}\n`);
      await assert.rejects(ingested(file), new RegExp(`row 3: the column "${own}" says success, but "${other}" says`));
      const { report } = await ingested(file, { options: { outcome_column: other, fail: '0.25' } });
      assert.deepEqual([report.passes, report.failures], [1, 1]);
    });
  }

  it('reads a result beside a status, a count and a number of the attempt without a doubt', async () => {
    const rows = [
      'a,wren,pass,success,3,0',
      'a,wren,fail,success,1,1',
      'b,wren,fail,failed,0,0',
      'b,wren,pass,success,2,1',
    ];
    const { report, told } = await ingested(
      saved('runs.csv', `task,model,result,status,tests passed,seed\n${rows.join('\n')}`),
    );
    assert.deepEqual([report.passes, told.filter((line) => line.includes('doubt'))], [2, []]);
  });

  it("scores a system's models apart, under the ids that its trials had", async () => {
    const { audit } = await ingested(
      saved('runs.csv', 'task,system,model,outcome\na,rig,wren,pass\na,rig,heron,fail\n'),
    );
    assert.deepEqual(
      audit.catalog.summaries().map(({ id, system }) => [id, system]),
      [
        ['a__rig', 'wren (rig)'],
        ['a__rig__2', 'heron (rig)'],
      ],
    );
  });

  it('names a column that is not read, and divides a system', async () => {
    const rows = ['a,wren,low,pass', 'a,wren,high,fail', 'b,wren,low,pass', 'b,wren,high,fail'];
    const { told } = await ingested(saved('runs.csv', `task,system,effort,outcome\n${rows.join('\n')}`));
    assert.match(told.join('\n'), /"effort" are scored as one system/);
  });
});

describe('predictions', () => {
  const prediction = (model: string, id: number, more = {}) => ({
    instance_id: `acme__lib-${id}`,
    model_name_or_path: model,
    model_patch: '+café\n',
    ...more,
  });

  it("refuses two models' patches for one instance, and two models' verdicts", async () => {
    const graded = lines(prediction('wren', 1, { resolved: true }), prediction('heron', 2, { resolved: false }));
    for (const content of [lines(prediction('wren', 1), prediction('heron', 1)), graded])
      await assert.rejects(ingested(saved('preds.jsonl', content)), /several models \(wren, heron\)/);
  });

  it('refuses a file that is not UTF-8, and says where', async () => {
    const content = Buffer.from(`\n${lines(prediction('wren', 1))}`, 'latin1');
    await assert.rejects(ingested(saved('preds.jsonl', content)), /not valid UTF-8, at line 2/);
  });
});

describe('an audit that is shared or moved', () => {
  it('counts what a pull brings, in a clone that converts line endings', async () => {
    const theirs = await workspaceWith('my data/runs.csv', TABLE);
    writeFiles(theirs, { 'audits/main/tags/wren.jsonl': '\n' });
    commit(theirs);
    const mine = temporaryFolder();
    git(theirs, 'clone', '-c', 'core.autocrlf=true', '.', mine);
    for (const name of ['my data/runs.csv', 'audits/main/tags/wren.jsonl'])
      assert.ok(!fs.readFileSync(path.join(mine, name)).includes('\r'), name);
    assert.equal(await warningsAt(mine), '');
    editFile(path.join(theirs, 'my data/runs.csv'), (text) => `${text}c,wren,fail\n`);
    commit(theirs);
    git(mine, 'pull', '--ff-only');
    assert.equal(await using(mine, (audit) => audit.catalog.summaries().length), 3);
  });

  it('warns of an edit that keeps the size until it is read, and not of a copy', async () => {
    const workspace = await workspaceWith('runs.csv', TABLE);
    assert.equal(await warningsAt(copyOf(workspace)), '');
    editFile(path.join(workspace, 'runs.csv'), (text) => text.replace('fail', 'pass'));
    assert.match(await warningsAt(workspace), /runs.csv has changed since it was read/);
    await using(workspace, (audit) => ingest(audit));
    assert.equal(await warningsAt(workspace), '');
  });

  it('refuses a moved archive as a second source, but takes another archive', async () => {
    const workspace = await workspaceWith('runs.csv', TABLE);
    fs.renameSync(path.join(workspace, 'runs.csv'), path.join(workspace, 'kept.csv'));
    writeFiles(workspace, { 'other.csv': TABLE.replaceAll('wren', 'heron') });
    await using(workspace, async (audit) => {
      await assert.rejects(ingest(audit, [path.join(workspace, 'kept.csv')]), /path to "kept.csv" in .*audit\.toml/);
      await ingest(audit, [path.join(workspace, 'other.csv')]);
      assert.equal(audit.catalog.summaries().length, 4);
    });
  });

  it('names the scripts whose mode alone has changed', async () => {
    const workspace = copyOf((await audited()).workspace);
    const scripts = await using(workspace, (audit) =>
      audit.catalog.tasks().map((task) => path.join(task.path, 'tests/test.sh')),
    );
    assert.ok(scripts.every((script) => script.startsWith(workspace)));
    for (const script of scripts) fs.chmodSync(script, fs.statSync(script).mode ^ 0o100);
    assert.match(await warningsAt(workspace), /executable bit of verifier\/test.sh has changed/);
    for (const script of scripts) fs.appendFileSync(script, '\n');
    assert.doesNotMatch(await warningsAt(workspace), /executable/);
  });

  it("passes over a bundle's history and a file manager's notes, and nothing else", () => {
    const manifest = JSON.stringify({ version: 1, files: { 'audit.json': digestOf('{}') } });
    const extra = { '.git/HEAD': '', 'tags/.DS_Store': '', 'tags/.git/a': '' };
    const folder = writeFiles(temporaryFolder(), { 'manifest.json': manifest, 'audit.json': '{}', ...extra });
    assert.deepEqual(checkFiles(folder).problems, ['tags/.git/a was added']);
  });

  it('keeps one unpacked copy of an archive, and keeps it when the next version is refused', async () => {
    const packed = (table: string) => tarOf([[{ name: 'runs.csv' }, table]]);
    const workspace = await workspaceWith('run.tar', await packed(TABLE));
    await using(workspace, async (audit) => {
      writeFiles(workspace, { 'run.tar': await packed(`${TABLE}c,wren,fail\n`) });
      await ingest(audit);
      assert.equal(fs.readdirSync(path.join(audit.paths.cache, 'unpacked')).length, 1);
      writeFiles(workspace, { 'run.tar': await packed(`${TABLE}c,wren,maybe\n`) });
      await assert.rejects(ingest(audit), /"maybe" is not known/);
      assert.ok(fs.existsSync(audit.catalog.sources()[0].root));
    });
  });
});

describe('input that must not crash a command', () => {
  it('refuses a zip file by the sum of what its members declare, before it reads one', async () => {
    const members = ['a', 'b', 'c'].map((name) => ({ ...zipMember(name, 'short'), size: 400 * MiB }));
    await assert.rejects(ingested(saved('job.zip', zipOf(members))), /unpacks to more than/);
  });

  it('names the far cell of a workbook', async () => {
    const data = [['task', 'system', 'outcome'], ...Array(2998).fill([]), [...Array(2999).fill(null), 'x']];
    await assert.rejects(ingested(saved('runs.xlsx', await writeXlsx(data).toBuffer())), /reaches to cell DKJ3000/);
  });

  it('refuses deep nesting, and an alias of its own parent', () => {
    const deep = '['.repeat(20_000) + ']'.repeat(20_000);
    assert.equal(jsonIn(deep), undefined);
    assert.throws(() => parseJsonLines(`1\n\n${deep}`, 'a'), /a:3 is nested more than/);
    for (const text of [deep, '&a [*a]']) assert.throws(() => parseYamlValue(Buffer.from(text), 'a'), UserError);
  });

  it('says that a patch is UTF-16', () => {
    assert.throws(() => readPatch(Buffer.from('\ufeffdiff --git a/a b/a\n', 'utf16le'), 'a'), /not valid UTF-8/);
  });

  it("knows a UserError from another copy of the package, and keeps a subclass's test narrow", () => {
    assert.ok(Object.assign(new Error(), { name: 'UserError' }) instanceof UserError);
    assert.deepEqual(
      [new UserError(), new MissingColumns()].map((one) => one instanceof MissingColumns),
      [false, true],
    );
  });

  it('keeps its exit code when nobody reads standard error', async () => {
    const child = spawn(process.execPath, [MAIN, 'score', '--no-such-flag'], { stdio: ['ignore', 'ignore', 'pipe'] });
    child.stderr.destroy();
    assert.equal((await once(child, 'exit'))[0], 2);
  });
});
