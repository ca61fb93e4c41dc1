import { codeOf } from '../support/errors.js';

/** Whether the command that made a sandbox or a Job still lives, and so will clear it itself. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}
