import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { bubblewrapExecutor } from '../../src/executors/bubblewrap/index.js';
import { processExecutor } from '../../src/executors/process.js';
import { openShell } from '../../src/experiments/shell.js';
import { shellQuote } from '../../src/support/text.js';
import { MAIN, rescore } from '../support/cli.js';
import { docker, requiresDocker, TEST_IMAGE } from '../support/docker.js';
import { writeFiles } from '../support/files.js';
import { hasProgram, requires } from '../support/requirements.js';
import { loosening, reworded, Scenario } from '../support/scenario.js';

async function ingested(s = new Scenario()): Promise<Scenario> {
  await s
    .trial('reworded', reworded)
    .finding('wording', loosening)
    .use(() => {});
  return s;
}

const scenarios: Record<string, (context: Mocha.Context) => Promise<Scenario>> = {
  process: () => ingested(),
  async bubblewrap(context) {
    const { available, detail } = await bubblewrapExecutor().check();
    requires(context, available, detail);
    return ingested();
  },
  docker(context) {
    requiresDocker(context);
    const image = 'rescore-test-shell:1';
    const s = new Scenario({ toml: { environment: { docker_image: image } } });
    const Dockerfile = `FROM ${TEST_IMAGE}\nWORKDIR /app\nCOPY repo /app\n`;
    docker('build', '-q', '-t', image, writeFiles(path.join(s.tasks, 'adder/environment'), { Dockerfile }));
    return ingested(s);
  },
};

for (const [executor, scenario] of Object.entries(scenarios)) {
  describe(`a shell under ${executor}`, () => {
    let s: Scenario;
    const args = [MAIN, 'shell', 'reworded', '--executor', executor];
    before(async function () {
      requires(this, hasProgram('script'), 'script, of util-linux, is not installed');
      s = await scenario(this);
    });

    it("runs a command on the submission and a finding's tests, with its input, errors and exit code", () => {
      const line = 'grep -ho "not a number" src/*; grep -o "message, .*/" test/*; cat; echo "$1" >&2; exit 7';
      const command = ['--finding', 'wording', '--', 'bash', '-c', line, '--json', 'two words'];
      const options = { cwd: s.workspace, input: 'typed\n', encoding: 'utf8' } as const;
      const { status, stdout, stderr } = spawnSync(process.execPath, [...args, ...command], options);
      assert.deepEqual([status, stdout], [7, 'not a number\nmessage, /\\S/\ntyped\n']);
      assert.match(stderr, /^two words$/m);
    });

    it('is interactive on a terminal, where an interrupt stops a command and not the shell', async () => {
      const line = [process.execPath, ...args].map(shellQuote).join(' ');
      const env = { ...process.env, HOME: s.workspace };
      const child = spawn('script', ['-qec', `exec ${line}`, '/dev/null'], { cwd: s.workspace, env });
      const replies: [RegExp, string][] = [
        // The command itself says that it has begun: an interrupt that comes as it is being started can be lost.
        [/[#$] $/, 'echo began-$((1 + 1)) > began; cat began -\n'],
        [/began-2/, '\x03'],
        [/[#$] $/, '[ -t 0 ] && [ -f test/lib.test.mjs ] && exit 5\n'],
      ];
      let seen = '';
      child.stdout.on('data', (chunk) => {
        seen += chunk;
        if (!replies[0]?.[0].test(seen)) return;
        seen = '';
        child.stdin.write(replies.shift()?.[1]);
      });
      assert.deepEqual([(await once(child, 'exit'))[0], replies], [5, []], seen);
    });
  });
}

describe('a shell', () => {
  it('is refused by an executor that has none', async () => {
    const executor = {
      ...processExecutor,
      name: 'plain',
      prepare: async (environment) => ({ ...(await processExecutor.prepare(environment)), attach: undefined }),
    };
    const attachment = { output: new PassThrough(), errors: new PassThrough() };
    const opening = (await ingested()).use((audit) => openShell(audit, 'reworded', { executor, attachment }));
    await assert.rejects(opening, /The plain executor has no shell/);
  });

  it('does not start where the submission does not apply', async () => {
    const work = '--- a/src/lib.mjs\n+++ b/src/gone.mjs\n@@ -5,2 +5,2 @@\n-other\n-lines\n+new\n+lines\n';
    const s = await ingested(new Scenario().trial('stale', {}, { work }));
    const { status, stdout, stderr } = rescore(s.workspace, ['shell', 'stale', '--executor', 'process', '--', 'ls']);
    assert.deepEqual([status, stdout], [125, '']);
    assert.match(stderr, /The submission does not apply/);
  });
});
