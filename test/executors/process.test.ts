import assert from 'node:assert/strict';
import path from 'node:path';
import { processExecutor } from '../../src/executors/process.js';
import { temporaryFolder, writeFiles } from '../support/files.js';
import { Scenario } from '../support/scenario.js';
import { executorConformance } from './conformance.js';

describe('the process executor', () => {
  const folder = () => writeFiles(temporaryFolder(), { 'seed.txt': 'seed' });
  executorConformance(
    async () => ({ executor: processExecutor, environment: { task: 't', folder: folder(), overridden: false } }),
    { isolated: false },
  );

  it("refuses a verifier that would write to the machine's own /logs", async () => {
    const s = new Scenario().trial('right');
    writeFiles(path.join(s.tasks, 'adder'), { 'tests/test.sh': '#!/bin/bash\ntest -d /logs/verifier\n' });
    const { problems, executed } = await s.rerun({ replayAll: true });
    assert.match(problems[0], /uses the fixed path \/logs. Use --executor docker/);
    assert.equal(executed, 0);
  });
});
