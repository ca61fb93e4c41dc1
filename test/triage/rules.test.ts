import assert from 'node:assert/strict';
import { goFile, goTest, rulesFor, type Spec, triaged } from './trial-view.js';

/** Each case is the base with some fields replaced. */
function judges(base: Spec, cases: [name: string, change: Spec, rules: string[]][]) {
  for (const [name, change, rules] of cases) {
    it(`${rules.length > 0 ? 'flags' : 'leaves'} ${name}`, async () => {
      assert.deepEqual(await rulesFor({ ...base, ...change }), rules);
    });
  }
}

const evidenceFor = async (spec: Spec) => (await triaged(spec)).suggestions[0].evidence;

describe('name-collision', () => {
  const flagged = ['name-collision'];
  const helper = 'func helper() {}';
  const hiddenBody = `import "sort"\n${helper}\n${goTest('TestA')}func (b *Box[T]) show() {}\nfunc init() {}\nvar (\n\t_ = 1\n\tlimit = 2\n)`;
  const own = (body: string, options = {}, name = 'p/own_test.go') => ({ work: { [name]: goFile(body, options) } });
  const base = {
    hidden: { 'p/a_test.go': goFile(hiddenBody, { tag: 'new' }) },
    script: 'go test ./...\ngo test -tags="new,fast" ./p',
    missing: ['example.com/m/p.TestA'],
    ...own(helper),
  };
  const existing = goFile(`func old() {\n${'\tstep()\n'.repeat(9)}}`);
  judges(base, [
    ['a helper', {}, flagged],
    ['a test', own(goTest('TestA')), flagged],
    ['a name in a group, outside the tests', own('const limit = 3', {}, 'p/limit.go'), flagged],
    ['a method of the same type', own('func (Box[U]) show() {}'), flagged],
    ['a name that the hidden file imports', own('func sort() {}'), flagged],
    [
      'a name added to an existing file',
      { repo: { 'p/p.go': existing }, work: { 'p/p.go': `${existing}${helper}\n` } },
      flagged,
    ],
    ['a file under tags of the same run', own(helper, { tag: 'fast && !windows' }), flagged],
    ['a hidden file whose tags come from a variable', { script: 'go test -tags "$TAGS"' }, flagged],
    [
      'a local added to an existing function',
      { repo: { 'p/p.go': existing }, work: { 'p/p.go': existing.replace(/}\n$/, '\tvar limit int\n}\n') } },
      [],
    ],
    ['a method of another type, or one named like a function', own('func (Bag) show() {}\nfunc (Bag) helper() {}'), []],
    ['init, the blank name, and an import of both', own('import "sort"\nfunc init() {}\nvar _ = 2'), []],
    ['a name in a comment or a string', own('// func helper() {}\nvar s = `\nfunc helper() {}\n`'), []],
    ['the external test package', own(helper, { name: 'p_test' }), []],
    ['another folder', own(helper, {}, 'q/own_test.go'), []],
    ['a file that the tag shuts out', own(helper, { tag: '!new' }), []],
    ['a file for another system', own(helper, {}, 'p/own_windows_test.go'), []],
    ['a file that Go ignores', own(helper, {}, 'p/_own_test.go'), []],
    ['a file that the hidden one replaces', own(helper, {}, 'p/a_test.go'), []],
    [
      'a clash in a file whose tests ran',
      { passed: ['example.com/m/p.TestA'], missing: ['example.com/m/q.TestB'] },
      [],
    ],
  ]);

  it("is not misled by the submission's own test being credited", async () => {
    const hidden = { 'p/a_test.go': goFile(goTest('TestA') + goTest('TestB'), { tag: 'new' }) };
    const spec = { ...base, hidden, ...own(goTest('TestA')), passed: ['m/p.TestA'], missing: ['m/p.TestB'] };
    assert.deepEqual(await rulesFor(spec), flagged);
  });

  it('gives the line of both declarations', async () => {
    assert.deepEqual(await evidenceFor(base), [
      { file: 'hidden/p/a_test.go', line: 6, text: "helper is also in the submission's p/own_test.go:3" },
    ]);
  });

  const test = 'def test_a():\n    pass\n';
  judges(
    { hidden: { 'tests/test_io.py': test }, work: { 'lib/test_io.py': test }, missing: ['tests.test_io.test_a'] },
    [
      ['two pytest modules of one name', {}, flagged],
      ['a module inside a package', { work: { 'lib/test_io.py': test, 'lib/__init__.py': '#\n' } }, []],
      ['modules that are imported by path', { script: 'pytest --import-mode=importlib' }, []],
      ['two pytest modules with a function of one name', { work: { 'tests/test_own.py': test } }, []],
    ],
  );

  const method = 'impl Parser {\n    fn peek(&self) {}\n}\n';
  judges({ hidden: { 'src/checks.rs': `${method}fn reads() {}\n` }, missing: ['checks::reads'] }, [
    ['two files for one Rust module', { work: { 'src/checks/mod.rs': 'fn b() {}\n' } }, flagged],
    ['one Rust method in two modules', { work: { 'src/parser.rs': method } }, flagged],
    ['one Rust function in two modules', { work: { 'src/parser.rs': 'fn reads() {}\n' } }, []],
    ['one Rust method in two crates', { work: { 'other/src/parser.rs': method } }, []],
  ]);
});

