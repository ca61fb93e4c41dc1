// Each quicker way of reading must give what the plain one does.
import assert from 'node:assert/strict';
import { skimTrajectory, trajectorySteps } from '../../src/formats/harbor/trajectory.js';
import { failuresOf } from '../../src/triage/failures.js';
import { anyLineStart, linesWith } from '../../src/triage/grading-logs.js';
import { outlineOf } from '../../src/triage/outline.js';

describe('skimming a trajectory', () => {
  const printed = ['tide "high" → 4 m\n"source_call_id": "x",\n\\', '', [{ type: 'text', text: 'in parts' }]];
  const trajectory = {
    steps: printed.map((content, at) => ({
      source: 'agent',
      tool_calls: [{ tool_call_id: `call_${at}`, function_name: 'bash', arguments: { command: `cat tide${at}` } }],
      observation: { results: [{ source_call_id: `call_${at}`, content, ...(at === 1 && { extra: {} }) }] },
    })),
  };
  const indented = JSON.stringify(trajectory, null, 2);
  const layouts = { indented, 'with CRLF': indented.replaceAll('\n', '\r\n'), compact: JSON.stringify(trajectory) };
  for (const [layout, text] of Object.entries(layouts))
    it(`gives the steps of one that is ${layout}`, () => {
      const steps = skimTrajectory(Buffer.from(text)).steps();
      assert.equal(steps?.[0]?.calls[0]?.output, printed[0]);
      assert.deepEqual(steps, trajectorySteps(text));
    });

  it('keeps the calls and leaves out what they printed', () => {
    const { calls } = skimTrajectory(Buffer.from(indented));
    assert.deepEqual([calls.includes('cat tide0'), calls.includes('high')], [true, false]);
  });

  it('gives no steps for one that is cut off, wherever that is', () => {
    for (let end = 0; end < indented.length; end += 7)
      assert.equal(skimTrajectory(Buffer.from(indented.slice(0, end))).steps(), undefined);
  });
});

describe('the outline of a Go file', () => {
  it('is not misled by braces in strings, runes and comments', async () => {
    const text = [
      'package tides',
      'func first() {',
      '\tprogram := `',
      '}',
      'func quoted() {`',
      `\tmarks := []rune{'\\x00','{', '\\'', '"'} // }`,
      '\tprintln("\\"}", program, marks) /* } */',
      '}',
      'type Gauge struct { level int }',
      'func (g Gauge) Read() interface{} { return g.level }',
      'var table = map[string]int{',
      '\t"low": 1,',
      '}',
      'const last = 1',
    ].join('\n');
    const { names, methods } = await outlineOf({ path: 'tides.go', text, whole: true });
    assert.deepEqual(
      [...names, ...methods].map(({ name, line }) => `${name}:${line}`),
      ['first:2', 'Gauge:9', 'table:11', 'last:14', 'Gauge.Read:10'],
    );
  });
});

describe('reading a log', () => {
  it('finds the starts of lines, also after a carriage return', () => {
    const found = (text: string) =>
      [...linesWith([{ file: 'log', text, skipped: 0 }], anyLineStart([/done \d/]))].map(({ line }) => line);
    assert.deepEqual(found('done 1\nnot done 2\n\ndone 3\ndone 4'), [1, 4, 5]);
    assert.deepEqual(found('begun\n50%\rdone 1\n'), [2]);
  });

  it("finds a test's account in a log of megabytes", async () => {
    const noise = 'the gauge reads four metres\n'.repeat(60_000);
    const account =
      '_____ test_ebb _____\n>   assert level() == 3\nE   assert 4 == 3\n\ntest_tides.py:9: AssertionError\n';
    const [failure] = await failuresOf([{ id: 'test_tides.py::test_ebb', status: 'failed' }], {
      log: () => `${noise}${account}===== summary =====\n${noise}`,
      rawResults: async () => new Map(),
    });
    assert.deepEqual(
      failure?.values.map(({ expected, actual }) => [expected, actual]),
      [['3', '4']],
    );
  });
});
