import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import {
  deleteFinding,
  findFinding,
  ingest,
  issues,
  openAudit,
  recordTags,
  score,
  status,
  triage,
  writeReport,
} from '../../src/index.js';
import { scoresOf } from '../../src/scoring/score.js';
import { deriveState } from '../../src/scoring/state.js';
import { effectOf } from '../../src/web/effect.js';
import { ServedAudit } from '../../src/web/served-audit.js';
import { editFile, readFiles, temporaryFolder } from '../support/files.js';
import { later, pathsGivenTo } from '../support/index-use.js';
import { loosening, reworded, Scenario, solution } from '../support/scenario.js';
import { writeFinding, writeTask, writeTrial } from '../support/synthetic/benchmark.js';
import { check } from './check.js';

const TASKS = ['adder', 'other'];
const TRIALS = ['fair', 'worded', 'unsure', 'wrong'];
const by = { reviewer: 'first' };

/** Two tasks with verified findings: one is run, and one is regraded. */
async function finishedAudit(): Promise<string> {
  const s = new Scenario();
  writeTask(s.tasks, { ...s.task, id: 'other' });
  const values = { fair: {}, worded: reworded, unsure: { message: "'no'" }, wrong: { sum: '4' } };
  for (const id of TASKS) {
    for (const name of TRIALS) {
      const work = solution({ ...values[name], name: `'${id}'` });
      writeTrial(s.job, s.tasks, { ...s.task, id }, { name: `${id}__${name}`, model: `wren-${name.length % 2}`, work });
    }
  }
  s.finding('fix', loosening, { 'must-fail/silent.patch': s.patch({ message: "''" }) });
  writeFinding(s.paths.corrections, 'other', 'fix', { steps: [{ kind: 'drop-test', id: 'warns' }] });
  for (const task of TASKS)
    for (const [name, tag] of Object.entries({ worded: 'defect', unsure: 'ambiguity', wrong: 'none' }))
      await s.tag(`${task}__${name}`, tag);
  await s.set('policy', 'repeats = 2').rerun();
  assert.deepEqual((await s.score()).changed.length, 2);
  return s.workspace;
}

function filesIn(folder: string): string[] {
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.flatMap((entry) => (entry.isFile() ? path.join(entry.parentPath, entry.name) : [])).sort();
}

/** As a tool that hides its work would: the size and the modification time stay. */
function alterInPlace(file: string): void {
  const [content, { atime, mtime }] = [fs.readFileSync(file), fs.statSync(file)];
  content[content.length >> 1] ^= 1;
  fs.writeFileSync(file, content);
  fs.utimesSync(file, atime, mtime);
}

const FILE_EDITS = {
  alter: alterInPlace,
  remove: (file) => fs.rmSync(file),
  append: (file) => fs.appendFileSync(file, '\n'),
  chmod: (file) => fs.chmodSync(file, fs.statSync(file).mode ^ 0o100),
  copy: (file) => fs.copyFileSync(file, path.join(path.dirname(file), `more-${path.basename(file)}`)),
};
const FOLDERS = [
  'audits/main/tags',
  'audits/main/runs',
  'audits/main/blobs',
  'corrections',
  'archives/tasks',
  'archives/job',
];
const REPORT_FOLDERS = ['reports/main/bundle', 'reports/main/evidence', 'reports/main/issues'];

const task = fc.constantFrom(...TASKS);
const editsIn = (folders: string[]) =>
  fc.oneof(
    {
      weight: 5,
      arbitrary: fc.record({
        file: fc.constantFrom(...Object.keys(FILE_EDITS)),
        folder: fc.constantFrom(...folders),
        at: fc.noBias(fc.nat(999)),
        undone: fc.boolean(),
      }),
    },
    {
      weight: 2,
      arbitrary: fc.record({
        task,
        trial: fc.constantFrom(...TRIALS),
        tag: fc.constantFrom('defect', 'ambiguity', 'none'),
      }),
    },
    fc.record({
      task,
      finding: fc.constantFrom('status = "draft"', 'direction = "tighten"', 'former_names = ["old"]'),
    }),
    fc.record({ setting: fc.constantFrom('repeats = 3', 'repeats = 2\nregrade = false', 'repeats = 2') }),
    fc.record({ task, leaves: fc.constantFrom(...TRIALS) }),
  );

