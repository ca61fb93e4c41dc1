import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { ingest, initAudit, openAudit, recordTags, score, status } from '../../src/index.js';
import { editFile, temporaryFolder, writeFiles } from '../support/files.js';
import { hasProgram, requires } from '../support/requirements.js';
import { Scenario } from '../support/scenario.js';

function trial(name: string, reward: unknown, files: Record<string, string> = {}, fields = {}) {
  const result = {
    trial_name: name,
    task_name: 'org/adder',
    agent_info: { name: 'toy-agent', model_info: { name: 'wren-1' } },
    verifier_result: reward === null ? null : { rewards: { reward } },
    ...fields,
  };
  const all = { 'result.json': JSON.stringify(result), ...files };
  return Object.fromEntries(Object.entries(all).map(([file, text]) => [`${name}/${file}`, text]));
}

const job = (...trials: object[]) => writeFiles(temporaryFolder(), Object.assign({}, ...trials));
const reasons = ({ problems }) =>
  problems.map(({ reason }) => reason).filter((reason) => !reason.includes('were not given'));

describe('ingest', () => {
  let audit;
  beforeEach(async () => {
    audit = await openAudit({ workspace: initAudit(temporaryFolder()).paths.workspace });
  });
  afterEach(() => audit.close());

  const reopen = async () => {
    audit.close();
    audit = await openAudit({ workspace: audit.paths.workspace });
  };

  it('scores a reward even beside an exception, and excludes no reward or the crash marker', async () => {
    const timedOut = { exception_info: { exception_type: 'AgentTimeoutError' }, agent_result: { cost_usd: 1.5 } };
    const report = await ingest(audit, [
      job(trial('late', 1, {}, timedOut), trial('partial', 0.5), trial('none', null), trial('crash', -1)),
    ]);
    assert.deepEqual([report.passes, report.failures, report.excluded], [1, 1, 2]);
    const { system, task, facts } = audit.trial('late');
    assert.deepEqual([system, task, facts.costUsd], ['wren-1 (toy-agent)', 'adder', 1.5]);
  });

  it('reads CTRF and JUnit, telling a missing result from a failure', async () => {
    const tests = [
      { name: '[f2p] a', status: 'failed', message: 'boom' },
      { name: '[p2p] b', status: 'failed', message: 'missing from report (no result)' },
      { name: '[p2p] c', status: 'passed' },
    ];
    const junit = `<testsuite><testcase classname="m" name="a"><failure message="no">\u001b[31m1 &lt; 2</failure></testcase>
      <testcase classname="m" name="a"/><testcase name="b"><skipped/></testcase></testsuite>`;
    await ingest(audit, [
      job(
        trial('ctrf', 0, { 'verifier/ctrf.json': JSON.stringify({ results: { tests } }) }),
        trial('junit', 0, { 'verifier/junit.xml': junit }),
      ),
    ]);
    assert.deepEqual(audit.trial('ctrf').failing, [
      { id: 'a', group: 'f2p', status: 'failed', message: 'boom' },
      { id: 'b', group: 'p2p', status: 'missing' },
    ]);
    assert.deepEqual(audit.trial('junit').failing, [{ id: 'm.a', status: 'failed', message: 'no\n1 < 2' }]);
  });

  it('carries on past broken trials, and reports each', async () => {
    const folder = job(
      trial('whole', 1),
      {
        'cut/result.json': '{"trial_name": "cu',
        'stray/verifier/reward.json': '{"reward": 1}',
        'begun/config.json': '{"trial_name": "begun"}',
      },
      trial('bad-report', 0, { 'verifier/ctrf.json': '{' }),
    );
    const report = await ingest(audit, [folder]);
    assert.equal(report.trials, 2);
    assert.deepEqual(
      report.problems.filter(({ level }) => level === 'skipped').map(({ place }) => place),
      ['begun', 'cut', 'stray'],
    );
    assert.ok(reasons(report).includes('test report that cannot be read'));
  });

  it("takes no trial from an agent's files, and follows no link out of the archive", async () => {
    const folder = job(trial('real', 0, trial('artifacts', 1)));
    fs.symlinkSync(
      path.join(writeFiles(temporaryFolder(), { secret: 'x' }), 'secret'),
      path.join(folder, 'real/artifacts/model.patch'),
    );
    const report = await ingest(audit, [folder]);
    assert.deepEqual(
      [report.trials, audit.trial('real').submission, reasons(report)],
      [1, undefined, ['submission that cannot be read']],
    );
  });

  it('counts a copy once, and qualifies only a later trial of the same name', async () => {
    await ingest(audit, [job(trial('t', 0))]);
    recordTags(audit, [{ trial: 't', tag: 'none' }], { reviewer: 'first' });
    const other = job(trial('t', 1));
    assert.deepEqual(reasons(await ingest(audit, [job(trial('t', 0)), other])), [
      'copy of another trial',
      'trial whose name was taken, and is qualified',
    ]);
    assert.deepEqual(
      audit.catalog.summaries().map(({ id }) => id),
      ['t', `t@${path.basename(other)}`],
    );
    assert.equal((await status(audit)).unreviewed, 0);
  });

  it("notices required tests that differ from the task's", async () => {
    const ctrf = JSON.stringify({
      results: { tests: ['adds', 'divides'].map((id) => ({ name: `[f2p] ${id}`, status: 'passed' })) },
    });
    const { problems } = await ingest(audit, [job(trial('t', 1, { 'verifier/ctrf.json': ctrf }))], {
      tasks: new Scenario().tasks,
    });
    assert.match(problems[0].detail, /only in the archive: divides; only in the task: warns/);
  });

  it('records a source once, keeps comments, and follows edits of audit.toml', async () => {
    const [first, second] = [job(trial('a', 1)), job(trial('b', 0))];
    await ingest(audit, [first, second]);
    await ingest(audit, [first], { tasks: new Scenario().tasks });
    assert.deepEqual(
      audit.settings.sources.map((source) => [source.path, 'tasks' in source]),
      [
        [first, true],
        [second, false],
      ],
    );
    assert.match(fs.readFileSync(audit.paths.settings, 'utf8'), /# Which trials are scored/);

    editFile(audit.paths.settings, (text) => text.slice(0, text.lastIndexOf('[[sources]]')));
    await reopen();
    assert.equal((await status(audit)).trials, 1);
  });

  it('selects the population, and warns of a name that matches nothing', async () => {
    await ingest(audit, [
      job(
        trial('a', 1),
        trial('b', 0, {}, { task_name: 'other' }),
        trial('c', 0, {}, { agent_info: { name: 'heron' } }),
      ),
    ]);
    editFile(audit.paths.settings, (text) =>
      text.replace('[population]', '[population]\nsystems = ["wren-*", "wern"]\nomit_tasks = ["other"]'),
    );
    await reopen();
    const { rows, warnings } = await score(audit);
    assert.deepEqual(
      rows.map(({ trials, archivedPasses }) => [trials, archivedPasses]),
      [[1, 1]],
    );
    assert.match(warnings[0], /population.systems has "wern", which matches no trial/);
  });

  it('changes nothing when one of several paths is bad', async () => {
    await assert.rejects(ingest(audit, [job(trial('a', 1)), temporaryFolder()]), /holds no trials in a known format/);
    await reopen();
    assert.deepEqual([audit.settings.sources, audit.catalog.summaries()], [[], []]);
  });

  it('reads a tar file, leaving out links and paths that lead outside', async () => {
    const archive = pack();
    for (const [name, text] of Object.entries({ ...trial('a', 1), '../escaped': 'x' })) archive.entry({ name }, text);
    archive.entry({ name: 'link', type: 'symlink', linkname: '/' });
    archive.finalize();
    const content = await buffer(archive);
    const folder = writeFiles(temporaryFolder(), { 'job.tar': content, 'cut.tar': content.subarray(0, 600) });
    const report = await ingest(audit, [path.join(folder, 'job.tar')]);
    assert.deepEqual(
      [report.passes, reasons(report)],
      [1, ['path that leads outside in a packed file', 'link or device in a packed file']],
    );
    await assert.rejects(ingest(audit, [path.join(folder, 'cut.tar')]), /cut.tar cannot be unpacked/);
  });

  describe('packed by other tools', () => {
    before(function () {
      requires(this, hasProgram('python3') && hasProgram('tar'), 'python3 or tar is not installed');
    });

    for (const [name, command] of [
      ['all.tar.gz', ['tar', '-czf']],
      ['all.zip', ['python3', '-m', 'zipfile', '-c']],
    ]) {
      it(`reads trials and tasks from ${name}`, async () => {
        const s = new Scenario().trial('right');
        const file = path.join(temporaryFolder(), name);
        execFileSync(command[0], [...command.slice(1), file, 'archives'], { cwd: s.workspace });
        const report = await ingest(audit, [file]);
        assert.deepEqual([report.passes, report.problems, audit.task('adder').id], [1, [], 'adder']);
      });
    }
  });
});