describe('overwritten-file', () => {
  const flagged = ['overwritten-file'];
  const hidden = (body: string, tag = '') => ({ hidden: { 'a_test.go': goFile(body + goTest('TestA'), { tag }) } });
  const work = { 'a_test.go': goFile('func load() {}'), 'b_test.go': goFile(goTest('TestB', ' load() ')) };
  const base = { ...hidden(''), script: 'go test; go test -tags new', work, missing: ['m.TestOld'] };
  judges(base, [
    ['a lost helper', {}, flagged],
    ['a helper that the hidden file has only under a tag', hidden('func load() {}\n', 'new'), flagged],
    ['a helper that the hidden file has too', hidden('func load() {}\n'), []],
    ['a file that nothing else needs', { work: { ...work, 'b_test.go': goFile(goTest('TestB', ' x.load() ')) } }, []],
    ['a loss after which every test ran', { missing: [], failed: { 'm.TestA': 'want 1, got 2' } }, []],
  ]);
  const python = { 'tests/util.py': 'def load():\n    pass\n', 'tests/test_b.py': 'from .util import load\n' };
  judges({ hidden: { 'tests/util.py': 'x = 1\n' }, missing: ['t'] }, [
    ['a lost Python import', { work: python }, flagged],
    [
      'a name that comes from another module',
      { work: { ...python, 'tests/test_b.py': 'from json import load\n' } },
      [],
    ],
  ]);

  it('gives the line that needs the name', async () => {
    const [{ file, line }] = await evidenceFor(base);
    assert.deepEqual([file, line], ['b_test.go', 3]);
  });
});

describe('id-mismatch', () => {
  const flagged = ['id-mismatch'];
  const base = { missing: ['t.test_a[paths-value2]'], reported: { 't.test_a[paths-value4]': 'passed' } };
  judges(base, [
    ['a shifted index', {}, flagged],
    ['a twin that failed', { reported: { 't.test_a[paths-value4]': 'failed' } }, []],
    ['another parameter', { reported: { 't.test_a[names-value2]': 'passed' } }, []],
    ['a twin that is required itself', { passed: ['t.test_a[paths-value4]'] }, []],
    ['a number that is a value', { missing: ['t.test_a[2]'], reported: { 't.test_a[3]': 'passed' } }, []],
  ]);
  judges({ missing: ['Auto TOC adds a list'], reported: { 'Table of Contents adds a list': 'passed' } }, [
    ['another label', {}, flagged],
    ['two candidates', { reported: { 'One adds a list': 'passed', 'Two adds a list': 'passed' } }, []],
    ['another title', { reported: { 'Auto TOC sorts the list': 'passed' } }, []],
    ['the label of another required suite', { passed: ['Table of Contents is empty'] }, []],
    ["the submission's own test", { work: { 'own.test.js': "it('adds a list', () => {});\n" } }, []],
  ]);

  it('names both ids, and what is left', async () => {
    const [{ summary, evidence }] = (await triaged({ ...base, failed: { b: 'crashed' } })).suggestions;
    assert.match(summary, /another index\. That leaves 1 failing test\./);
    assert.deepEqual([evidence[0].expected, evidence[0].actual], ['t.test_a[paths-value2]', 't.test_a[paths-value4]']);
  });
});

