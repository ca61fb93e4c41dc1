// Synthetic archives with the shapes and sizes of DeepSWE's. They are for timing only, and have no tasks.
import fs from 'node:fs';
import path from 'node:path';

const TASKS = 113;
const TRIALS_PER_SYSTEM = 4 * TASKS;

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
const taskOf = (trial: number): string => `generated-task-${(trial >> 2) % TASKS}`;
const systemOf = (trial: number): string => `toy_agent_model_${Math.floor(trial / TRIALS_PER_SYSTEM)}_high`;
const passes = (trial: number): boolean => trial % 2 === 0;

/** Real names end in random letters, so they do not come in order. */
export function trialName(trial: number): string {
  return `${taskOf(trial)}__${(Math.imul(trial, 2654435761) >>> 0).toString(36).padStart(7, '0')}`;
}

/** A few tasks have thousands of tests, and most a few hundred. */
function ctrfOf(trial: number): object {
  const task = (trial >> 2) % TASKS;
  const tests = range(task % 10 === 0 ? 7000 : 100 + 5 * task).map((index) => {
    const name = `[${index < 40 ? 'f2p' : 'p2p'}] tests/suite_${index % 37}.Parser handles case ${index} of task ${task}`;
    return index < 6 && !passes(trial)
      ? { name, status: 'failed', message: `expected ${trial} to equal ${index}\n`.repeat(10) }
      : { name, status: 'passed' };
  });
  return { reportFormat: 'CTRF', results: { tool: { name: 'generated' }, tests } };
}

function resultOf(trial: number, rewards: object): object {
  const settings = Object.fromEntries(range(100).map((index) => [`setting_${index}`, `value ${index}`]));
  return {
    trial_name: trialName(trial),
    task_name: taskOf(trial),
    config: { agent: { name: 'toy-agent', model_name: systemOf(trial) }, settings },
    verifier_result: { rewards },
    verifier: { started_at: '2026-01-01T00:00:00Z', finished_at: '2026-01-01T00:01:11Z' },
  };
}

/** Harbor job folders in which every patch is distinct. Returns the bytes written under each file name. */
export function writeJobs(folder: string, trials: number): Record<string, number> {
  const bytes: Record<string, number> = { 'result.json': 0, 'ctrf.json': 0, 'model.patch': 0 };
  for (const trial of range(trials)) {
    const rewards = { reward: Number(passes(trial)), f2p_total: 40 };
    const lines = range(1000).map((line) => `+export const value${line} = ${trial} * ${line} + 1;\n`);
    const files = {
      'result.json': JSON.stringify(resultOf(trial, rewards), null, 2),
      'verifier/reward.json': JSON.stringify(rewards),
      'verifier/ctrf.json': JSON.stringify(ctrfOf(trial), null, 2),
      'verifier/test-stdout.txt': 'done\n',
      'artifacts/model.patch': `--- /dev/null\n+++ b/lib.js\n@@ -0,0 +1,${lines.length} @@\n${lines.join('')}`,
    };
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(folder, systemOf(trial), trialName(trial), name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
      if (path.basename(name) in bytes) bytes[path.basename(name)] += content.length;
    }
  }
  return bytes;
}

const MEASURES = ['agent_duration_seconds', 'trial_duration_seconds', 'cost_usd', 'partial', 'score_value'].concat(
  ['f2p', 'p2p'].flatMap((group) => [group, `${group}_passed`, `${group}_total`]),
  ['n_agent_steps', 'n_cache_tokens', 'n_input_tokens', 'n_output_tokens', 'peak_context_tokens'],
);

function rowOf(trial: number): object {
  return {
    trial_name: trialName(trial),
    task_name: taskOf(trial),
    config: systemOf(trial),
    model: `model-${Math.floor(trial / TRIALS_PER_SYSTEM)}`,
    outcome: passes(trial) ? 'pass' : 'fail',
    passed: passes(trial),
    reward: Number(passes(trial)),
    included_in_score: true,
    ...Object.fromEntries(MEASURES.map((key, index) => [key, (trial * (index + 3)) % 99_991])),
    ...{ harness: 'toy-agent', provider: 'generated', reasoning_effort: 'high', source: 'generated' },
    ...{ eval_scope: 'full', metrics_source: 'trial_summary', critique: null, error_category: null, exception: null },
    ...{ errored: false, has_agent_log: true, has_model_patch: true, has_trajectory: true, has_verifier_output: true },
    ...{ started_at: '2026-01-01T00:00:00.000000Z', finished_at: '2026-01-01T00:06:43.000000Z' },
    verifier_files: ['ctrf.json', 'reports/base.xml', 'reports/new.xml', 'reward.json', 'run.log', 'test-stdout.txt'],
  };
}

/** A `trials.json`. It grows as the real one does, by more systems on the same tasks. */
export function writeIndex(file: string, rows: number): void {
  const handle = fs.openSync(file, 'w');
  fs.writeSync(handle, `{"n_trials":${rows},"rows":[`);
  for (const trial of range(rows)) fs.writeSync(handle, `${trial > 0 ? ',' : ''}\n${JSON.stringify(rowOf(trial))}`);
  fs.writeSync(handle, '\n]}\n');
  fs.closeSync(handle);
}
