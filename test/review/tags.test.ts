import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { queue, recordTags, undoTags } from '../../src/index.js';
import { judge } from '../../src/review/judgement.js';
import { reworded, Scenario } from '../support/scenario.js';

describe("a trial's tag", () => {
  const by = (reviewer: string, tag: string, rest = {}) => ({ reviewer, tag, ...rest });
  for (const [what, records, expected] of [
    ['is absent without records', [], null],
    ["is a reviewer's latest", [by('a', 'none'), by('a', 'defect')], 'defect'],
    ['is disputed where reviewers differ', [by('a', 'none'), by('b', 'defect')], 'disputed'],
    ['is settled when they come to agree', [by('a', 'none'), by('b', 'defect'), by('a', 'defect')], 'defect'],
    [
      'follows the latest ruling',
      [by('c', 'none', { ruling: true }), by('c', 'ambiguity', { ruling: true }), by('a', 'defect')],
      'ambiguity',
    ],
    ['is absent while a failing test is untagged', [by('a', 'defect', { tests: ['x'] })], null],
    ['is none if any failing test is deserved', [by('a', 'defect'), by('a', 'none', { tests: ['y'] })], 'none'],
    [
      'replaces tags on tests with a later one on the whole',
      [by('a', 'none', { tests: ['y'] }), by('a', 'defect')],
      'defect',
    ],
    ['ignores tests of another metric', [by('a', 'defect'), by('a', 'none', { tests: ['z'] })], 'defect'],
  ]) {
    it(what, () => assert.equal(judge(records, ['x', 'y']), expected));
  }
});

describe('tags on disk', () => {
  let s: Scenario;
  const file = () => path.join(s.paths.tags, 'first.jsonl');
  const tags = () => s.use((audit) => queue(audit).map(({ trial, tag }) => `${trial} ${tag}`));
  beforeEach(() => {
    s = new Scenario();
    const verifier = s.resultOf(reworded);
    s.trial('adder__one', reworded, { verifier }).trial('adder__two', reworded, { verifier });
  });

  it('are appended with who, when, what and why, and undone by appending', async () => {
    await s.tag('one', 'none', { note: 'line one\nline two' });
    const before = fs.readFileSync(file(), 'utf8');
    const { reviewer, kind, at, tag, note, version } = JSON.parse(before);
    assert.deepEqual(
      [reviewer, kind, tag, note, version, Date.parse(at) > 0],
      ['first', 'human', 'none', 'line one\nline two', 1, true],
    );
    await s.tag('one', 'defect');
    assert.deepEqual(await tags(), ['adder__two null', 'adder__one defect']);
    await s.use((audit) => undoTags(audit, ['one'], { reviewer: 'first' }));
    assert.deepEqual(await tags(), ['adder__two null', 'adder__one none']);
    assert.ok(fs.readFileSync(file(), 'utf8').startsWith(before));
  });

  it('are all recorded or none', async () => {
    const requests = ['one', 'adder__tow'].map((trial) => ({ trial, tag: 'none' }));
    await assert.rejects(
      s.use((audit) => recordTags(audit, requests, { reviewer: 'first' })),
      /Did you mean "adder__two"[\s\S]*Nothing was tagged/,
    );
    assert.equal(fs.existsSync(file()), false);
  });

  it("keep a reviewer's kind, and a reviewer's name inside the folder", async () => {
    await s.tag('one', 'none', { reviewer: '../reader', reviewerKind: 'model' });
    assert.equal((await s.tag('two', 'none', { reviewer: '../reader' }))[0].kind, 'model');
    await assert.rejects(s.tag('two', 'none', { reviewer: '../reader', reviewerKind: 'human' }), /of kind model/);
    assert.deepEqual(fs.readdirSync(s.paths.tags), ['%2E.%2Freader.jsonl']);
  });

  it('are read as the file is now, however often it was read before', async () => {
    await s.tag('one', 'none');
    await s.tag('two', 'defect');
    assert.deepEqual(await tags(), ['adder__one none', 'adder__two defect']);
    const [first] = fs.readFileSync(file(), 'utf8').split('\n');
    fs.writeFileSync(file(), `${first.replace('"none"', '"ambiguity"')}\n`);
    assert.deepEqual((await tags()).sort(), ['adder__one ambiguity', 'adder__two null']);
  });

  it('survive a write that was cut short, but not other damage or a newer format', async () => {
    await s.tag('one', 'none');
    fs.appendFileSync(file(), '{"version":1,"id":"ab');
    assert.match((await s.score()).warnings[0], /first.jsonl:2 was cut short/);
    await s.tag('two', 'defect');
    assert.deepEqual(await tags(), ['adder__one none', 'adder__two defect']);
    assert.deepEqual((await s.score()).warnings, []);
    fs.writeFileSync(file(), '<<<<<<< ours\n');
    await assert.rejects(tags(), /first.jsonl:1 is not valid JSON/);
    fs.writeFileSync(file(), '{"version":99}\n');
    await assert.rejects(tags(), /Upgrade rescore/);
  });
});