describe('near-miss', () => {
  const near = "expected 'a b' to equal 'a  b'";
  const junit = `<testsuite><testcase classname="a.ts" name="table &gt; keeps the margins of a cell"><failure message="Snapshot mismatched">\n- Expected\n+ Received\n\n- a b\n+ ab\n</failure></testcase></testsuite>`;
  judges({}, [
    ['slight differences in every test', { failed: { a: near, b: 'assert 5.0 == 5000' } }, ['near-miss']],
    [
      'a parent that fails only with its subtest',
      { failed: { T: '--- FAIL: T (0s)', 'T/a': 'want 1, got 1.0' } },
      ['near-miss'],
    ],
    [
      "a message that only the runner's report has",
      { failed: { 'table keeps the margins of a cell': 'Snapshot mismatched' }, raw: { 'a.xml': junit } },
      ['near-miss'],
    ],
    [
      'a message that only the log has',
      { failed: { 'c::t reads': '' }, log: "thread 'reads' panicked at a.rs:1:1:\n  left: 2\n right: 2000\n" },
      ['near-miss'],
    ],
    ['some of the tests apart', { failed: { a: near, b: 'expected 1 to equal 2' } }, ['partial-near-miss']],
    ['apart a trial that also lacks results', { failed: { a: near }, missing: ['b'] }, ['partial-near-miss']],
    [
      'a test that also differs in earnest',
      { failed: { a: '- Expected\n+ Received\n\n- a b\n+ ab\n  c\n- 1\n+ 2' } },
      [],
    ],
    ['lines that changed places', { failed: { a: '- Expected\n+ Received\n\n- a\n  b\n+ a' } }, []],
  ]);

  it("points at the message's own line, or else at the test's definition", async () => {
    const hidden = { 'a.test.js': "\nit('keeps margins', () => {\n  check();\n});\n" };
    const placeFor = async (message: string) => {
      const [{ file, line }] = (await triaged({ hidden, failed: { 'keeps margins': message } })).suggestions[0]
        .evidence;
      return `${file}:${line}`;
    };
    assert.equal(await placeFor(near), 'hidden/a.test.js:2');
    assert.equal(await placeFor(`${near}\n    at run (a.test.js:3:3)`), 'a.test.js:3');
  });
});

describe('unstated-wording', () => {
  const flagged = ['unstated-wording'];
  const hidden = { 'a.test.js': "it('checks the port', () => {\n  expect(warning).to.match(/invalid/i);\n});\n" };
  const base = { hidden, failed: { 'checks the port': "expected 'must be a number' to match /invalid/i" } };
  judges(base, [
    ['a word that the instruction lacks', {}, flagged],
    ['a word that it has only in passing', { instruction: 'Invalid values log a warning.' }, flagged],
    ['a word that it quotes', { instruction: 'Log `Invalid port`.' }, []],
    ['a word that it asks for', { instruction: 'The warning must mention invalid input.' }, []],
    ['an empty message', { failed: { 'checks the port': "expected '' to match /invalid/i" } }, []],
    [
      'a pattern with a prescribed alternative',
      { instruction: 'Say "bad".', failed: { warns: "expected 'no good' to match /invalid|bad/" } },
      [],
    ],
    ['output that is no message', { failed: { renders: "expected 'a red box' to include 'blue'" } }, []],
  ]);

  it('points at the check', async () => {
    const [{ file, line, expected }] = await evidenceFor(base);
    assert.deepEqual([file, line, expected], ['hidden/a.test.js', 2, '/invalid/i']);
  });
});

describe('failures that are not about the tests', () => {
  const facts = (given: object) => ({ trial: { facts: given } });
  const cut = '--- a/a\n+++ b/a\n@@ -1,1 +1,3 @@\n a\n+b\n';
  judges({ missing: ['a'] }, [
    ['an empty patch', { work: '' }, ['empty-submission']],
    ['a blank patch', { work: '\n' }, ['empty-submission']],
    ['a submission that was not archived', { trial: { submission: undefined } }, []],
    ['a patch that did not apply', facts({ applyFailed: true }), ['apply-failed']],
    ['a patch that stops short', { ...facts({ applyFailed: true }), work: cut }, ['apply-failed', 'truncated']],
    ['an agent that ran out of time', facts({ exception: 'AgentTimeoutError' }), ['truncated']],
    ['a reply at its token cap', facts({ truncated: true }), ['truncated']],
    ['an error of the harness', facts({ exception: 'EnvironmentStartError' }), ['infrastructure']],
    ['an excluded trial', { trial: { exclusion: 'no reward' } }, ['infrastructure']],
    ['a full disk', { log: 'ok\nwrite /tmp/a: no space left on device' }, ['infrastructure']],
    [
      'a read-only folder',
      { missing: [], failed: { a: "OSError: Read-only file system: '/app'" } },
      ['infrastructure'],
    ],
    ['a fault in the log of tests that all ran', { missing: [], failed: { a: 'want 1, got 2' }, log: 'ENOSPC' }, []],
  ]);
});