const outcome = (work: Promise<unknown>) => work.catch((error) => `${error.name}: ${error.message}`);

async function assertSameScores(audit): Promise<void> {
  const fromScratch = await outcome(deriveState(audit).then((state) => scoresOf(audit, state)));
  // The first may be put together from kept assessments, and the second be kept whole.
  for (let time = 1; time <= 2; time++) assert.deepEqual(await later(() => outcome(score(audit))), fromScratch);
}

async function assertSameReport(audit): Promise<void> {
  const report = async (of) => {
    const written = await outcome(writeReport(of));
    return typeof written === 'string' ? written : [written.warnings, readFiles(of.paths.reports)];
  };
  const withIndex = await later(() => report(audit));
  // In the same place, since messages name it.
  const aside = `${audit.paths.reports}.aside`;
  fs.mkdirSync(audit.paths.reports, { recursive: true });
  fs.renameSync(audit.paths.reports, aside);
  const { memos } = audit.catalog;
  Object.assign(memos, { get() {}, put() {}, getBinary() {}, putBinary() {} });
  const fromScratch = await report(audit);
  for (const name of ['get', 'put', 'getBinary', 'putBinary']) delete memos[name];
  fs.rmSync(audit.paths.reports, { recursive: true, force: true });
  fs.renameSync(aside, audit.paths.reports);
  assert.deepEqual(withIndex, fromScratch);
}

async function apply(audit, edit, assertSame = assertSameScores): Promise<void> {
  const { workspace, corrections, settings } = audit.paths;
  if (edit.file) {
    const files = filesIn(path.join(workspace, edit.folder));
    const file = files[edit.at % files.length];
    const before = fs.readFileSync(file);
    FILE_EDITS[edit.file](file);
    if (!edit.undone) return;
    await assertSame(audit);
    fs.writeFileSync(file, before);
  } else if (edit.tag) recordTags(audit, [{ trial: `${edit.task}__${edit.trial}`, tag: edit.tag }], by);
  else if (edit.finding)
    editFile(path.join(corrections, edit.task, 'fix/finding.toml'), (text) => `${edit.finding}\n${text}`);
  else if (edit.setting) {
    editFile(settings, (text) => text.replace(/^repeats = \d(\nregrade = false)?/m, edit.setting));
    audit.reloadSettings();
  } else {
    fs.rmSync(path.join(workspace, 'archives/job', `${edit.task}__${edit.leaves}`), { recursive: true });
    await ingest(audit, []);
  }
}

