import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { MAIN } from '../support/cli.js';

/** A heap of 256 MiB, 1 GiB of all data, and a minute of processor time. */
const CAPS = 'ulimit -t 60; ulimit -d 1048576 2>/dev/null; exec "$0" --max-old-space-size=256 "$@"';

/** Runs the command under the caps. It must end as expected, with no stack and nothing for a terminal to act on. */
export function capped(cwd: string, args: string[], expectedStatus: number): string {
  const { status, signal, stdout, stderr } = spawnSync('bash', ['-c', CAPS, process.execPath, MAIN, ...args], {
    cwd,
    env: { ...process.env, RESCORE_REVIEWER: 'first', NO_COLOR: '1' },
    encoding: 'utf8',
    timeout: 110_000,
  });
  const output = stdout + stderr;
  assert.deepEqual([status, signal], [expectedStatus, null], output.slice(0, 3000));
  assert.doesNotMatch(output, /^\s+at .*:\d+:\d+\)?$/m);
  assert.doesNotMatch(output, /(?![\n\t])[\p{Cc}\u202e]/u);
  return output;
}
