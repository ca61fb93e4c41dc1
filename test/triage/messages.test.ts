import assert from 'node:assert/strict';
import fc from 'fast-check';
import { slightDifference } from '../../src/triage/differences.js';
import { extractValues } from '../../src/triage/messages/index.js';

const go = (...lines: string[]) =>
  `=== RUN   TestA\n    a_test.go:12: ${lines.join('\n        ')}\n--- FAIL: TestA (0.00s)`;
const testify = (first: string, ...rest: string[]) =>
  go(
    '',
    '\tError Trace:\t/app/a_test.go:12',
    `\tError:      \t${first}`,
    ...rest.map((line) => `\t            \t${line}`),
    '\tTest:       \tTestA',
  );
const pytest = (...lines: string[]) =>
  `def test_a():\n        assert 1 == 1\n>       assert f() == x\n${lines.map((line) => `E       ${line}`).join('\n')}\n\ntests/test_a.py:7: AssertionError`;
const unittest = (call: string, said: string) =>
  `Traceback (most recent call last):\n  File "/app/test_a.py", line 9, in test_a\n    ${call}\nAssertionError: ${said}`;
const rust = (said: string) => `thread 'a' panicked at tests/a.rs:4:5:\n${said}`;

function thrownBy(check: () => void) {
  try {
    check();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
  throw new Error('The check passed.');
}

/** A message, then the expected value, the actual one, and their relation where it is not equality. */
const cases = {
  'Go, want before got': [go('want "a, b", got "a,b"'), '"a, b"', '"a,b"'],
  'Go, got before want': [go('size: got 3; want 4'), '4', '3'],
  'Go, a call and its result': [go('Sum(1, 2) = 4, want 3'), '3', '4'],
  'Go, on two lines': [go('mismatch', ' got: 1', 'want: 2'), '2', '1'],
  'Go, words in an error': [
    go('expected error to contain "bad port", got: no good'),
    '"bad port"',
    'no good',
    'contain',
  ],
  'Go, without its place': ['want 5, got 6', '5', '6'],
  'go-cmp': [go('mismatch (-want +got):', '  T{', '- \tN: 1,', '+ \tN: 2,', '  }'), 'N: 1,', 'N: 2,'],
  'go-cmp, turned round': [go('mismatch (-got +want):', '- \tN: 1,', '+ \tN: 2,'), 'N: 2,', 'N: 1,'],
  'testify Equal': [testify('Not equal: ', 'expected: int(5)', 'actual  : int64(5)'), 'int(5)', 'int64(5)'],
  'testify Len': [testify('"[a]" should have 2 item(s), but has 1'), '2', '1'],
  'testify ErrorContains': [testify('Error "no good" does not contain "bad"'), '"bad"', '"no good"', 'contain'],
  'testify NoError on JSON': [
    testify('Received unexpected error:', 'json: cannot unmarshal number 0.5 into Go struct field r.ms of type int64'),
    ...['int64', '0.5', 'type'],
  ],
  'pytest ==': [pytest("AssertionError: assert 'a == b' == 'c'"), "'c'", "'a == b'"],
  'pytest, a shortened string': [
    pytest("assert 'lo...g  x' == 'lo...g x'", '  ', '  - long x', '  + long  x', '  ?      +'),
    'long x',
    'long  x',
  ],
  'pytest in': [pytest("assert 'bad' in 'no good'"), "'bad'", "'no good'", 'contain'],
  'pytest is': [pytest('assert None is False'), 'False', 'None'],
  'pytest raises': [
    pytest('AssertionError: Regex pattern did not match.', " Regex: 'bad'", " Input: 'no good'"),
    "'bad'",
    "'no good'",
    'match',
  ],
  'pytest, a bare assert': [pytest('assert False', ' +  where False = done()'), 'true', 'False', 'outcome'],
  'unittest, the value first': [unittest('self.assertEqual(f(), 2)', '1 != 2'), '2', '1'],
  'unittest, the literal first': [unittest('self.assertEqual([1], f())', 'Lists differ: [1] != [2]'), '[1]', '[2]'],
  'unittest assertIn': [unittest('self.assertIn(a, b)', "'x' not found in 'y'"), "'x'", "'y'", 'contain'],
  'Jest toBe': [
    'Error: expect(received).toBe(expected)\n\nExpected: \x1b[32m4\x1b[39m\nReceived: \x1b[31m5\x1b[39m',
    '4',
    '5',
  ],
  'Jest toEqual': [
    'expect(received).toEqual(expected)\n\n- Expected  - 1\n+ Received  + 1\n\n  Object {\n-   "a": 1,\n+   "a": 2,\n  }',
    '"a": 1,',
    '"a": 2,',
  ],
  'Jest toThrow': ['Expected substring: "bad"\nReceived message:   "no good"', '"bad"', '"no good"', 'contain'],
  'Jest not': ['expect(received).not.toBe(expected)\n\nExpected: not 4', 'not 4', '', 'other'],
  'Vitest toBe': ["expected null to be 'false' // Object.is equality", "'false'", 'null'],
  'Vitest toEqual': [
    'expected { …(2) } to deeply equal { …(2) }\n\n- Expected\n+ Received\n\n  {\n-   "a": 1,\n+   "a": 3,\n  }',
    '"a": 1,',
    '"a": 3,',
  ],
  'Chai equal': ['AssertionError: expected 3 to equal 4', '4', '3'],
  'Chai match': ["AssertionError: expected 'no good' to match /bad/i", '/bad/i', "'no good'", 'match'],
  "Mocha's diff": [
    'AssertionError: expected [ Array(2) ] to deeply equal [ Array(2) ]\n  + expected - actual\n\n   [\n  -  1\n  +  2\n   ]',
    '2',
    '1',
  ],
  'node:assert, short': [thrownBy(() => assert.equal(1, 2)), '2', '1'],
  'node:assert, deep': [thrownBy(() => assert.deepEqual({ a: 'x' }, { a: 'y' })), "a: 'y'", "a: 'x'"],
  'node:assert match': [thrownBy(() => assert.match('no good', /bad/)), '/bad/', "'no good'", 'match'],
  Rust: [rust('assertion `left == right` failed\n  left: "a"\n right: "b"'), '"b"', '"a"'],
  'Rust before 1.73': [
    "thread 'a' panicked at 'assertion failed: `(left == right)`\n  left: `1`,\n right: `2`', src/a.rs:4:5",
    '2',
    '1',
  ],
  'Rust should_panic': [
    'panic did not contain expected string\n      panic message: `"no"`,\n expected substring: `"bad"`',
    '"bad"',
    '"no"',
    'contain',
  ],
};

describe('extractValues', () => {
  for (const [name, [message, expected, actual, relation = 'equal']] of Object.entries(cases)) {
    it(`reads ${name}`, () => {
      for (const text of [message, message.replaceAll('\n', '\r\n')]) {
        const found = extractValues(text).map((values) => [values.expected, values.actual, values.relation]);
        assert.deepEqual(found, [[expected, actual, relation]]);
      }
    });
  }

  it('gives the file and line of the assertion', () => {
    const stack =
      'expected 1 to be 2\n    at x (/app/node_modules/chai/a.js:1:1)\n    at y (file:///app/test/a.ts:30:2)';
    const places = [
      go('want 1, got 2'),
      pytest('assert 1 == 2'),
      unittest('x', '1 != 2'),
      rust(' left: 1\nright: 2'),
      stack,
    ];
    assert.deepEqual(
      places.flatMap(extractValues).map(({ file, line }) => `${file}:${line}`),
      ['a_test.go:12', 'tests/test_a.py:7', '/app/test_a.py:9', 'tests/a.rs:4', '/app/test/a.ts:30'],
    );
  });

  it('finds nothing in a crash, a time-out or prose', () => {
    const messages = [
      '',
      'Test timed out in 5ms.',
      pytest("KeyError: 'a'"),
      go('expected the output to match the input'),
      rust('it broke'),
    ];
    assert.deepEqual(messages.flatMap(extractValues), []);
  });

  it('marks values that the runner, or its own limit, cut short', () => {
    const long = 'x'.repeat(1500);
    for (const message of [
      pytest("assert 'a ...z' == 'a...z'"),
      `Expected: "a ${long}1${long}"\nReceived: "a${long}2${long}"`,
    ])
      assert.deepEqual(
        extractValues(message).map(({ abbreviated }) => abbreviated),
        [true],
      );
  });

  it('does not take two values for equal because a long gap in them was cut', () => {
    const gap = ' '.repeat(300);
    const [values] = extractValues(`Expected: "a${gap}b"\nReceived: "a${gap}\t${gap}b"`);
    assert.equal(values.abbreviated, true);
  });

  // A fuzzer found these. Each took from seconds to hours.
  const padding = {
    'lines of spaces': `${' '.repeat(1800)}\n`.repeat(50),
    'carriage returns': '\r'.repeat(90_000),
    'line separators': '\u2028'.repeat(90_000),
    'a path that never ends': `\n  File "${`${'a/b'.repeat(600)}\n`.repeat(50)}a.py", line 1`,
  };
  for (const [name, text] of Object.entries(padding)) {
    it(`reads a message that ends in ${name}`, () => {
      for (const message of ['expected 1 to be 2', unittest('f()', '1 != 2'), rust('  left: 1\n right: 2')]) {
        const [{ expected, actual }] = extractValues(`${message}\n.${text}!`);
        assert.deepEqual([expected, actual], ['2', '1']);
      }
    });
  }

  it('reads a diff of thousands of runs', () => {
    assert.equal(extractValues(`- Expected\n+ Received\n\n${'- a\n+ b\n  c\n'.repeat(8000)}`).length, 8000);
  });

  it('reads any splice of two messages without throwing, and gives values of a bounded size', () => {
    const message = fc.constantFrom(...Object.values(cases).map(([text]) => text));
    fc.assert(
      fc.property(
        message,
        fc.nat(200),
        fc.string({ unit: 'binary' }),
        message,
        fc.nat(200),
        (a, to, noise, b, from) => {
          const spliced = a.slice(0, to) + noise + b.slice(from);
          for (const values of extractValues(spliced)) {
            slightDifference(values);
            assert.ok(values.expected.length <= spliced.length && values.actual.length <= spliced.length);
          }
        },
      ),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('slightDifference', () => {
  const link = String.raw`\x1b]8;;https://example.com\x1b\\`;
  const unlink = String.raw`\x1b]8;;\x1b\\`;
  const pairs = [
    ["'a IN (1)'", "'a IN(1)'", 'spacing'],
    ["'1 z'", String.raw`'1\tz'`, 'spacing'],
    ["'1 2'", "'12'", undefined],
    ['5000', '5.0', 'unit'],
    ['{ ttl: 2, n: 1 }', '{ ttl: 2048, n: 1 }', 'unit'],
    ['"1500ms"', '"1.5s"', 'unit'],
    ['"5ms"', '"5s"', undefined],
    ['5000', '50', undefined],
    ['1000', '0', undefined],
    ['[1000, 1]', '[1, 1000]', undefined],
    ['5', '5.0', 'number type'],
    ['int(5)', 'int64(5)', 'number type'],
    ['5', "'5'", 'number type'],
    ['int(5)', 'int64(6)', undefined],
    ["'1.0.3'", "'1.3'", undefined],
    ["'0%/auto auto red'", "'0%/auto red'", 'repetition'],
    ["'auto auto'", "'cover'", undefined],
    ['[1, 1]', '[1]', undefined],
    ["'a b c'", "'c b a'", undefined],
    [`"${link}${unlink}"`, '""', 'invisible output'],
    [String.raw`"a\x1b[1m\x1b[0m"`, String.raw`"a\x1b[0m"`, 'invisible output'],
    [`"${link}a${unlink}"`, '"a"', undefined],
    [String.raw`"\x1b[1ma\x1b[0m"`, '"a"', undefined],
    ["'false'", 'null', 'absent against false'],
    ['"on": false,', '"on": undefined,', 'absent against false'],
    ['true', 'undefined', undefined],
    ['null', 'undefined', undefined],
    ['{}', '{}', undefined],
  ];
  for (const [expected, actual, difference] of pairs) {
    it(`finds ${difference ?? 'more than a slight difference'} between ${expected} and ${actual}`, () => {
      assert.equal(slightDifference({ expected, actual, relation: 'equal' }), difference);
    });
  }

  it('trusts no value that was cut short, and no comparison other than of equals', () => {
    assert.equal(slightDifference({ expected: 'a b', actual: 'ab', relation: 'equal', abbreviated: true }), undefined);
    assert.equal(slightDifference({ expected: 'false', actual: 'None', relation: 'outcome' }), undefined);
  });
});