describe('what the index keeps', () => {
  let finished: string;
  before(async () => {
    finished = await finishedAudit();
  });

  async function inCopy(work): Promise<void> {
    const workspace = temporaryFolder();
    fs.cpSync(finished, workspace, { recursive: true });
    const audit = await openAudit({ workspace });
    await work(audit).finally(() => audit.close());
  }

  const receiptsOpened = async (audit, command = status): Promise<string[]> =>
    (await pathsGivenTo(['readFileSync'], () => later(() => command(audit))))
      .filter((file) => file.startsWith(audit.paths.runs))
      .map((file) => path.relative(audit.paths.runs, file).split(path.sep)[0]);

  const afterAnyEdits = (folders: string[], assertSame) =>
    fc.asyncProperty(fc.array(editsIn(folders), { minLength: 1, maxLength: 5 }), (all) =>
      inCopy(async (audit) => {
        await assertSame(audit);
        for (const edit of all) {
          // An edit may be to something that an earlier one removed.
          await apply(audit, edit, assertSame).catch((error) =>
            assert.ok(error.code === 'ENOENT' || error.name === 'UserError', error),
          );
          await assertSame(audit);
        }
      }),
    );

  it('gives the scores that the files alone give, after any edits', () =>
    check(afterAnyEdits(FOLDERS, assertSameScores), 40));

  it('gives the report, issues and bundle that the files alone give, after any edits to either', () =>
    check(afterAnyEdits([...FOLDERS, ...REPORT_FOLDERS], assertSameReport), 15));

  it('opens for a report only the receipts of a task that has changed', () =>
    inCopy(async (audit) => {
      const tasksOpened = async () => [...new Set(await receiptsOpened(audit, writeReport))];
      assert.deepEqual(await tasksOpened(), TASKS);
      assert.deepEqual(await tasksOpened(), []);
      recordTags(audit, [{ trial: 'adder__worded', tag: 'defect', note: 'Read again.' }], by);
      assert.deepEqual(await tasksOpened(), ['adder']);
    }));

  it("writes an issue again when the benchmark's repository has another commit", () =>
    inCopy(async (audit) => {
      const git = (...args: string[]) =>
        execFileSync(
          'git',
          [
            '-C',
            path.dirname(audit.task('adder').path),
            '-c',
            'user.name=a',
            '-c',
            'user.email=a@example.com',
            ...args,
          ],
          { encoding: 'utf8' },
        );
      git('init', '-q');
      for (const message of ['one', 'two']) {
        git('commit', '-q', '--allow-empty', '-m', message);
        const [{ body }] = (await later(() => issues(audit))).issues;
        assert.ok(body.includes(git('rev-parse', '--short', 'HEAD').trim()), body);
      }
    }));

  it('opens only the receipts of a task whose tags have changed', () =>
    inCopy(async (audit) => {
      assert.deepEqual([...new Set(await receiptsOpened(audit))], TASKS);
      assert.deepEqual(await receiptsOpened(audit), []);
      recordTags(audit, [{ trial: 'other__wrong', tag: 'defect' }], by);
      assert.deepEqual([...new Set(await receiptsOpened(audit))], ['other']);
    }));

  it('keeps nothing that rests on a file which could still change unseen', () =>
    inCopy(async (audit) => {
      await score(audit);
      assert.deepEqual([...new Set(await receiptsOpened(audit))], TASKS);
    }));

  it('checks for a kept status every file of the workspace that was looked at for it', () =>
    inCopy(async (audit) => {
      await triage(audit);
      deleteFinding(findFinding(audit, 'other/fix'));
      const looked = async (names) =>
        (await pathsGivenTo(names, () => later(() => status(audit)))).filter((place) =>
          place.startsWith(audit.paths.workspace),
        );
      const [read, checked] = [await looked(['readFileSync', 'openSync', 'readdirSync']), await looked(['statSync'])];
      const isOfEnvironment = (place) => place.includes('/environment/repo');
      assert.ok(read.some((place) => place.includes('/cache/triage/')));
      assert.deepEqual(
        read.filter((place) => !checked.includes(place) && !isOfEnvironment(place)),
        [],
      );
      assert.deepEqual(
        (await looked(['readFileSync', 'openSync'])).filter((place) => !isOfEnvironment(place)),
        [],
      );
    }));

  it('notices a change to the environment', () =>
    inCopy(async (audit) => {
      assert.equal((await later(() => score(audit))).changed.length, 2);
      alterInPlace(path.join(audit.task('adder').path, 'environment/repo/src/lib.mjs'));
      assert.deepEqual(
        (await later(() => score(audit))).changed.map(({ task }) => task),
        ['other'],
      );
    }));

  it('gives the score while another command holds the index', () =>
    inCopy(async (audit) => {
      const other = new Database(audit.paths.database).exec('BEGIN IMMEDIATE');
      assert.equal((await later(() => score(audit)).finally(() => other.close())).changed.length, 2);
    }));

  it("gives the page one finding's effect as a new server would, after edits to other tasks", () =>
    inCopy(async (audit) => {
      const served = new ServedAudit(audit, by);
      const tables = new Set();
      const changes = [
        { task: 'other', trial: 'unsure', tag: 'defect' },
        { task: 'adder', trial: 'unsure', tag: 'defect' },
        { task: 'other', trial: 'worded', tag: 'ambiguity' },
        { task: 'other', finding: 'status = "draft"' },
        { setting: 'repeats = 3' },
      ];
      for (const edit of [undefined, ...changes]) {
        if (edit) await apply(audit, edit);
        const effect = await later(() => effectOf(served, 'adder/fix'));
        assert.deepEqual(effect, await effectOf(new ServedAudit(audit, by), 'adder/fix'));
        const { rows } = await score(audit);
        for (const [system, , , withIt] of effect.table.rows)
          assert.ok(withIt.endsWith(`(${rows.find((row) => row.system === system).correctedPasses})`));
        tables.add(JSON.stringify(effect.table));
      }
      assert.equal(tables.size, 1 + changes.length);
    }));
});
