// Archives that a person, an editor or a clone has saved again in another form.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { verifierConfigsOf } from '../../src/formats/harbor/verifier-config.js';
import { ingest, initAudit, openAudit, score } from '../../src/index.js';
import { temporaryFolder, writeFiles } from '../support/files.js';
import { jsonLines } from '../support/function-level.js';
import { ingested } from '../support/ingested.js';
import { headerOf, sampleOf } from '../support/synthetic/inspect.js';

const folderOf = (files: Record<string, string | Buffer>) => writeFiles(temporaryFolder(), files);
const saved = (name: string, content: string | Buffer) => path.join(folderOf({ [name]: content }), name);
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 12345\n`;

describe('a table whose outcome columns disagree', () => {
  it('still opens, with a warning, in an audit that took it under an earlier release', async () => {
    const { workspace, settings } = initAudit(temporaryFolder()).paths;
    writeFiles(workspace, { 'runs.csv': 'task,system,status,score\na,wren,success,1\nb,wren,success,0\n' });
    fs.appendFileSync(settings, '\n[[sources]]\nname = "runs"\npath = "runs.csv"\n');
    await assert.rejects(openAudit({ workspace }), /outcome_column=score/);
    fs.appendFileSync(settings, 'format = "table"\n');
    const audit = await openAudit({ workspace });
    const { passes, problems } = await ingest(audit);
    assert.equal(passes, 2);
    assert.match(problems.map(({ detail }) => detail).join('\n'), /"status" says success, but "score" says 0/);
    assert.match((await score(audit)).warnings.join(), /"status" says success/);
    const mended = await ingest(audit, [path.join(workspace, 'runs.csv')], { options: { outcome_column: 'score' } });
    assert.equal(mended.passes, 1);
  });
});

describe('a table of outcomes in exponent notation', () => {
  it('is read by value', async () => {
    const { report } = await ingested(saved('a.csv', 'task,system,outcome\na,wren,1.00E+00\nb,wren,0E-01\n'));
    assert.deepEqual([report.passes, report.failures], [1, 1]);
  });
});

describe("slopmark's CSV", () => {
  const rows = ['id,model,model_slug,task_id,passed,score,output', 'r1,Wren,wren-1,taboo,true,100,A bird '];
  const forms = {
    semicolons: rows.join('\n').replaceAll(',', ';'),
    'a title and other headings': `Export\n\n${rows[0].toUpperCase().replaceAll('_', ' ')}\r\n  \n${rows[1]}\n`,
    'a space after each comma': rows.join('\n').replaceAll(',', ', '),
  };
  for (const [form, text] of Object.entries(forms)) {
    it(`keeps its trials and their replies with ${form}`, async () => {
      const { audit } = await ingested(saved('runs.csv', text));
      const { system, submission } = audit.trial('r1');
      assert.equal(system, 'wren-1');
      assert.equal(audit.blobs.get(submission.digest).toString(), 'A bird ');
    });
  }
});

describe("SWE-bench's rows as CSV", () => {
  it('are read with semicolons', async () => {
    const rows = 'instance_id;base_commit;FAIL_TO_PASS;PASS_TO_PASS\naviary__nest-1;abc;"[""a""]";[]\n;;;\n';
    const summary = '{"total_instances": 1, "resolved_instances": 1, "resolved_ids": ["aviary__nest-1"], "cost": NaN}';
    const { audit, report } = await ingested(saved('wren.first.json', summary), { tasks: saved('rows.csv', rows) });
    assert.equal(report.passes, 1);
    assert.equal(path.basename(audit.task('aviary__nest-1').path), 'rows.csv');
  });
});

describe("Harbor's numbers", () => {
  it('may be in quotation marks, or be NaN, in a result', async () => {
    const result = (name: string, rewards: string) =>
      `{"trial_name": "${name}", "task_name": "adder", "agent_result": {"cost_usd": NaN}, "verifier_result": {"rewards": ${rewards}}}`;
    const { audit, report } = await ingested(
      folderOf({
        'a/result.json': result('a', '{"reward": "1.0"}'),
        'b/result.json': result('b', '{"reward": "0", "apply_failed": "0"}'),
      }),
    );
    assert.deepEqual([report.passes, report.failures, audit.trial('b').facts.applyFailed], [1, 1, undefined]);
  });

  it('may be in quotation marks in task.toml, as may its booleans', () => {
    const environment = { cpus: '2', memory_mb: '512', allow_internet: 'false' };
    const [{ cpus, memoryMb, network, timeoutSeconds }] = verifierConfigsOf({
      environment,
      verifier: { timeout_sec: '60.0' },
    });
    assert.deepEqual([cpus, memoryMb, network, timeoutSeconds], [2, 512, false, 60]);
  });
});

describe("Harbor's files in another encoding", () => {
  it("are read as UTF-16, and a test's name that is not UTF-8 is reported", async () => {
    const result = { trial_name: 'a', task_name: 'adder', verifier_result: { rewards: { reward: 0 } } };
    const junit = '<testsuite><testcase name="größe"><failure/></testcase></testsuite>';
    const { report, told } = await ingested(
      folderOf({
        'a/result.json': Buffer.from(`\ufeff${JSON.stringify(result)}`, 'utf16le'),
        'a/verifier/junit.xml': Buffer.from(junit, 'latin1'),
      }),
    );
    assert.equal(report.failures, 1);
    assert.match(told.join('\n'), /test whose name is not valid UTF-8: a: gr/);
  });
});

describe("Inspect's JSON logs", () => {
  const logOf = (run: string, value: unknown = 'C') => ({
    ...headerOf({ task_id: run }),
    samples: [sampleOf(1, 'A wren.', 'wren', value)],
  });

  it('are read with their keys in any order, and reported if a comment stands above them', async () => {
    const { report, told } = await ingested(
      folderOf({
        'plain.json': JSON.stringify(logOf('run0001')),
        'turned.json': JSON.stringify(Object.fromEntries(Object.entries(logOf('run0002')).reverse())),
        'noted.json': `// exported\n${JSON.stringify(logOf('run0003'))}`,
        'other.json': '{"eval": {"Toy/0": []}, "hash": "a"}',
      }),
    );
    assert.equal(report.passes, 2);
    assert.match(
      told.filter((line) => line.includes('cannot be read')).join('\n'),
      /^[^\n]*noted\.json is not valid JSON[^\n]*$/,
    );
  });

  it('warn of a scorer that gives points, until a threshold is set', async () => {
    const file = saved('log.json', JSON.stringify(logOf('run0001', 3)));
    assert.match((await ingested(file)).told.join('\n'), /match reaches 3, yet 1 counts as a pass/);
    const { report, told } = await ingested(file, { options: { threshold: '5' } });
    assert.deepEqual([report.failures, told.filter((line) => line.includes('reaches'))], [1, []]);
  });
});

