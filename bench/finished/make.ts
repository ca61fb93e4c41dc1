// make.ts BUILD WORKSPACE FINDINGS: writes a synthetic audit and finishes it with one build. Each task has 86 receipts.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { RunOutput, RunSpec } from '../../src/audit/run.js';
import { writeTask, writeTrial } from '../../test/support/synthetic/benchmark.js';
import {
  resultsOfSolutions,
  solutions,
  taskOf,
  work,
  writeWordingFinding,
} from '../../test/support/synthetic/published-counts.js';

const [build, workspace, findings] = process.argv.slice(2);
const rescore = await import(path.join(build, 'dist/index.js'));

const SYSTEMS = 12;
const KINDS = Object.entries({ defect: 11, none: 8, ambiguity: 2, pass: 27 }).flatMap(([kind, trials]) =>
  Array<string>(trials).fill(kind),
);

/** Runs that differ only in a comment are made once, since making the receipts is not what is timed. */
async function shareRuns(): Promise<void> {
  const { processExecutor } = await import(path.join(build, 'dist/executors/process.js'));
  const { prepare } = processExecutor;
  const outputs = new Map<string, Promise<RunOutput>>();
  let made = 0;
  processExecutor.prepare = async (environment: unknown) => {
    const sandbox = await prepare(environment);
    const run = async (spec: RunSpec): Promise<RunOutput> => {
      const key = [...spec.files.values()].map(({ content }) => content.toString().replace(/\/\/ task-.*/, '')).join();
      if (!outputs.has(key)) outputs.set(key, sandbox.run(spec));
      const output = await outputs.get(key);
      return { ...output, log: Buffer.concat([output.log, Buffer.from(`Run ${++made}.\n`)]) };
    };
    return { ...sandbox, run };
  };
}

const { paths } = rescore.initAudit(workspace);
fs.writeFileSync(paths.settings, 'version = 1\ntitle = "A synthetic audit"\n\n[policy]\nmodel_tags = true\n');
const [tasks, jobs] = ['tasks', 'jobs'].map((name) => path.join(workspace, 'archives', name));
const specs = Array.from({ length: Number(findings) }, (_unused, index) => taskOf(index));
for (const task of specs) {
  writeTask(tasks, task);
  writeWordingFinding(paths.corrections, task);
}
const results = resultsOfSolutions(tasks);
const tags = specs.flatMap((task, index) =>
  KINDS.flatMap((kind, attempt) => {
    const [name, model] = [`${task.id}__${attempt}`, `synthetic-${(attempt + index) % SYSTEMS}`];
    const trial = { name, model, work: work(solutions[kind], name), verifier: results[kind] };
    writeTrial(path.join(jobs, model), tasks, task, trial);
    return kind === 'pass' ? [] : { trial: name, tag: kind, finding: kind === 'defect' ? 'wording' : undefined };
  }),
);

await shareRuns();
const audit = await rescore.openAudit({ workspace });
await rescore.ingest(audit, [jobs], { tasks });
rescore.recordTags(audit, tags, { reviewer: 'generator', reviewerKind: 'model' });
await rescore.rerun(audit, { executor: 'process', jobs: 4 });
await rescore.checkPatches(audit, { executor: 'process' });
assert.equal((await rescore.score(audit)).changed.length, tags.filter(({ tag }) => tag === 'defect').length);
audit.close();
