import assert from 'node:assert/strict';
import { readableDiff } from '../../src/publish/readable-diff.js';
import { fileOf } from '../../src/support/tree.js';

describe("a correction's diff in the report", () => {
  it('shows a moved file as a rename, with only the lines that changed', () => {
    const text = (name) => fileOf(Buffer.from(`func ${name}() {\n${'\n'.repeat(9)}secret()\n}\n`));
    const diff = readableDiff(
      { steps: [{ kind: 'move-file', from: 'hidden/a_test.go', to: 'hidden/b_test.go' }] },
      new Map([['hidden/a_test.go', text('TestA')]]),
      new Map([['hidden/b_test.go', text('TestB')]]),
    );
    assert.match(
      diff,
      /^rename from hidden\/a_test\.go\nrename to hidden\/b_test\.go\n[\s\S]*\n-func TestA.*\n\+func TestB/,
    );
    assert.doesNotMatch(diff, /secret|deleted/);
  });
});
