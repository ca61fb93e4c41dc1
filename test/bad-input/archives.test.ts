import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { unfinishedIn } from '../durability/example.js';
import { editFile, readFiles, temporaryFolder, writeFiles } from '../support/files.js';
import { loosening, Scenario } from '../support/scenario.js';
import { writeFinding } from '../support/synthetic/benchmark.js';
import { capped } from './capped.js';
import { MiB, tarBomb, tarOf, zeros, zipMember, zipOf } from './packing.js';

const FAILED = { 'reward.json': '{"reward": 0}' };
const INGEST = ['ingest', 'archives/job', '--tasks', 'archives/tasks'];
const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);

describe('bad input in an archive', () => {
  let s: Scenario;
  let outside: string;
  const run = (status: number, ...args: string[]) => capped(s.workspace, args, status);
  const trialFile = (name: string) => path.join(s.job, 'bad', name);
  beforeEach(() => {
    s = new Scenario().trial('good', {}, { verifier: FAILED }).trial('bad', {}, { verifier: FAILED });
    outside = writeFiles(temporaryFolder(), { secret: 'SECRET' });
  });
  afterEach(() => {
    assert.deepEqual(readFiles(outside), { secret: 'SECRET' });
    assert.deepEqual(unfinishedIn(path.join(s.workspace, 'audits')), []);
  });

  it('members of a tar or zip file that are links or lead outside are left out', async () => {
    const good = Object.entries(readFiles(path.join(s.job, 'good'))).map(([name, text]) => [`good/${name}`, text]);
    const escapes = [`${'../'.repeat(20)}${outside}/secret`, `${outside}/secret`, '..\\..\\secret'];
    const files = [...good, ...[...escapes, 'link/secret'].map((name) => [name, 'overwritten'])];
    writeFiles(s.workspace, {
      'job.tar': await tarOf([
        [{ name: 'link', type: 'symlink', linkname: outside }],
        ...files.map(([name, text]) => [{ name }, text]),
      ]),
      'job.zip': zipOf([zipMember('link', outside, 0o120777), ...files.map(([name, text]) => zipMember(name, text))]),
    });
    for (const file of ['job.tar', 'job.zip']) {
      const output = run(0, 'ingest', file);
      assert.match(output, /link or device in a packed file/);
      assert.match(output, /path that leads outside in a packed file/);
    }
  });

  for (const [what, name, content, message] of [
    ['a tar file that is a bomb', 'a.tgz', () => tarBomb(2048), /unpacks to more than/],
    ['a zip file that is a bomb', 'a.zip', () => zipOf([zeros('a', 2048)]), /unpacks to more than/],
    ['a zip file that understates its size', 'a.zip', () => zipOf([zeros('a', 2048, 10)]), /too many bytes/],
    ['an Inspect log that is a bomb', 'a.eval', () => zipOf([zeros('header.json', 2048)]), /over the limit/],
    ['a tar file that is cut short', 'a.tgz', async () => (await tarBomb(2)).subarray(0, 600), /cannot be unpacked/],
    ['JSON that is cut short', 'a.json', () => '{"rows": [{"na', /a\.json/],
    [
      'a file of predictions that is cut short',
      'a.jsonl',
      () => '{"instance_id": "a__b-1", "model_name_or_path": "m", "model_patch": ""}\n{"instance_id": "a__',
      /No trials were read\. .*a\.jsonl:2 is not valid JSON/,
    ],
    ['JSON that is nested without end', 'a.json', () => nested(1_000_000), /a\.json/],
  ]) {
    it(`${what} is refused`, async () => {
      writeFiles(s.workspace, { [name]: await content() });
      assert.match(run(2, 'ingest', name), message);
    });
  }

  for (const [what, size, message] of [
    ['a workbook that is a bomb', undefined, /unpacks to more than/],
    ['a workbook that understates its size', 10, /too many bytes/],
  ]) {
    it(`${what} is refused`, () => {
      writeFiles(s.workspace, { 'a.xlsx': zipOf([zeros('xl/workbook.xml', 2048, size)]) });
      assert.match(run(2, 'tags', 'import', 'a.xlsx'), message);
    });
  }

  const replaced = (name: string, put: (file: string) => void) => () => {
    fs.rmSync(trialFile(name), { force: true });
    put(trialFile(name));
  };
  const PATCH = 'artifacts/model.patch';
  const laughs = Array.from({ length: 30 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join('');
  const report = (entities: string, used: string) => () =>
    writeFiles(trialFile('verifier'), {
      'junit.xml': `<!DOCTYPE s [${entities.replace('OUTSIDE', outside)}]><testsuite><testcase name="a"><failure>&${used};</failure></testcase></testsuite>`,
    });

  for (const [what, spoil, message] of [
    [
      'a result that is cut short',
      () => editFile(trialFile('result.json'), (text) => text.slice(0, -9)),
      /not valid JSON/,
    ],
    [
      'a result that is nested without end',
      () => editFile(trialFile('result.json'), (text) => text.replace('{', `{"config": ${nested(100_000)},`)),
      /nested more than 500 levels/,
    ],
    [
      'a link that leads outside',
      replaced(PATCH, (file) => fs.symlinkSync(`${outside}/secret`, file)),
      /leads outside/,
    ],
    ['a link to itself', replaced(PATCH, (file) => fs.symlinkSync(file, file)), /1 scored trial with none/],
    ['a pipe for a submission', replaced(PATCH, (file) => execFileSync('mkfifo', [file])), /not a regular file/],
    ['a huge submission', () => fs.truncateSync(trialFile(PATCH), 4096 * MiB), /over the limit/],
    ['folders without end', () => fs.mkdirSync(path.join(s.job, 'a/'.repeat(100)), { recursive: true }), /64 folders/],
    ['entities that multiply', report(`<!ENTITY e0 "ha">${laughs}`, 'e30'), /undefined entity/],
    ['an entity that names a file', report('<!ENTITY e SYSTEM "file://OUTSIDE/secret">', 'e'), /undefined entity/],
  ]) {
    it(`${what} is reported, and the other trials are read`, async () => {
      spoil();
      const output = run(0, ...INGEST);
      assert.match(output, message);
      assert.match(run(0, 'queue'), /good/);
      assert.doesNotMatch(output + Object.values(readFiles(s.paths.blobs)), /SECRET/);
    });
  }

  it('a task name that points outside its folder stays a name', () => {
    const name = `${'../'.repeat(20)}${outside}`;
    writeFiles(s.workspace, { 'table.csv': `trial,task,model,outcome\n../../t,${name},../../m,fail\n` });
    run(0, 'ingest', 'table.csv');
    run(0, 'finding', 'new', name, 'fault', '--title', 'A fault');
    run(0, 'finding', 'accept', 'fault');
    run(0, 'tag', '../../t', '--as', 'defect', '--finding', 'fault');
    run(0, 'report');
    assert.match(fs.readdirSync(s.paths.corrections).join(), /^%2E\.%2F/);
    run(0, 'verify', 'reports/main/bundle');
  });

  it('steps that point outside their folder are refused', () => {
    const away = `${'../'.repeat(20)}${outside}/secret`;
    const steps = {
      replace: { file: away, old: 'SECRET', new: 'overwritten' },
      'move-file': { from: 'hidden/test/lib.test.mjs', to: `hidden/${away}` },
      'add-test': { id: 'new', file: `verifier/${away}`, content: 'overwritten' },
      patch: { file: away },
    };
    run(0, ...INGEST);
    for (const [kind, step] of Object.entries(steps))
      writeFinding(s.paths.corrections, 'adder', kind, { status: 'draft', steps: [{ kind, ...step }] });
    const output = run(2, 'rerun', '--executor', 'process');
    for (const kind of Object.keys(steps)) assert.match(output, new RegExp(`${kind}/finding.toml, step 1 `));
    assert.doesNotMatch(output, /SECRET/);
  });

  it('a control that is a link to a file outside is refused', () => {
    run(0, ...INGEST);
    s.finding('wording', loosening, { 'must-fail/README': '' });
    fs.symlinkSync(`${outside}/secret`, path.join(s.paths.corrections, 'adder/wording/must-fail/link.patch'));
    assert.match(run(2, 'rerun', '--executor', 'process'), /leads outside/);
  });

  it('terminal escapes in names and logs reach no terminal', () => {
    const escapes = '\x1b]0;title\x07\x1b[2J\x9b1m\r\u202e';
    const tests = [{ name: `[f2p] adds${escapes}`, status: 'failed', message: escapes }];
    const verifier = { ...FAILED, 'test-stdout.txt': escapes, 'ctrf.json': JSON.stringify({ results: { tests } }) };
    s.trial(`${escapes}__odd`, { prelude: `// ${escapes}` }, { model: `model${escapes}`, verifier });
    writeFiles(s.job, { [`broken${escapes}/result.json`]: escapes });
    run(0, ...INGEST);
    run(0, 'tag', 'odd', '--as', 'defect', '--note', escapes);
    for (const args of [
      'status',
      'queue --json',
      'queue',
      'show odd',
      'triage',
      'score',
      'score --format csv',
      'report',
    ])
      assert.notEqual(run(0, ...args.split(' ')), '');
    assert.match(run(2, 'show', `${escapes}nobody`), /no trial/);
  });
});
