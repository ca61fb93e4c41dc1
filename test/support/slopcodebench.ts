import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { ingest, initAudit, openAudit } from '../../src/index.js';
import { temporaryFolder } from './files.js';
import { requires } from './requirements.js';
import { type ProblemSpec, writeSlopCodeBench } from './synthetic/slopcodebench.js';

let hasPytest: boolean | undefined;

/** For a `before` hook. Runs get a scratch home, so a pytest installed only for the user does not count. */
export function needsPytest(this: Mocha.Context): void {
  hasPytest ??= spawnSync('python3', ['-s', '-c', 'import pytest']).status === 0;
  requires(this, hasPytest, 'python3 with pytest is not installed');
}

/** A synthetic run that a test may alter before it is ingested into a new workspace. */
export function syntheticRun(problems?: ProblemSpec[]) {
  const { archive, tasks } = writeSlopCodeBench(temporaryFolder(), problems);
  return {
    archive,
    tasks,
    file: (name: string) => path.join(archive, name),
    async ingest({
      withTasks = true,
      options = { scb_check: 'off' } as Record<string, string>,
      source = archive,
    } = {}) {
      const workspace = temporaryFolder();
      initAudit(workspace);
      const audit = await openAudit({ workspace });
      const report = await ingest(audit, [source], { tasks: withTasks ? tasks : undefined, options });
      return { audit, report, workspace };
    },
  };
}
