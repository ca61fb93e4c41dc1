import assert from 'node:assert/strict';
import { parsePythonJson } from '../../src/formats/shared/python-json.js';
import { parseTagFile } from '../../src/review/tag-log.js';
import { linesIn } from '../../src/support/json-lines.js';
import { decodeSheet } from '../../src/support/spreadsheet/encoding.js';
import { editToml } from '../../src/support/toml-edit.js';

describe("a spreadsheet's encoding", () => {
  const notes = [
    'café',
    'Zoë',
    'señor',
    '±1',
    'µs',
    '½',
    'a\u00a0b',
    '+AGE- ~{x~}',
    '\x1b(B',
    '<meta charset=latin1> é',
  ];
  const savers: Record<string, (text: string) => Buffer> = {
    'UTF-8': (text) => Buffer.from(text),
    'UTF-8 with a mark': (text) => Buffer.from(`\ufeff${text}`),
    'Windows-1252': (text) => Buffer.from(text, 'latin1'),
    'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    'UTF-16 with no mark': (text) => Buffer.from(text, 'utf16le'),
  };
  for (const [form, save] of Object.entries(savers)) {
    it(`is told from one short row of ${form}`, () => {
      for (const note of notes) {
        const text = `trial,tag,note\r\nport-parser__wren,none,${note}\r\n`;
        const isAssumed = form === 'Windows-1252' && /[^\0-\x7f]/.test(note);
        assert.deepEqual(decodeSheet(save(text), 'file'), { text, assumed: isAssumed ? 'windows-1252' : undefined });
      }
    });
  }

  it('is told from the whole of a long file', () => {
    const text = `trial,note\n${'port-parser__wren,plain\n'.repeat(20_000)}a,café\n`;
    for (const encoding of ['utf8', 'latin1'] as const)
      assert.ok(decodeSheet(Buffer.from(text, encoding), 'file').text.endsWith('a,café\n'), encoding);
  });

  it('is UTF-8 for text that begins as an image does', () =>
    assert.equal(decodeSheet(Buffer.from('BM25,note\na,é\n'), 'file').text, 'BM25,note\na,é\n'));
});

describe('lines of a text that comes in parts', () => {
  it('have the same rows and offsets wherever it is cut', () => {
    const text = 'a\r\n\r\nbb\rc\n \nd\r';
    const expected = ['1 0 a', '3 5 bb', '4 8 c', '6 12 d'];
    for (let cut = 0; cut <= text.length; cut++) {
      const lines = [...linesIn([text.slice(0, cut), text.slice(cut)], 'file')];
      assert.deepEqual(
        lines.map(({ row, offset, line }) => `${row} ${offset} ${line}`),
        expected,
      );
    }
  });
});

describe("Python's JSON", () => {
  it('has bare words for numbers, also in UTF-16, and keeps them in text', () => {
    const text = '\ufeff{"a\\" NaN": NaN, "b": -Infinity, "c\\\\": "Infinity"}';
    for (const encoding of ['utf8', 'utf16le'] as const) {
      const value = parsePythonJson(Buffer.from(text, encoding), 'file');
      assert.deepEqual(value, { 'a" NaN': null, b: Number.NEGATIVE_INFINITY, 'c\\': 'Infinity' });
    }
  });
});

describe('a line of the tag log', () => {
  const line = '{"version":1,"id":"ab","note":"é \\"x\\" \\u00e9","tests":["a"],"ruling":true}';

  it('may be cut short at any byte', () => {
    const bytes = Buffer.from(line);
    for (let end = 1; end < bytes.length; end++)
      assert.match(parseTagFile(bytes.subarray(0, end), 'file').warnings[0] ?? '', /file:1 was cut short/);
  });

  it('is named if it was saved as Windows-1252', () => {
    const head = { version: 1, id: 'ab', at: '2026-01-02T03:04:05Z', reviewer: 'me', kind: 'model' };
    const saved = Buffer.from(JSON.stringify({ ...head, trial: 'a', tag: 'none', note: 'café' }), 'latin1');
    const { records, warnings } = parseTagFile(saved, 'file');
    assert.equal(records.length, 1);
    assert.match(warnings.join(), /file:1 is not valid UTF-8/);
  });

  it('is refused if anything but its end is wrong', () => {
    for (const damaged of [line.replace(',', ' '), `${line}}`, `${line}{"version":`, line.replace('true', 'True')])
      assert.throws(() => parseTagFile(Buffer.from(damaged), 'file'), /file:1 is not valid JSON/);
  });
});

describe('editing nested tables of TOML', () => {
  const edit = (text: string, changes) => editToml(Buffer.from(text), 'file.toml', changes);
  const text = 'version = 1\n\n# mine\n[environments.a]\nimage = "x"\n\n# ours\n[policy]\nrepeats = 3\n';

  it('appends a new one, and changes an old one in its place', () => {
    const environments = { a: { image: 'z' }, 'b.c': { image: 'y' } };
    assert.equal(edit(text, { environments }), `${text.replace('"x"', '"z"')}\n[environments."b.c"]\nimage = "y"\n`);
  });

  it('removes one, with its comment', () => {
    const inner = text.replace('\n# ours', '\n# gone\n[environments.a.env]\nA = "b"\n\n# ours');
    assert.equal(edit(inner, { environments: { a: { image: 'x' } } }), text);
  });
});
