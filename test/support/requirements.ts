import { spawnSync } from 'node:child_process';

/** In a `before` hook: skips the suite and says why, or fails it in CI, where nothing may be skipped. */
export function requires(context: Mocha.Context, met: boolean, why: string): void {
  if (met) return;
  if (process.env.CI) throw new Error(`CI may not skip this suite: ${why}`);
  console.log(`    skipped: ${why}`);
  context.skip();
}

export function hasProgram(name: string): boolean {
  return spawnSync('sh', ['-c', 'command -v "$0"', name]).status === 0;
}
