// The generated audits that are timed. Every submission is distinct, so no run can stand in for another.
import fs from 'node:fs';
import path from 'node:path';
import { initAudit } from '../../src/index.js';
import { rescore } from '../../test/support/cli.js';
import { docker, TEST_IMAGE } from '../../test/support/docker.js';
import { editFile, temporaryFolder, writeFiles } from '../../test/support/files.js';
import { Scenario } from '../../test/support/scenario.js';
import { writeTrial } from '../../test/support/synthetic/benchmark.js';
import { buildGoImage, GO_IMAGE, goResult, goTask, goWork, writeGoTask } from '../../test/support/synthetic/go-task.js';
import { writePublishedCounts } from '../../test/support/synthetic/published-counts.js';

export interface Generated {
  workspace: string;
  tasks: string;
  /** The folders of the trials. */
  trials: string[];
  image: string;
}

/** Runs the command, and gives its JSON and how long it took. */
export function timed(workspace: string, ...args: string[]) {
  const start = performance.now();
  const result = rescore(workspace, [...args, '--json']);
  if (result.status !== 0) throw new Error(`rescore ${args.join(' ')} failed:\n${result.stderr}${result.stdout}`);
  return { seconds: (performance.now() - start) / 1000, json: result.json };
}

function nodeImage(): string {
  const Dockerfile = `FROM ${TEST_IMAGE}\nWORKDIR /app\nCOPY lib.mjs src/\n`;
  const context = writeFiles(temporaryFolder(), { Dockerfile, 'lib.mjs': 'export {};\n' });
  docker('build', '-q', '-t', 'rescore-bench:node', context);
  return 'rescore-bench:node';
}

function described(workspace: string, image: string): Generated {
  fs.appendFileSync(path.join(workspace, 'audits/main/audit.toml'), `\n[environments."*"]\nimage = "${image}"\n`);
  const archives = path.join(workspace, 'archives');
  const patches = fs
    .readdirSync(archives, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('artifacts/model.patch'));
  const trials = patches.map((file) => path.join(archives, file, '../..'));
  return { workspace, tasks: path.join(archives, 'tasks'), trials, image };
}

/** One task whose verifier takes a fraction of a second, after it has slept. Every third trial fails. */
export function shortAudit(trials: number, sleepSeconds = 0): Generated {
  const scenario = new Scenario({ toml: { verifier: { timeout_sec: 60 + sleepSeconds } } });
  for (let index = 0; index < trials; index++) scenario.trial(`adder__${index}`, index % 3 ? {} : { sum: '4' });
  if (sleepSeconds > 0)
    editFile(path.join(scenario.tasks, 'adder/tests/test.sh'), (text) =>
      text.replace('\n', `\nsleep ${sleepSeconds}\n`),
    );
  timed(scenario.workspace, 'ingest', scenario.job, '--tasks', scenario.tasks);
  return described(scenario.workspace, nodeImage());
}

/** One task that compiles Go. Every third trial fails. */
export function goAudit(trials: number): Generated {
  buildGoImage();
  const workspace = temporaryFolder();
  initAudit(workspace);
  const [tasks, job] = ['tasks', 'job'].map((name) => path.join(workspace, 'archives', name));
  writeGoTask(tasks);
  for (let index = 0; index < trials; index++) {
    const passes = index % 3 > 0;
    const work = goWork(`a + b + ${index} - ${passes ? index : index + 1}`, `Trial ${index}.`);
    writeTrial(job, tasks, goTask, { name: `go-adder__${index}`, model: 'wren-1', work, verifier: goResult(passes) });
  }
  timed(workspace, 'ingest', job, '--tasks', tasks);
  return described(workspace, GO_IMAGE);
}

/** 1,330 scored trials of 113 tasks, tagged, with corrections for 16 of the tasks. */
export async function wholeAudit(): Promise<Generated> {
  const workspace = temporaryFolder();
  await writePublishedCounts(workspace);
  return described(workspace, nodeImage());
}
