import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { Duplex, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import type { RunOutput, RunSpec } from '../../audit/run.js';
import { accountOf } from '../accounts.js';
import { connectChild, onOwnTerminal, stdioFor } from '../attachment.js';
import { CappedLog } from '../capped-log.js';
import { fileSizeLimit, watchDisk } from '../disk-watch.js';
import type { Attachment } from '../executor.js';
import { collectOutput } from '../folders.js';
import { usageMeter } from '../usage.js';
import type { CgroupParents } from './cgroup.js';
import { layOut, type SandboxLayout } from './layout.js';
import { Scratch } from './scratch.js';

const ARGUMENTS_FD = 3;
const STATUS_FD = 4;
const JOIN_AND_START =
  'script=$1; shift; for file; do echo 0 > "$file" || exit; done; exec "$0" --args 3 bash -c "$script"';
const ISOLATION = [
  ...['user', 'pid', 'ipc', 'uts', 'cgroup-try'].map((namespace) => `--unshare-${namespace}`),
  ...['--disable-userns', '--die-with-parent', '--hostname', 'sandbox', '--cap-drop', 'ALL'],
];
/**
 * Tests expect root to bypass file permissions. These capabilities apply only to mounted files that the auditor owns.
 */
const ROOT_POWERS = ['DAC_OVERRIDE', 'FOWNER', 'CHOWN', 'NET_BIND_SERVICE'].flatMap((name) => [
  '--cap-add',
  `CAP_${name}`,
]);

export interface Machine {
  /** The path of bwrap. */
  program: string;
  cgroups: CgroupParents;
}

/** An extra writable folder, and a function that saves it from the host after a run that exits with 0. */
export interface KeptFolder {
  folder: string;
  keep(filled: string): Promise<void>;
}

export interface SandboxExtras {
  kept?: KeptFolder;
  attachment?: Attachment;
}

export async function runSandboxed(
  { program, cgroups }: Machine,
  layout: SandboxLayout,
  spec: RunSpec,
  signal?: AbortSignal,
  { kept, attachment }: SandboxExtras = {},
): Promise<RunOutput> {
  signal?.throwIfAborted();
  const scratch = new Scratch(cgroups);
  try {
    const output = path.join(scratch.folder, 'output');
    const args = [...ISOLATION, ...identityOf(layout, spec), ...layOut(layout, spec, scratch.folder, output)];
    if (!spec.network) args.push('--unshare-net');
    // A shell's terminal is not the auditor's, and job control needs it.
    if (attachment !== 'terminal') args.push('--new-session');
    const filled = path.join(scratch.folder, 'kept');
    if (kept) {
      fs.mkdirSync(filled);
      args.push('--bind', filled, kept.folder);
    }
    const ended = await execute(program, args, scratch, spec, signal, attachment);
    if (ended.ending === 'exited' && ended.exitCode === 0) await kept?.keep(filled);
    const files = collectOutput(output);
    const ending = !files && ended.ending === 'exited' ? 'output-too-large' : ended.ending;
    return { ...ended, ending, files: files ?? new Map() };
  } finally {
    // Unmounting an overlay flushes the whole disk, and the result need not wait for that.
    void scratch.remove();
  }
}

function identityOf({ system }: SandboxLayout, spec: RunSpec): string[] {
  const { uid, gid, home } = accountOf(spec.user ?? system.user ?? '0', system.accounts);
  const env = { HOME: home, ...system.env, ...spec.env, RESCORE_ROOT: '' };
  return [
    ...['--uid', String(uid), '--gid', String(gid), ...(uid === 0 ? ROOT_POWERS : []), '--clearenv'],
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}

async function execute(
  program: string,
  args: string[],
  scratch: Scratch,
  spec: RunSpec,
  signal?: AbortSignal,
  attachment?: Attachment,
): Promise<Omit<RunOutput, 'files'>> {
  // Arguments go through a pipe, where `ps` does not show the task's variables. A zero byte would start a new one.
  if (args.some((arg) => arg.includes('\0'))) throw new Error('a variable or a path of the task holds a zero byte');
  const script = `${attachment ? '' : 'exec 2>&1'}\n${fileSizeLimit()}\n${spec.script}`;
  const start = ['/bin/sh', '-c', JOIN_AND_START, program, script, ...scratch.cgroup.create(spec)];
  const [command = '', ...words] = attachment === 'terminal' ? onOwnTerminal(start) : start;
  const child = spawn(command, words, {
    // The sandbox's first process keeps this environment, where the run could read it.
    env: {},
    cwd: '/',
    detached: attachment !== 'terminal',
    stdio: [...stdioFor(attachment, 'pipe'), 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  const meter = usageMeter();
  const input = (child.stdio[ARGUMENTS_FD] as Duplex).on('error', () => {});
  input.end(['--json-status-fd', STATUS_FD, ...args, ''].join('\0'));
  const [log, complaints] = [new CappedLog(), new CappedLog(4096)];
  const drained = attachment
    ? connectChild(child, attachment)
    : Promise.all([log, complaints].map((kept, at) => finished((child.stdio[at + 1] as Readable).pipe(kept))));

  let stopped: RunOutput['ending'] | undefined;
  const stop = (ending: RunOutput['ending']) => (): void => {
    stopped ??= ending;
    try {
      // The relay of a terminal restores it, and ends the sandbox, unless it is killed outright.
      if (attachment === 'terminal') child.kill('SIGTERM');
      // Kill the whole process group: the sandbox's first process may not yet be set to die with its parent.
      else if (child.pid && child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has ended already.
    }
  };
  const abort = stop('killed');
  const timer = setTimeout(stop('timed-out'), spec.timeoutSeconds * 1000);
  const stopWatching = watchDisk(() => scratch.bytesWritten(), stop('out-of-disk'));
  signal?.addEventListener('abort', abort);
  try {
    const [status] = await Promise.all([text(child.stdio[STATUS_FD] as Readable), exited]);
    clearTimeout(timer);
    stopWatching();
    await drained;
    signal?.throwIfAborted();
    if (scratch.cgroup.ranOutOfMemory()) stopped ??= 'out-of-memory';
    const exitCode = child.exitCode ?? undefined;
    if (exitCode === undefined || exitCode === 137) stopped ??= 'killed';
    // bwrap reports an exit code only for a command that it started.
    if (!stopped && !status.includes('"exit-code"')) throw new Error(complaints.content().toString().trim());
    const used = scratch.cgroup.used();
    return { ending: stopped ?? 'exited', exitCode, log: log.content(), usage: used && meter(used) };
  } finally {
    clearTimeout(timer);
    stopWatching();
    signal?.removeEventListener('abort', abort);
    input.destroy();
  }
}