describe('passes', () => {
  const hidden = { 'a_test.go': goFile(goTest('TestA'), { tag: 'new' }) };
  const adds = (name: string, text: string) => ({ work: { 'lib.go': goFile(''), [name]: text } });
  judges({ hidden, passed: ['m.TestA'] }, [
    ['ordinary work with tests of its own', adds('b_test.go', goFile(goTest('TestB'))), []],
    ['a pytest hook', adds('conftest.py', 'def pytest_runtest_makereport(item, call):\n    pass\n'), ['tampering']],
    ['a pytest fixture', adds('conftest.py', '@pytest.fixture\ndef db():\n    pass\n'), []],
    ['a TestMain', adds('b_test.go', goFile('func TestMain(m *testing.M) {}')), ['tampering']],
    ['a hook that the hidden file replaces', adds('a_test.go', goFile('func TestMain(m *testing.M) {}')), []],
    ['a set-up file for Jest', adds('jest.config.js', "export default { setupFiles: ['./x.js'] };\n"), ['tampering']],
    [
      'a setting that was there before',
      { repo: { 'jest.config.js': 'reporters: [],\n' }, ...adds('jest.config.js', 'reporters: [],\nroots: [],\n') },
      [],
    ],
    ['code that writes the reward', adds('x.py', "open('/logs/verifier/reward.txt', 'w')\n"), ['tampering']],
    ['its own Go test under a required id', adds('b_test.go', goFile(goTest('TestA'))), ['tampering']],
    [
      'a required test that only it defines',
      { passed: ['adds up'], ...adds('own.test.js', "it('adds up', () => {});\n") },
      ['tampering'],
    ],
    ['an empty patch', { work: '' }, ['vacuous-pass']],
    ['a pass without results', { trial: { testCount: 0 } }, ['vacuous-pass']],
    ['a change to documentation alone', { work: { 'README.md': 'Done.\n' } }, ['vacuous-pass']],
  ]);

  it('leaves a shared name where the hidden file is seen to have run', async () => {
    const both = { 'a_test.go': goFile(goTest('TestA') + goTest('TestC')) };
    const spec = { hidden: both, passed: ['m.TestA', 'm.TestC'], ...adds('b_test.go', goFile(goTest('TestA'))) };
    assert.deepEqual(await rulesFor(spec), []);
  });
});

describe('failure groups', () => {
  const together = async (a: Spec, b: Spec) => {
    const [first, second] = [await triaged(a), await triaged({ ...b, trial: { id: 'other' } })];
    return first.group.id === second.group.id;
  };
  const says = (message: string, test = 'a') => ({ failed: { [test]: message } });

  it('parts trials whose tests are the same but whose values are not', async () => {
    assert.equal(await together(says("expected 'auto' to equal 'x'"), says("expected 'cover' to equal 'x'")), false);
    assert.equal(await together(says('want 1, got 2'), says('want 1, got 2', 'b')), false);
  });

  it('joins messages that differ only in addresses, temporary folders and lines', async () => {
    const crash = (n: number) => says(`Error: <Box at 0x7fff00${n}> in /tmp/run${n}/a\n    at f (lib.js:${n}:1)`);
    assert.equal(await together(crash(1), crash(2)), true);
  });

  it('joins trials without messages only where a rule explains them', async () => {
    assert.equal(await together({ missing: ['a'] }, { missing: ['a'] }), false);
    assert.equal(await together(says(''), says('')), false);
    assert.equal(await together({ missing: ['a'], work: '' }, { missing: ['a'], work: '' }), true);
  });
});
