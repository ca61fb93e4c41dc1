import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import { ingest, initAudit, openAudit } from '../../src/index.js';
import { rescore } from '../support/cli.js';
import { temporaryFolder, writeFiles } from '../support/files.js';
import { ingested } from '../support/ingested.js';

function trial(name: string, tests: [id: string, status: string][]): Record<string, string> {
  const ctrf = { results: { tests: tests.map(([id, status]) => ({ name: `[f2p] ${id}`, status })) } };
  return {
    [`${name}/result.json`]: JSON.stringify({
      trial_name: name,
      task_name: 'adder',
      verifier_result: { rewards: { reward: 0 } },
    }),
    [`${name}/verifier/ctrf.json`]: JSON.stringify(ctrf),
    [`${name}/artifacts/model.patch`]: '+one',
  };
}

describe('ingesting again', () => {
  afterEach(() => mock.restoreAll());

  async function ingestedAfter(ms: number) {
    const job = writeFiles(temporaryFolder(), trial('t', [['a', 'failed']]));
    const now = Date.now() + ms;
    mock.method(Date, 'now', () => now);
    const { audit } = await ingested(job);
    const { mock: reads } = mock.method(fs, 'openSync');
    const reportsRead = (): number => reads.calls.filter((call) => /ctrf.json$/.test(`${call.arguments[0]}`)).length;
    return { job, audit, reportsRead };
  }

  it('does not read an unchanged test report, and gives the same trial', async () => {
    const { audit, reportsRead } = await ingestedAfter(60_000);
    const before = audit.trial('t');
    await ingest(audit);
    assert.deepEqual([reportsRead(), audit.trial('t')], [0, before]);
  });

  it('reads a report that was too new to be trusted', async () => {
    const { audit, reportsRead } = await ingestedAfter(0);
    await ingest(audit);
    assert.equal(reportsRead(), 1);
  });

  it('notices a report and a patch that changed, though their sizes and times were kept', async () => {
    const { job, audit } = await ingestedAfter(60_000);
    const changes = { ...trial('t', [['b', 'failed']]), 't/artifacts/model.patch': '+two' };
    for (const [name, content] of Object.entries(changes)) {
      const { atimeMs, mtimeMs } = fs.statSync(path.join(job, name));
      fs.writeFileSync(path.join(job, name), content);
      fs.utimesSync(path.join(job, name), atimeMs / 1000, mtimeMs / 1000);
    }
    const { problems } = await ingest(audit);
    assert.equal(audit.trial('t').failing[0].id, 'b');
    assert.ok(problems.some(({ reason }) => reason.startsWith('submission that changed')));
  });
});

describe('work that trials share', () => {
  it('tells apart lists of tests that begin and end alike, and merges a repeated id', async () => {
    const list = (middle: string): [string, string][] => [
      ['a', 'passed'],
      [middle, 'failed'],
      ['z', 'passed'],
    ];
    const files = ['m', 'm', 'n', 'a'].map((middle, index) => trial(`t${index}`, list(middle)));
    const { audit } = await ingested(writeFiles(temporaryFolder(), Object.assign({}, ...files)));
    const trials = audit.catalog.trialsOfTask('adder');
    const digests = trials.map(({ requiredTests }) => requiredTests);
    assert.deepEqual(
      trials.map(({ requiredTests, testCount }) => [digests.indexOf(requiredTests), testCount]),
      [
        [0, 3],
        [0, 3],
        [2, 3],
        [3, 2],
      ],
    );
  });

  it("parses a task's passing report once, and takes no other report of the same size for it", async () => {
    const reports: [string, string][] = [
      ['a', 'passed'],
      ['a', 'passed'],
      ['a', 'failed'],
      ['b', 'passed'],
      ['a', 'passed'],
    ];
    const files = Object.assign({}, ...reports.map((test, index) => trial(`t${index}`, [test])));
    const { mock: parses } = mock.method(JSON, 'parse');
    const { audit } = await ingested(writeFiles(temporaryFolder(), files)).finally(() => parses.restore());
    const trials = audit.catalog.trialsOfTask('adder');
    const digests = trials.map(({ requiredTests }) => requiredTests);
    assert.deepEqual(
      trials.map(({ requiredTests, failing }) => [digests.indexOf(requiredTests), failing.length]),
      [
        [0, 0],
        [0, 0],
        [0, 1],
        [3, 0],
        [0, 0],
      ],
    );
    assert.equal(parses.calls.filter((call) => call.arguments[0] === files['t0/verifier/ctrf.json']).length, 1);
  });

  it('reads many reports on other threads, with the results and warnings of reading them in turn', async () => {
    const names = Array.from({ length: 300 }, (_, index) => `t${100 + index}`);
    const files = Object.assign({}, ...names.map((name) => trial(name, [[`fails in ${name}`, 'failed']])));
    const job = writeFiles(temporaryFolder(), { ...files, 't200/verifier/ctrf.json': '{"results":' });
    const { workspace } = initAudit(temporaryFolder()).paths;
    const { problems } = rescore(workspace, ['ingest', job, '--json']).json;
    const unread = problems.filter(({ reason }) => reason === 'test report that cannot be read');
    assert.deepEqual(
      unread.map(({ place, detail }) => [place, /not valid JSON/.test(detail)]),
      [['t200', true]],
    );
    const { catalog } = await openAudit({ workspace });
    assert.deepEqual(
      catalog.summaries().map(({ id }) => [id, catalog.trial(id).failing?.[0].id]),
      names.map((name) => [name, name === 't200' ? undefined : `fails in ${name}`]),
    );
  });

  it('keeps the summaries in step with the trials, through an addition and a rollback', async () => {
    const { catalog } = (await ingested(writeFiles(temporaryFolder(), trial('t', [])))).audit;
    const ids = (): string[] => catalog.summaries().map(({ id }) => id);
    const add = (id: string) => catalog.addTrial({ ...catalog.trial('t'), id }, id, undefined);
    add('outside');
    assert.deepEqual(ids(), ['t', 'outside']);
    const undone = catalog.transaction(async () => {
      add('undone');
      assert.equal(ids().length, 3);
      throw new Error('stopped');
    });
    await assert.rejects(undone, /stopped/);
    assert.deepEqual(ids(), ['t', 'outside']);
  });
});