describe('results of functions under a code fence', () => {
  it('are reported, and not overlooked', async () => {
    const rows = jsonLines([{ task_id: 'Toy/0', completion: 'pass', result: 'passed', passed: true }]);
    const { told } = await ingested(folderOf({ 'wren.jsonl': rows, 'heron.jsonl': `\`\`\`jsonl\n${rows}\`\`\`\n` }));
    assert.match(told.join('\n'), /heron\.jsonl, row 1 is not valid JSON/);
  });
});

describe('a patch that was saved in another form', () => {
  it('is named at ingest, unless only the file that it changes has CRLF', async () => {
    const patch = '--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+café\n';
    const patches = {
      latin: Buffer.from(patch, 'latin1'),
      windows: patch.replaceAll('\n', '\r\n'),
      pointer: POINTER,
      marked: `\ufeff${patch}`,
      fine: patch.replace('é\n', 'é\r\n'),
    };
    const names = Object.keys(patches);
    const { told } = await ingested(
      folderOf({
        'results.csv': `trial,task,system,outcome,submission\n${names.map((name) => `${name},a,wren,fail,${name}.patch\n`).join('')}`,
        ...Object.fromEntries(Object.entries(patches).map(([name, content]) => [`${name}.patch`, content])),
      }),
    );
    assert.deepEqual(
      told.filter((line) => line.startsWith('patch')).map((line) => line.split(': ', 2).join(': ')),
      [
        'patch that is not valid UTF-8: latin',
        'patch whose line endings were converted: windows',
        'patch that was not downloaded: pointer',
        'patch with a byte order mark: marked',
      ],
    );
  });
});

describe('a file that holds nothing of its own', () => {
  it('is called empty, or a pointer of Git LFS', async () => {
    await assert.rejects(ingested(saved('preds.jsonl', '')), /preds\.jsonl is empty/);
    for (const name of ['preds.jsonl', 'run.eval'])
      await assert.rejects(ingested(saved(name, POINTER)), /is only a Git LFS pointer/);
  });
});

describe('an empty file among the results of a folder', () => {
  const results = {
    inspect: { 'wren.json': JSON.stringify({ ...headerOf(), samples: [sampleOf(1, 'A wren.', 'wren', 'C')] }) },
    'swe-bench': {
      'wren.first.json': '{"total_instances": 1, "resolved_instances": 1, "resolved_ids": ["aviary__nest-1"]}',
    },
    'human-eval': {
      'wren.jsonl': jsonLines([{ task_id: 'Toy/0', completion: 'pass', result: 'passed', passed: true }]),
    },
  };
  for (const [format, files] of Object.entries(results)) {
    it(`is named once, in ${format}`, async () => {
      const { report, told } = await ingested(folderOf({ ...files, 'heron.json': '', 'empty.patch': '' }));
      assert.equal(report.passes, 1);
      assert.deepEqual(
        told.filter((line) => line.startsWith('empty file')),
        ['empty file, which may have been meant to hold results: heron.json'],
      );
    });
  }
});

describe("a trial of Harbor's that has lost its name", () => {
  it('is reported, though nothing lies beside its result', async () => {
    const result = { task_name: 'adder', verifier_result: { rewards: { reward: 1 } } };
    const { told } = await ingested(
      folderOf({
        'a/result.json': JSON.stringify({ ...result, trial_name: 'a' }),
        'b/result.json': JSON.stringify(result),
      }),
    );
    assert.ok(told.includes('unfinished trial with a result.json that has no trial_name: b'), `${told}`);
  });
});
