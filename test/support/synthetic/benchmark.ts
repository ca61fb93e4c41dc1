// Writes small tasks and trials in Harbor's format. It uses none of the product's code, so it can check that code.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { formatPatch, structuredPatch } from 'diff';
import { stringify } from 'smol-toml';
import { readFiles, writeFiles } from '../files.js';

const VERIFIER = fileURLToPath(new URL('verifier', import.meta.url));

export type Files = Record<string, string>;

export interface TaskSpec {
  id: string;
  instruction: string;
  repo: Files;
  hidden: Files;
  f2p: string[];
  p2p?: string[];
  reference?: Files;
  /** Merged into `task.toml`, table by table. */
  toml?: Record<string, object>;
}

export interface TrialSpec {
  name: string;
  model: string;
  /** The files that the agent wrote, or a patch as it is. Null if none was archived. */
  work: Files | string | null;
  /** The `verifier/` folder. By default the task's verifier is really run. Null for a trial with no reward. */
  verifier?: Files | null;
}

export function patchOf(base: Files, changes: Files): string {
  const parts = Object.entries(changes).map(([file, content]) => {
    const isCreate = base[file] === undefined;
    const patch = structuredPatch(isCreate ? '/dev/null' : `a/${file}`, `b/${file}`, base[file] ?? '', content);
    return formatPatch({ ...patch, isGit: true, isCreate, newMode: isCreate ? '100644' : undefined });
  });
  return parts.join('');
}

export function writeTask(tasks: string, task: TaskSpec): void {
  const folder = path.join(tasks, task.id);
  const grade = { format: 'ctrf', node_id: 'name', reports: ['/logs/verifier/tests.json'] };
  const config = { f2p_node_ids: task.f2p, p2p_node_ids: task.p2p ?? [], grade };
  const toml = {
    schema_version: '1.1',
    artifacts: ['/logs/artifacts/model.patch'],
    task: { name: `synthetic/${task.id}` },
    metadata: { language: 'javascript' },
    verifier: { environment_mode: 'separate', timeout_sec: 60, ...task.toml?.verifier },
    environment: { cpus: 1, memory_mb: 512, allow_internet: false, ...task.toml?.environment },
  };
  fs.cpSync(VERIFIER, path.join(folder, 'tests'), { recursive: true });
  writeFiles(path.join(folder, 'environment/repo'), task.repo);
  writeFiles(folder, {
    'instruction.md': task.instruction,
    'task.toml': stringify(toml),
    'environment/Dockerfile': 'FROM node:20\nWORKDIR /app\nCOPY repo /app\n',
    'tests/config.json': `${JSON.stringify(config, null, 1)}\n`,
    'tests/test.patch': patchOf(task.repo, task.hidden),
    ...(task.reference && {
      'solution/solution.patch': patchOf(task.repo, task.reference),
      'solution/solve.sh': '#!/bin/bash\ncd /app && git apply /solution/solution.patch\n',
    }),
  });
}

/** What the task's own `test.sh` leaves in `verifier/` for a patch. */
export function runVerifier(taskFolder: string, patch: string): Files {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'synthetic-'));
  try {
    const [APP_DIR, VERIFIER_DIR, ARTIFACTS_DIR] = ['app', 'verifier', 'artifacts'].map((name) =>
      path.join(root, name),
    );
    fs.cpSync(path.join(taskFolder, 'environment/repo'), APP_DIR, { recursive: true });
    fs.mkdirSync(VERIFIER_DIR);
    writeFiles(ARTIFACTS_DIR, { 'model.patch': patch });
    const TESTS_DIR = path.join(taskFolder, 'tests');
    const env = {
      PATH: process.env.PATH,
      GIT_CEILING_DIRECTORIES: root,
      APP_DIR,
      TESTS_DIR,
      VERIFIER_DIR,
      ARTIFACTS_DIR,
    };
    const { stdout } = spawnSync('bash', [path.join(TESTS_DIR, 'test.sh')], { env, encoding: 'utf8' });
    return { ...readFiles(VERIFIER_DIR), 'test-stdout.txt': stdout };
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

export function writeTrial(job: string, tasks: string, task: TaskSpec, trial: TrialSpec): void {
  const { name, model, work } = trial;
  const patch = work === null || typeof work === 'string' ? work : patchOf(task.repo, work);
  const verifier = trial.verifier === undefined ? runVerifier(path.join(tasks, task.id), patch ?? '') : trial.verifier;
  const result = {
    trial_name: name,
    task_name: `synthetic/${task.id}`,
    task_id: { path: `tasks/${task.id}` },
    agent_info: { name: 'toy-agent', version: '1', model_info: { name: model, provider: null } },
    agent_result: { cost_usd: (patch?.length ?? 0) / 2000 },
    verifier_result: verifier && { rewards: JSON.parse(verifier['reward.json']) },
    exception_info: verifier ? null : { exception_type: 'EnvironmentStartError' },
  };
  writeFiles(path.join(job, name), {
    'result.json': `${JSON.stringify(result, null, 1)}\n`,
    ...(patch !== null && { 'artifacts/model.patch': patch }),
  });
  writeFiles(path.join(job, name, 'verifier'), verifier ?? {});
}

export function writeFinding(corrections: string, task: string, id: string, fields: object, files: Files = {}): void {
  writeFiles(path.join(corrections, task, id), {
    'finding.toml': stringify({ title: id, kind: 'defect', ...fields }),
    ...files,
  });
}
