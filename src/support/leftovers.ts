import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { digestOf, shortDigest } from './digest.js';
import { codeOf } from './errors.js';

// Unfinished files and scratch folders are named after their process, so that those of a killed process can be found.

/** Linux gives its first namespace this number. */
const MACHINE_PID_NAMESPACE = 0xeffffffc;

/**
 * Names the processes whose ids this one can check. Containers may share a host name, a temporary folder or an engine,
 * and yet each number their own processes.
 */
export const PID_SCOPE = [os.hostname(), attempt(() => fs.statSync('/proc/self/ns/pid').ino)]
  .filter((part) => part !== undefined && part !== MACHINE_PID_NAMESPACE)
  .join('/');

const THIS_SCOPE = shortDigest(digestOf(PID_SCOPE)).slice(0, 6);
const UNFINISHED = /\.([0-9a-f]{6})-(\d+)-[0-9a-f]{8}\.partial$/;
/** There is no way to check whether a process of another scope is alive, so its files are removed by age. */
const ABANDONED_AFTER_MS = 7 * 24 * 60 * 60 * 1000;

const cleared = new Set<string>();

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** A new path in `folder` for work in progress. The first call for a folder clears what killed commands left there. */
export function unfinishedPath(folder: string, stem = ''): string {
  if (!cleared.has(folder)) clearLeftovers(folder);
  return path.join(folder, `${stem}.${THIS_SCOPE}-${process.pid}-${randomUUID().slice(0, 8)}.partial`);
}

/** A new, private, temporary folder. The caller removes it, or a later command does. */
export function scratchFolder(purpose: string): string {
  const folder = unfinishedPath(fs.realpathSync(os.tmpdir()), `rescore-${purpose}`);
  fs.mkdirSync(folder, { mode: 0o700 });
  return folder;
}

/** Removes what killed commands left unfinished in a folder, and says how many things that was. It never fails. */
export function clearLeftovers(folder: string): number {
  cleared.add(folder);
  const names = attempt(() => fs.readdirSync(folder)) ?? [];
  return names.filter((name) => attempt(() => removeIfAbandoned(path.join(folder, name)))).length;
}

function removeIfAbandoned(file: string): boolean {
  const [, scope, pid] = UNFINISHED.exec(file) ?? [];
  if (!scope) return false;
  const { uid, mtimeMs } = fs.lstatSync(file);
  const abandoned = scope === THIS_SCOPE ? !isRunning(Number(pid)) : Date.now() - mtimeMs > ABANDONED_AFTER_MS;
  if (!abandoned || uid !== (process.getuid?.() ?? uid)) return false;
  fs.rmSync(file, { recursive: true, force: true });
  return true;
}

/** Undefined if the work throws. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
