// Faults of grading as the tools of other languages word them, in archives that keep only a log and a reward.
import assert from 'node:assert/strict';
import { runRules } from '../../src/triage/rules/runs/index.js';
import { copiedReference } from '../../src/triage/rules/work/copied-reference.js';
import { workNotCaptured } from '../../src/triage/rules/work/work-not-captured.js';
import { viewOf } from './trial-view.js';
import { workViewOf } from './work-view.js';

type Logged = [outcome: 'pass' | 'fail', log: string];

const GREEN: Logged = ['pass', '--- PASS: TestEbb (0.00s)\nPASS\nok  \texample.test/tides\t0.01s\n'];
const RED: Logged = ['fail', '--- FAIL: TestEbb (0.00s)\nFAIL\nFAIL\texample.test/tides\t0.01s\n'];

/** What the rules say of the first of these trials, each of which is another system's. */
async function saidOf(...trials: Logged[]): Promise<Record<string, string>> {
  const views = [];
  for (const [at, [outcome, log]] of trials.entries()) {
    const view = await viewOf({ log, trial: { id: `trial${at}`, system: `system${at}`, failing: undefined } });
    views.push(Object.assign(view, { outcome, peers: async () => views }));
  }
  const said = {};
  for (const rule of runRules.filter(({ outcomes }) => outcomes.includes(views[0].outcome))) {
    const found = await rule.check(views[0]);
    if (found) said[rule.name] = found.summary;
  }
  return said;
}

function flags(rule: string, outcome: Logged[0], logs: Record<string, string>) {
  describe(`${rule}, in other words`, () => {
    for (const [what, log] of Object.entries(logs))
      it(`names ${what}`, async () => {
        const said = await saidOf([outcome, `${log}\n`], GREEN, RED);
        assert.ok(rule in said, JSON.stringify(said));
      });
  });
}

flags('verdict-contradicted', 'pass', {
  'a failed Go package before a sound one': `${RED[1]}\n\n\n${GREEN[1]}`,
  "Go's events": '{"Time":"2026-01-01T00:00:00Z","Action":"fail","Package":"example.test/tides","Elapsed":0.01}',
  nextest: '     Summary [   0.021s] 2 tests run: 1 passed, 1 failed, 0 skipped',
  Gradle: '4 tests completed, 1 failed',
  CTest: '50% tests passed, 1 tests failed out of 2',
  GoogleTest: '[  PASSED  ] 1 test.\n[  FAILED  ] 1 test, listed below:',
  minitest: '4 runs, 9 assertions, 1 failures, 0 errors, 0 skips',
  PHPUnit: 'Tests: 4, Assertions: 9, Failures: 1.',
  '.NET': 'Failed!  - Failed:     1, Passed:     3, Skipped:     0, Total:     4, Duration: 9 ms',
  'a run that never ended': '=== RUN   TestEbb',
});
flags('verdict-contradicted', 'fail', {
  CTest: '100% tests passed, 0 tests failed out of 2',
  PHPUnit: 'OK (4 tests, 9 assertions)',
  '.NET': 'Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4, Duration: 9 ms',
});
flags('vacuous-pass', 'pass', { 'a Go package with no tests': '?   \texample.test/tides\t[no test files]' });
flags('outside-host', 'fail', {
  'a file that is gone': 'curl: (22) https://data.harbour.org/t.csv: The requested URL returned error: 404',
  "Go's modules":
    'ebb_test.go:5:2: Get "https://modules.harbour.org/a.zip": net/http: TLS handshake timeout\nFAIL\texample.test/tides [setup failed]',
  Maven:
    '[ERROR] Could not transfer artifact a:b:pom:1 from/to central (https://jars.harbour.org/m2): Connect timed out',
  "Node's fetch":
    'Caused by: ConnectTimeoutError: Connect Timeout Error (attempted address: data.harbour.org:443)\n\n  1 failing',
});
flags('runner-not-started', 'fail', {
  'a missing library': 'node: error while loading shared libraries: libtide.so.1: cannot open shared object file',
  'a damaged script': "/tests/test.sh: line 14: syntax error near unexpected token `fi'",
  'words that no list has': "make: *** No rule to make target 'check'.  Stop.",
});
flags('hidden-tests-not-applied', 'fail', {
  'a copy that failed': "cp: cannot create regular file '/app/ebb_test.go': Permission denied",
});
flags('infrastructure', 'fail', { 'a full quota': 'write /root/cache: disk quota exceeded' });
flags('run-cut-short', 'fail', { 'a Go test that was killed': '=== RUN   TestEbb\nsignal: killed' });

describe('logs with no fault of grading', () => {
  const honest: Record<string, Logged> = {
    "a script's own check after its runner": ['fail', '== 12 passed in 0.3s ==\nFAIL: the report has 3 rows\n'],
    "the submission's own build error": ['fail', "tide.c:4:9: error: 'guess' undeclared\nmake: *** [all] Error 1\n"],
    'its own error of linking': ['fail', "ld: a.o: undefined reference to `ebb'\ncollect2: error: ld returned 1\n"],
    'its own syntax in Rust': ['fail', 'error: expected `}`\nerror: could not compile `tides` (lib)\n'],
    'an outage that a test asks for': [
      'fail',
      "E   assert 'rate limit exceeded' in 'ok https://api.harbour.org'\n== 1 failed in 0.1s ==\n",
    ],
    'tests that began': ['fail', '=== RUN   TestEbb\n    cannot read the gauge\n'],
  };
  for (const [what, logged] of Object.entries(honest))
    it(`leaves ${what}`, async () => assert.deepEqual(await saidOf(logged, GREEN, RED), {}));

  it('leaves a verifier that is only a script', async () => {
    assert.deepEqual(await saidOf(['fail', 'Error in row 3\n'], ['pass', 'All rows agree\n']), {});
    assert.deepEqual(await saidOf(['pass', 'All rows agree\n'], ['fail', 'Error in row 3\n']), {});
  });
});

describe('an error of every system', () => {
  it('is named though no list has its words', async () => {
    const stopped: Logged = ['fail', 'tidekit: cannot find a licence for this host\n'];
    assert.match((await saidOf(stopped, stopped, stopped))['shared-error'] ?? '', /3 of 3 trials.*licence/);
  });
});

describe('work in other forms', () => {
  it("sees a file that a notebook's cell wrote", async () => {
    const code = "with open('/app/tides.py', 'w') as file:\n    file.write('LEVEL = 4')";
    const view = await workViewOf({ work: '', failed: { ebb: 'no' }, calls: [[{ tool: 'run_cell', code }]] });
    assert.match((await workNotCaptured.check(view))?.summary ?? '', /edited \/app\/tides\.py/);
  });

  it('sees a copy that a formatter has spaced anew', async () => {
    const names = ['ebb', 'flow', 'neap', 'spring', 'slack', 'surge', 'bore'];
    const text = names.map((name, at) => `${name}_level = read_${name}(gauge_${at}, ${at} + ${name}_shift)\n`).join('');
    const view = await workViewOf({ reference: { 'a.py': text }, work: { 'a.py': text.replaceAll(' ', '') } });
    assert.match((await copiedReference.check(view))?.summary ?? '', /7 of the 7 lines/);
  });
});
