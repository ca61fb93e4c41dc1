// A synthetic task that really compiles Go, and an image of this machine's Go for it.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { docker, TEST_IMAGE } from '../docker.js';
import { temporaryFolder, writeFiles } from '../files.js';
import { type TaskSpec, writeTask } from './benchmark.js';

export const GO_IMAGE = 'rescore-test-go:1';

export function goWork(sum: string, comment: string) {
  return { 'add.go': `// ${comment}\npackage adder\n\nfunc Add(a, b int) int { return ${sum} }\n` };
}

export const goTask: TaskSpec = {
  id: 'go-adder',
  instruction: 'This task is synthetic. Write `Add`.\n',
  repo: { 'go.mod': 'module example.test/adder\n\ngo 1.19\n', 'doc.go': 'package adder\n' },
  hidden: {
    'add_test.go': `package adder

import "testing"

func TestAdd(t *testing.T) {
\tif Add(2, 3) != 5 {
\t\tt.Fail()
\t}
}
`,
  },
  f2p: ['TestAdd'],
  reference: goWork('a + b', 'The reference.'),
  toml: { verifier: { timeout_sec: 600 }, environment: { docker_image: GO_IMAGE, cpus: 2, memory_mb: 2048 } },
};

const runner = `import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

const { stdout, stderr } = spawnSync('bash', ['/tests/go.sh'], { encoding: 'utf8', maxBuffer: 2 ** 28 });
const compiled = (stdout + stderr).match(/\\/compile -o /g) ?? [];
console.log(\`compiled \${compiled.length} packages\`, stdout.includes('(cached)') ? '(cached)' : '');
const tests = [...stdout.matchAll(/^--- (PASS|FAIL): (\\S+)/gm)].map(([, result, name]) => ({
  name,
  status: result === 'PASS' ? 'passed' : 'failed',
}));
fs.writeFileSync(process.argv[2], JSON.stringify({ results: { tests } }));
`;

export function writeGoTask(tasks: string, task = goTask): void {
  writeTask(tasks, task);
  writeFiles(path.join(tasks, task.id, 'tests'), {
    'runner.mjs': runner,
    'go.sh': 'export GOCACHE="${GOCACHE:-/app/.gocache}"\ngo test -x -v .\n',
  });
}

/** What the verifier leaves in `verifier/`. */
export function goResult(passes: boolean) {
  const tests = [{ name: '[f2p] TestAdd', status: passes ? 'passed' : 'failed' }];
  return { 'reward.json': `{"reward": ${Number(passes)}}`, 'ctrf.json': JSON.stringify({ results: { tests } }) };
}

export function buildGoImage(): void {
  if (docker('images', '-q', GO_IMAGE)) return;
  const container = docker('create', TEST_IMAGE, 'bash');
  const root = execFileSync('go', ['env', 'GOROOT'], { encoding: 'utf8' }).trim();
  const copy =
    'tar -C "$0" -ch --exclude=testdata --exclude=./src/cmd --exclude="*_test.go" --transform="s,^\\.,go," ' +
    './bin ./pkg ./src ./VERSION | docker cp - "$1":/';
  execFileSync('bash', ['-o', 'pipefail', '-c', copy, root, container]);
  docker('cp', `${writeFiles(temporaryFolder(), goTask.repo)}/.`, `${container}:/app`);
  const settings = ['ENV PATH=/bin:/go/bin GOROOT=/go GOTOOLCHAIN=local CGO_ENABLED=0', 'WORKDIR /app'];
  docker('commit', ...settings.flatMap((setting) => ['-c', setting]), container, GO_IMAGE);
  docker('rm', container);
}
