// Times Harbor's `job regrade` on the same tasks and submissions.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { editFile, temporaryFolder, writeFiles } from '../../test/support/files.js';

export interface Regraded {
  seconds: number;
  trials: number;
  passes: number;
}

const readJson = (file: string) => JSON.parse(fs.readFileSync(file, 'utf8'));

export function harborVersion(): string | undefined {
  const { status, stdout } = spawnSync('harbor', ['--version'], { encoding: 'utf8', env: quietEnv() });
  return status === 0 && spawnSync('docker', ['compose', 'version']).status === 0 ? stdout.trim() : undefined;
}

function quietEnv(): NodeJS.ProcessEnv {
  return { ...process.env, HARBOR_TELEMETRY: 'off', LITELLM_LOCAL_MODEL_COST_MAP: 'True' };
}

/** Harbor's own way to cut the network needs a second container, so it is spared that and given no network at all. */
function copyTasks(from: string, image: string, waitsForStop: boolean): string {
  // Its container's first process ignores the request to stop, so Docker kills it only after this time, 10 s by default.
  const grace = waitsForStop ? '' : '    stop_grace_period: 0s\n';
  const tasks = temporaryFolder();
  fs.cpSync(from, tasks, { recursive: true });
  for (const task of fs.readdirSync(tasks).map((name) => path.join(tasks, name))) {
    if (!fs.existsSync(path.join(task, 'task.toml'))) continue;
    editFile(path.join(task, 'task.toml'), (text) =>
      text.replace('allow_internet = false', 'allow_internet = true').replace(/^docker_image = .*\n/m, ''),
    );
    writeFiles(path.join(task, 'tests'), {
      Dockerfile: `FROM ${image}\nCOPY passwd /etc/\nCOPY . /tests\n`,
      passwd: 'root:x:0:0::/:/bin/bash\n',
      'docker-compose.yaml': `services:\n  main:\n    network_mode: none\n${grace}`,
    });
    fs.chmodSync(path.join(task, 'tests/test.sh'), 0o755);
  }
  return tasks;
}

/** The generated trials, with the further fields and files that Harbor requires of its own. */
function copyTrials(trials: readonly string[], tasks: string): string {
  const job = writeFiles(temporaryFolder(), { 'config.json': '{}' });
  const manifest = [
    { source: '/logs/artifacts', destination: 'artifacts/logs/artifacts', type: 'directory', status: 'ok' },
    {
      source: '/logs/artifacts/model.patch',
      destination: 'artifacts/logs/artifacts/model.patch',
      type: 'file',
      status: 'ok',
    },
  ];
  for (const trial of trials) {
    const result = readJson(path.join(trial, 'result.json'));
    const config = {
      trial_name: result.trial_name,
      task: { path: path.join(tasks, path.basename(result.task_id.path)) },
    };
    writeFiles(path.join(job, result.trial_name), {
      'config.json': JSON.stringify(config),
      'result.json': JSON.stringify({ ...result, config, trial_uri: `file://${trial}`, task_checksum: '' }),
      'artifacts/manifest.json': JSON.stringify(manifest),
      'artifacts/logs/artifacts/model.patch': fs.readFileSync(path.join(trial, 'artifacts/model.patch')),
    });
  }
  return job;
}

export function regrade(
  source: { tasks: string; trials: string[]; image: string },
  { jobs, waitsForStop }: { jobs: number; waitsForStop: boolean },
): Regraded {
  const tasks = copyTasks(source.tasks, source.image, waitsForStop);
  const [job, output] = [copyTrials(source.trials, tasks), temporaryFolder()];
  const args = ['job', 'regrade', job, '-p', tasks, '-n', String(jobs), '-o', output, '--job-name', 'regraded'];
  const start = performance.now();
  const run = spawnSync('harbor', args, { encoding: 'utf8', env: quietEnv(), maxBuffer: 2 ** 28 });
  const seconds = (performance.now() - start) / 1000;
  if (run.status !== 0) throw new Error(`harbor failed:\n${run.stdout}${run.stderr}`);

  const folder = path.join(output, 'regraded');
  const files = fs.readdirSync(folder).map((name) => path.join(folder, name, 'result.json'));
  const results = files.filter((file) => fs.existsSync(file)).map(readJson);
  const broken = results.find((result) => !result.verifier_result);
  if (broken) throw new Error(`Harbor gave no reward: ${broken.exception_info?.exception_message}`);
  const passes = results.filter((result) => result.verifier_result.rewards.reward === 1).length;
  return { seconds, trials: results.length, passes };
}
