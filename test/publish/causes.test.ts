import assert from 'node:assert/strict';
import { causeGrid } from '../../src/publish/cause-table.js';
import { blocksOf } from '../../src/publish/report/document.js';
import { findingsSection } from '../../src/publish/report/sections/findings.js';
import { causeRows } from '../../src/scoring/causes.js';

describe('the change by cause', () => {
  it('counts each change once, under its own system and cause', () => {
    const rows = [
      { system: 'wren', metric: 'pass', trials: 8, gained: 3, lost: 1 },
      { system: 'heron', metric: 'pass', trials: 4, gained: 0, lost: 1 },
    ];
    const changed = [
      ['wren', 'pass'],
      ['wren', 'pass', 'environment'],
      ['wren', 'pass', 'harness'],
      ['wren', 'fail', 'harness'],
      ['heron', 'fail'],
    ].map(([system, corrected, cause]) => ({ system, metric: 'pass', corrected, cause }));
    const { head, rows: cells } = causeGrid(rows, causeRows(rows, changed));
    assert.deepEqual(
      [head, ...cells],
      [
        ['System', 'Corrected tests', 'Environment', 'Harness', 'Change'],
        ['wren', '+12.50 (+1 -0)', '+12.50 (+1 -0)', '0.00 (+1 -1)', '+25.00 (+3 -1)'],
        ['heron', '-25.00 (+0 -1)', '0.00 (+0 -0)', '0.00 (+0 -0)', '-25.00 (+0 -1)'],
      ],
    );
  });
});

describe("a finding's section of the report", () => {
  it('says that a step was fitted, and that several check no single reading', () => {
    const remarks = (...kinds: string[]) => {
      const finding = {
        task: 'adder',
        id: 'order',
        title: 'Order',
        kind: 'ambiguity',
        steps: kinds.map((kind) => ({ kind })),
      };
      const lists = {
        tasks: ['adder'],
        occurrences: [],
        controls: [],
        changed: [],
        tested: [],
        controlRuns: [],
        refused: [],
      };
      const report = { finding, about: 'adder', state: { state: 'verified', notes: [] }, diff: '', ...lists };
      const data = { findingReports: [report], scores: { findings: [] } };
      const text = JSON.stringify(blocksOf(findingsSection(data)));
      return [/was fitted/.test(text), /does not check that one reading is used throughout/.test(text)];
    };
    assert.deepEqual(
      [remarks('replace'), remarks('accept-answer', 'replace'), remarks('accept-answer', 'accept-answer')],
      [
        [false, false],
        [true, false],
        [true, true],
      ],
    );
  });
});
