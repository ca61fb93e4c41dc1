import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { recordTags, undoTags } from '../../src/index.js';
import { tagRows, tagSheet } from '../../src/review/sheet/export.js';
import { importTags } from '../../src/review/sheet/import.js';
import { readTagLog } from '../../src/review/tag-log.js';
import { rescore } from '../support/cli.js';
import { editFile } from '../support/files.js';
import { auditOfFailures } from '../support/table-archive.js';

describe('tags in a spreadsheet', () => {
  let audit, workspace: string, file: string, before: number;
  const records = (of = audit) => readTagLog(of.paths.tags).records;
  const line = ({ reviewer, kind, trial, tag, note }) => [reviewer, kind, trial, tag, note].filter(Boolean).join(' ');
  const news = () => records().slice(before).map(line);
  const importing = (content, options = {}) => {
    fs.writeFileSync(file, content);
    return importTags(audit, file, options);
  };
  /** An export, with cells changed in the row that a reviewer has for a trial. */
  const edited = (trial: string, reviewer: string, cells: object) =>
    tagSheet(
      tagRows(audit).map((row) => (row.trial === trial && row.reviewer === reviewer ? { ...row, ...cells } : row)),
      'csv',
    );

  beforeEach(async () => {
    ({ audit, workspace } = await auditOfFailures(5));
    file = path.join(workspace, 'tags.csv');
    const quotes = [{ file: 'instruction.md', text: 'a greeting' }];
    recordTags(audit, [{ trial: 't1', tag: 'defect', note: '=HYPERLINK("x"),\r\n é', quotes }], { reviewer: 'first' });
    recordTags(audit, [{ trial: 't1', tag: 'none', note: ' \x1b[31mred\x07 ' }], { reviewer: 'second' });
    recordTags(audit, [{ trial: 't2', tag: 'ambiguity', note: 'unsaid' }], {
      reviewer: 'judge',
      reviewerKind: 'model',
    });
    recordTags(
      audit,
      [
        { trial: 't3', tag: 'defect', tests: ['a', 'b'] },
        { trial: 't3', tag: 'none', ruling: true },
      ],
      { reviewer: 'second' },
    );
    before = records().length;
  });
  afterEach(() => audit.close());

  for (const format of ['csv', 'tsv', 'xlsx']) {
    it(`adds nothing from an unchanged ${format} export, whoever imports it`, async () => {
      const sheet = await tagSheet(tagRows(audit), format);
      for (const reviewer of [undefined, 'first', 'third']) {
        assert.deepEqual(await importing(sheet, { reviewer }), { added: [], unchanged: 5, blank: 2, warnings: [] });
      }
      assert.deepEqual(news(), []);
    });
  }

  it('carries tags to another copy of the audit under their own names and kinds', async () => {
    const other = (await auditOfFailures(5)).audit;
    fs.writeFileSync(file, await tagSheet(tagRows(audit), 'xlsx'));
    await importTags(other, file, { reviewer: 'third' });
    const stamps = (of) =>
      tagRows(of)
        .map(({ stamp, reviewer }) => `${reviewer} ${stamp}`)
        .sort();
    assert.deepEqual(stamps(other), stamps(audit));
    assert.equal(records(other).find(({ reviewer }) => reviewer === 'first').note, '=HYPERLINK("x"),\n é');
    assert.deepEqual((await importTags(other, file)).added, []);
    other.close();
  });

  it('does not bring back, from an old export, what was replaced or withdrawn since', async () => {
    const old = await tagSheet(tagRows(audit), 'csv');
    recordTags(audit, [{ trial: 't1', tag: 'none' }], { reviewer: 'first' });
    undoTags(audit, ['t2'], { reviewer: 'judge' });
    assert.deepEqual((await importing(old, { reviewer: 'first' })).added, []);
  });

  it("records the importer's own edits once, and keeps the quotations", async () => {
    const sheet = await edited('t1', 'first', { note: 'reworded' });
    await importing(sheet, { reviewer: 'first' });
    await importing(sheet, { reviewer: 'first' });
    assert.deepEqual(news(), ['first human t1 defect reworded']);
    assert.equal(records().at(-1).quotes.length, 1);
  });

  it("asks who changed another's tag, and then records it as theirs, without the other's note", async () => {
    const sheet = await edited('t2', 'judge (model)', { tag: 'none' });
    await assert.rejects(importing(sheet), /row 4: it was the tag of judge, and has been edited/);
    await importing(sheet, { reviewer: 'third' });
    await importing(sheet, { reviewer: 'third' });
    assert.deepEqual(news(), ['third human t2 none']);
  });

  it("makes a model's tag a person's only when the person's name is put in its row", async () => {
    const { warnings } = await importing(await edited('t2', 'judge (model)', { note: 'uns?id' }), {
      reviewer: 'first',
    });
    assert.match(warnings[0], /row 4: it is the tag of judge, so its edit was left out/);
    await assert.rejects(importing('trial,tag,note\nt2,ambiguity,unsaid\n'), /repeats the tag of the model judge/);
    await assert.rejects(importing(await edited('t2', 'judge (model)', { reviewer: '' })), /names no reviewer/);
    assert.deepEqual(news(), []);
    await importing(await edited('t2', 'judge (model)', { reviewer: 'First' }));
    assert.deepEqual(news(), ['first human t2 ambiguity unsaid']);
  });

  it("does not let a row without a stamp change another reviewer's tag", async () => {
    const sheet = 'trial,tag,reviewer\nt2,none,judge\nt4,none,judge\n';
    await assert.rejects(importing(sheet, { reviewer: 'first' }), /row 2: it would change the tag of judge/);
    await importing(sheet, { reviewer: 'judge' });
    assert.deepEqual(news(), ['judge model t2 none', 'judge model t4 none']);
  });

  it('reads a typed sheet, and reports what it leaves out', async () => {
    const typed = 'Round 1\n\nNote;TAG;Trial\n- why;Defect ;T4\nlater;;t5\n- why;defect;t4\n';
    const { warnings } = await importing(typed, { reviewer: 'third' });
    assert.deepEqual(news(), ['third human t4 defect - why']);
    assert.match(warnings.join('\n'), /row 5: it has a note but no tag.*\n.*row 6: it repeats the tag of row 4/);
  });

  it('reports every faulty row, and then imports nothing', () => {
    fs.writeFileSync(file, 'trial,tag,finding\nt4,none,\nt9,none,\nt5,defcet,\nt4,defect,\n,none,\nt5,defect,absent\n');
    const { status, stderr } = rescore(workspace, ['tags', 'import', 'tags.csv']);
    assert.equal(status, 2);
    for (const fault of [
      /row 3: There is no trial "t9"/,
      /row 4: There is no tag "defcet". Did you mean "defect"/,
      /row 5: first tags t4 as defect here, and as none in row 2/,
      /row 6: It has a tag but no trial/,
      /row 7: greet has no finding "absent"/,
      /Nothing was imported/,
    ]) {
      assert.match(stderr, fault);
    }
    assert.deepEqual(news(), []);
  });

  it('gives a second reader a blind sheet, and does not overwrite it before it is imported', () => {
    const exporting = () => rescore(workspace, 'tags export tags.csv --reviewer third --sample 9'.split(' '));
    assert.equal(exporting().stdout, 'Wrote 2 rows to tags.csv, 0 with a tag.\n');
    assert.doesNotMatch(fs.readFileSync(file, 'utf8'), /defect|none|second/);
    editFile(file, (text) => text.replace('t1,,', 't1,none,'));
    assert.match(exporting().stderr, /holds work that this audit lacks/);
    assert.match(rescore(workspace, ['tags', 'import', 'tags.csv']).stdout, /^Recorded 1 tag: 1 by third\./);
    assert.equal(exporting().status, 0);
  });
});
