import assert from 'node:assert/strict';
import path from 'node:path';
import writeXlsx from 'write-excel-file/node';
import { readSheet } from '../../src/support/spreadsheet/read.js';
import { writeSheet } from '../../src/support/spreadsheet/write.js';
import { temporaryFolder, writeFiles } from '../support/files.js';

const columns = { titles: { id: ['trial id'], note: ['note'] }, required: ['id', 'note'] };
const read = (content, options = {}) =>
  readSheet(path.join(writeFiles(temporaryFolder(), { sheet: content }), 'sheet'), columns, options);
const cellsOf = async (content, options = {}) => (await read(content, options)).rows.map(({ cells }) => cells);

describe('reading spreadsheets', () => {
  const clean = 'trial id,note\na,"café, €5"\nb,\n';
  const expected = [
    { id: 'a', note: 'café, €5' },
    { id: 'b', note: '' },
  ];
  const forms = {
    semicolons: 'trial id;note\na;café, €5\nb;\n',
    tabs: 'trial id\tnote\na\tcafé, €5\nb\t\n',
    'a sep= line': 'sep=|\r\ntrial id|note\r\na|café, €5\r\nb\r\n',
    'old Mac line endings': clean.replaceAll('\n', '\r'),
    'a byte order mark': `\ufeff${clean}`,
    'UTF-16': Buffer.from(`\ufeff${clean}`, 'utf16le'),
    'big-endian UTF-16 with no mark': Buffer.from(clean, 'utf16le').swap16(),
    'Windows-1252': Buffer.from(clean.replace('€', '\x80'), 'latin1'),
    'a title, and empty rows and columns': 'The "big; run\n\n,trial id,note,\n,,,\n,a,"café, €5",\n\n,b,,\n',
    'other order, case and spacing': 'Extra, NOTE , Trial_ID\nx, "café, €5" ,\u00a0a\ny,,b\u200b\n',
    'a repeated header': clean.replace('b,', 'Trial ID,Note\nb,'),
    'a code fence': `\`\`\`csv\n${clean}\`\`\`\n`,
    'colour codes': clean.replace('\nb', '\n\x1b[32mb\x1b[0m'),
    'a comment and a total': `${clean}# checked twice\nTotal,\n`,
    'a JSON array': '[\n {\n "trial id": "a", "note": "café, €5" },\n { "trial id": "b" }\n]',
    'commas and comments in JSON Lines': '// Two.\n{"trial id":"a","note":"café, €5"},\n{"trial id":"b"},\n',
    'JSON Lines': '{"trialId":"a","note":"café, €5"}\r\n\r\n{"note":null,"trial_id":"b"}',
  };
  for (const [form, content] of Object.entries(forms)) {
    it(`gives the same rows with ${form}`, async () => assert.deepEqual(await cellsOf(content), expected));
  }

  it('numbers rows as a spreadsheet does', async () => {
    const { rows } = await read('Title\n\ntrial id,note\na,"two\nlines"\n\nb,x\n');
    assert.deepEqual(
      rows.map(({ row }) => row),
      [4, 6],
    );
  });

  it('takes a stray quotation mark as text', async () => {
    assert.deepEqual(await cellsOf('trial id,note\na,5" disk\n'), [{ id: 'a', note: '5" disk' }]);
  });

  it('says when it assumed a code page, and takes another', async () => {
    const bytes = Buffer.from('trial id,note\na,\xb3\n', 'latin1');
    assert.match((await read(bytes)).warnings[0], /read as windows-1252.*--encoding/);
    assert.deepEqual(await cellsOf(bytes, { encoding: 'windows-1250' }), [{ id: 'a', note: 'ł' }]);
  });

  it('finds the sheet of a workbook that has the columns, and asks which if several do', async () => {
    const data = [['Title'], [null], ['Note', 'Trial ID'], [true, 7]];
    const book = (...sheets) =>
      writeXlsx([{ sheet: 'Cover', data: [['x']] }, ...sheets.map((sheet) => ({ sheet, data }))]).toBuffer();
    assert.deepEqual((await read(await book('One'))).rows, [{ row: 4, cells: { id: '7', note: 'true' } }]);
    await assert.rejects(read(await book('One', 'Two')), /several such sheets \(One, Two\).*--sheet/);
    assert.equal((await read(await book('One', 'Two'), { sheet: 'two' })).rows.length, 1);
  });

  const faults = {
    'a missing column': ['trial id,remark\na,b\n', /no column note, only "trial id", "remark"/],
    'a repeated column': ['trial id,note,Note\na,b,c\n', /more than one column note/],
    'an unquoted separator': ['trial id,note\na,b\nc,d, e\n', /row 3: it has more cells/],
    'a quotation mark that would swallow rows': ['trial id,note\na,"b\nc,d\ne,"f"\n', /row 2: a quotation mark/],
    'a second table': ['trial id,note\na,b\nnote,trial id\nc,d\n', /row 3: a second table/],
    'a cut line of JSON': ['{"trial id":"a","note":""}\n{"trial', /row 2 is not a whole JSON object/],
    'nothing in it': ['', /is empty/],
    'a damaged workbook': ['PK\x03\x04 and no more', /cannot be read as an xlsx workbook/],
    'the old Excel format': [Buffer.from('d0cf11e0a1b11ae1', 'hex'), /old \.xls workbook/],
  };
  for (const [fault, [content, message]] of Object.entries(faults)) {
    it(`names the cause for a file with ${fault}`, () => assert.rejects(read(content), { name: 'UserError', message }));
  }

  for (const format of ['csv', 'tsv', 'xlsx']) {
    it(`writes formula-like text to ${format} as text, and reads it back`, async () => {
      const notes = ['=1+1', '+1', '-x', '@SUM(A1)', "'=kept", "'plain", '＝1', 'a;=b', 'a\n"b"\tc', '_x0041_', '007'];
      const written = await writeSheet([['trial id', 'note'], ...notes.map((note) => ['a', note])], format);
      assert.deepEqual(
        (await cellsOf(written)).map(({ note }) => note),
        notes,
      );
      if (format !== 'xlsx') assert.doesNotMatch(written.toString(), /^a[,\t]"?[=+\-@＝]|^a[,\t]a;/m);
    });
  }
});
