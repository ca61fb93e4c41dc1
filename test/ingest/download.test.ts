import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { ingest, openAudit, recordTags, rerun, score, trialDetail } from '../../src/index.js';
import { download } from '../../src/ingest/download/download.js';
import { retryAfterMs } from '../../src/ingest/download/response.js';
import { isDowngrade } from '../../src/support/url.js';
import { MAIN } from '../support/cli.js';
import { readFiles, temporaryFolder } from '../support/files.js';
import { ingested } from '../support/ingested.js';
import { loosening } from '../support/scenario.js';
import { answer, cut, indexOf, published, rowOf, Site, stall } from '../support/site.js';
import { writeFinding } from '../support/synthetic/benchmark.js';

const patchOf = (trial: string) => `/files/${trial}/artifacts/model.patch`;

describe('download', () => {
  let site: Site, audit;
  const fetchAll = (options = {}) => download(audit, { backoffMs: 1, ...options });
  const submitted = async (trial: string) => (await trialDetail(audit, trial)).diff;
  const leftovers = () => Object.keys(readFiles(audit.paths.downloads)).filter((name) => name.endsWith('.partial'));
  const command = (...args: string[]) => {
    const child = spawn(process.execPath, [MAIN, 'download', ...args], { cwd: audit.paths.workspace });
    const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
    return { child, ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
  };
  const republish = (rows: object[]) => {
    site.files['/v1.1/trials.json'] = indexOf(rows);
    return ingest(audit, [site.url], { refresh: true });
  };

  beforeEach(async () => {
    site = await new Site().start();
    ({ audit } = await ingested(site.url, { tasks: published().tasks }));
  });
  afterEach(() => {
    site.stop();
    audit.close();
  });

  it('goes from a URL to a corrected score, which holds without the index or the site', async () => {
    const report = await fetchAll();
    assert.deepEqual([report.files, report.fetched, report.missing, report.problems], [15, 15, [], []]);
    writeFinding(audit.paths.corrections, 'adder', 'wording', loosening);
    recordTags(audit, [{ trial: 'reworded', tag: 'defect' }], { reviewer: 'first' });
    await rerun(audit, { executor: 'process', jobs: 2 });

    site.stop();
    audit.close();
    fs.rmSync(audit.paths.database);
    fs.rmSync(audit.paths.cache, { recursive: true, force: true });
    audit = await openAudit({ workspace: audit.paths.workspace });
    const [row] = (await score(audit)).rows;
    assert.deepEqual([row.archivedPasses, row.correctedPasses], [1, 2]);
    assert.equal(audit.trial('right').facts.benchmarkVersion, 'v1.1');
  });

  it('fetches failures first, a bounded number at a time, and each file once', async () => {
    await fetchAll({ jobs: 1 });
    const order = site.requests.flatMap((request) => /^\/files\/(\w+)\/artifacts/.exec(request.path)?.[1] ?? []);
    assert.deepEqual([order, site.mostAtOnce], [['reworded', 'wrong', 'right'], 1]);
    const again = await fetchAll({ jobs: 2, trajectories: true });
    assert.deepEqual([again.present, again.fetched, site.timesAsked(patchOf('right'))], [15, 3, 1]);
    assert.ok(site.mostAtOnce <= 2);
    assert.equal(audit.trial('right').files.trajectory, 'right/agent/trajectory.json');
  });

  it('fetches only the population, and nothing in a dry run', async () => {
    await republish([...published().rows, rowOf('other', 'fail', { config: 'toy_low', has_model_patch: true })]);
    audit.settings.population.systems = ['*_max'];
    assert.equal((await fetchAll({ dryRun: true })).notTried, 15);
    assert.equal(site.timesAsked(patchOf('wrong')), 0);
    assert.equal((await fetchAll({ outcomes: ['fail'] })).fetched, 10);
    assert.equal(site.timesAsked(patchOf('other')) + site.timesAsked(patchOf('right')), 0);
    await assert.rejects(fetchAll({ tasks: ['no-such'] }), /No published trial is selected/);
  });

  it('reports a 403 without asking again, and keeps the trial in the score', async () => {
    site.faults[patchOf('wrong')] = [answer(403)];
    const { status, stdout } = await command().ended;
    assert.equal(status, 0);
    assert.match(stdout, /14 fetched.*1 could not be had[\s\S]*1 × submission file: HTTP 403\n +wrong: http/);
    assert.equal(site.timesAsked(patchOf('wrong')), 1);
    assert.equal(await submitted('wrong'), undefined);
    assert.deepEqual(audit.trial('wrong').failing[0].id, 'adds');
    assert.equal((await score(audit)).rows[0].trials, 3);
  });

  it('holds back every transfer for as long as a 429 asks', async () => {
    site.faults[patchOf('reworded')] = [answer(429, { 'retry-after': '1' })];
    const report = await fetchAll({ jobs: 1, retries: 0 });
    const [refused, next] = site.requests.filter((request) => request.path.startsWith('/files/'));
    assert.ok(next.at - refused.at >= 1000);
    assert.deepEqual([report.fetched, report.missing[0].cause], [14, 'HTTP 429']);
  });

  it('outlasts a 429, a 500, a cut connection, a silence and a web page', async () => {
    const page = answer(200, { 'content-type': 'text/html' });
    site.faults[patchOf('wrong')] = [answer(429, { 'retry-after': '0' }), answer(500), cut, stall, page];
    assert.deepEqual((await fetchAll({ retries: 9, silenceMs: 1000 })).missing, []);
    assert.equal(await submitted('wrong'), site.files[patchOf('wrong')]);
  });

  it('keeps no part of a file that is always cut, and exits with 1', async () => {
    site.faults[patchOf('wrong')] = [cut, cut];
    const { status, stdout } = await command('--retries', '1', '--json').ended;
    assert.deepEqual([status, JSON.parse(stdout).missing[0].cause], [1, 'the connection was cut']);
    assert.deepEqual([await submitted('wrong'), leftovers()], [undefined, []]);
  });

  it('carries on after being killed in the middle of a file', async () => {
    site.faults[patchOf('wrong')] = [stall];
    const { child, ended } = command('--jobs', '1');
    while (child.exitCode === null && !(site.timesAsked(patchOf('wrong')) > 0 && leftovers().length > 0))
      await delay(20);
    child.kill('SIGKILL');
    await ended;
    const report = await fetchAll();
    assert.deepEqual([report.present, report.fetched, leftovers()], [5, 10, []]);
    for (const trial of ['reworded', 'wrong']) assert.equal(await submitted(trial), site.files[patchOf(trial)]);
  });

  it('stops at once when it is aborted', async () => {
    const controller = new AbortController();
    site.faults[patchOf('wrong')] = [() => controller.abort()];
    await assert.rejects(fetchAll({ signal: controller.signal }), { name: 'AbortError' });
    assert.deepEqual(leftovers(), []);
  });

  it('gives up on a server that fails every file, or that asks for hours', async () => {
    const names = Array.from({ length: 30 }, (_unused, n) => `t${n}`);
    await republish(names.map((name) => rowOf(name, 'fail', { has_model_patch: true })));
    for (const name of names) site.faults[patchOf(name)] = [answer(503)];
    const report = await fetchAll({ jobs: 1, retries: 0 });
    assert.deepEqual([report.missing.length, report.notTried], [24, 6]);

    site.faults[patchOf('t0')] = [answer(429, { 'retry-after': '7200' })];
    assert.match((await fetchAll({ jobs: 1 })).missing[0].cause, /asks to wait until/);
    assert.equal(site.timesAsked(patchOf('t1')), 1);
  });

  it('reads a large file, and a compressed one only when it is whole', async () => {
    site.files[patchOf('right')] = '+ a long line\n'.repeat(300_000);
    const closing = (response, body) =>
      response.writeHead(200, { connection: 'close', 'content-length': body.length }).end(body);
    const zipped = (keep?: number) => (response, body) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(body).subarray(0, keep));
    site.faults[patchOf('right')] = [closing];
    site.faults[patchOf('wrong')] = [zipped(30), zipped()];
    await fetchAll();
    assert.deepEqual([audit.trial('right').submission.bytes, site.timesAsked(patchOf('right'))], [4_200_000, 1]);
    assert.deepEqual([await submitted('wrong'), site.timesAsked(patchOf('wrong'))], [site.files[patchOf('wrong')], 2]);
  });

  it('follows a redirect, and keeps an empty patch as a submission', async () => {
    site.files['/moved'] = '';
    site.faults[patchOf('wrong')] = [answer(302, { location: '/moved' })];
    await fetchAll();
    assert.equal(audit.trial('wrong').submission.bytes, 0);
  });

  it('does not regrade from reports that are incomplete, and notices a reward that contradicts the index', async () => {
    site.files['/files/right/verifier/reward.json'] = '{"reward": 0}';
    const rows = published().rows.map((row) =>
      row.trial_name === 'wrong'
        ? { ...row, verifier_files: [...row.verifier_files, 'reports/gone.json', '../../up'] }
        : row,
    );
    await republish(rows);
    const { problems } = await fetchAll();
    assert.deepEqual([audit.trial('reworded').regradable, audit.trial('wrong').regradable], [true, false]);
    assert.deepEqual(
      problems.map(({ reason, place }) => `${place}: ${reason}`),
      [
        'right: trial whose reward.json differs from the index',
        'wrong: file that leads outside its trial',
        'wrong: trial that lacks some of its published files',
      ],
    );
  });

  it('keeps its copy of a URL until it is told to refresh', async () => {
    site.files['/v1.1/trials.json'] = indexOf([...published().rows, rowOf('late', 'pass')]);
    assert.equal((await ingest(audit, [site.url])).trials, 4);
    site.faults['/v1.1/trials.json'] = [answer(404), cut];
    await assert.rejects(ingest(audit, [], { refresh: true }), /trials\.json could not be fetched: HTTP 404/);
    assert.equal((await ingest(audit, [site.url])).trials, 4);
    assert.equal((await ingest(audit, [], { refresh: true })).added, 1);
    assert.equal(audit.settings.sources.length, 1);
    assert.deepEqual((await fetchAll()).unpublished, ['late']);
  });

  it('serves a saved index, never writes beside it, and says how to find release.json', async () => {
    const folder = temporaryFolder();
    const { archive } = site.saveTo(folder);
    fs.rmSync(path.join(folder, 'release.json'));
    const before = readFiles(folder);
    audit.close();
    ({ audit } = await ingested(archive));
    await assert.rejects(fetchAll(), /release\.json is missing.*--option release=URL/);
    await assert.rejects(ingest(audit, [archive], { options: { relase: 'x' } }), /Did you mean "release"/);
    await ingest(audit, [archive], { options: { release: `${site.origin}/v1.1/release.json` } });
    assert.equal((await fetchAll()).fetched, 15);
    assert.deepEqual(readFiles(folder), before);
  });

  it('refuses a pattern that would give every trial one file, and a password in a URL', async () => {
    site.files['/v1.1/release.json'] = site.files['/v1.1/release.json'].replace('{trial_name}', 'right');
    await assert.rejects(fetchAll(), /model_patch lacks \{trial_name\}/);
    await assert.rejects(ingest(audit, [site.url.replace('//', '//me:secret@')]), /holds a password/);
  });
});

describe('responses', () => {
  it("reads Retry-After as seconds, or as a date on the server's clock", () => {
    const wait = (headers) => retryAfterMs(headers);
    assert.equal(wait({ 'retry-after': '120' }), 120_000);
    assert.equal(
      wait({ 'retry-after': 'Mon, 01 Jan 2001 00:00:30 GMT', date: 'Mon, 01 Jan 2001 00:00:00 GMT' }),
      30_000,
    );
    assert.deepEqual([wait({ 'retry-after': 'soon' }), wait({})], [undefined, undefined]);
  });

  it('never leads from https to http', () => {
    assert.equal(isDowngrade('https://a.invalid/', 'http://a.invalid/'), true);
    assert.equal(isDowngrade('http://a.invalid/', 'https://a.invalid/'), false);
  });
});
