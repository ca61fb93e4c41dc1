import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { RunSpec } from '../../audit/run.js';
import { unlessMissing } from '../../support/disk.js';
import { codeOf } from '../../support/errors.js';
import { limits } from '../../support/limits.js';
import type { UsageReading } from '../usage.js';

/** In version 2 there is no `cpuacct`, and every group counts its processor time. */
const CONTROLLERS = ['memory', 'pids', 'cpu', 'cpuacct'] as const;
const CPU_PERIOD = 100_000;
const LEAST_CPU_QUOTA = 1000;

export type Controller = (typeof CONTROLLERS)[number];

/** Where this user may make control groups, for each controller that allows it. */
export interface CgroupParents {
  version: 1 | 2;
  folders: Partial<Record<Controller, string>>;
}

export function findCgroupParents(mount = '/sys/fs/cgroup', membership = '/proc/self/cgroup'): CgroupParents {
  const own = textOf(membership)
    .split('\n')
    .map((line) => /^\d+:([^:]*):(.*)$/.exec(line) ?? [])
    .map(([, names, group]) => ({ names: names?.split(',') ?? [], group: group ?? '/' }));
  const groupOf = (name: string): string => own.find(({ names }) => names.includes(name))?.group ?? '/';
  const version = fs.existsSync(path.join(mount, 'cgroup.controllers')) ? 2 : 1;
  if (version === 1) {
    const folders = CONTROLLERS.map((name) => [name, path.join(mount, name, groupOf(name))] as const);
    return { version, folders: Object.fromEntries(folders.filter(([, folder]) => mayManage(folder))) };
  }
  // In version 2 a group with processes cannot limit groups below it, so runs go beside this process's own.
  const parent = path.join(mount, path.posix.dirname(groupOf('')));
  const enabled = mayManage(parent) ? textOf(path.join(parent, 'cgroup.subtree_control')).split(/\s/) : [];
  const usable = CONTROLLERS.filter((name) => enabled.includes(name));
  return { version, folders: Object.fromEntries(usable.map((name) => [name, parent])) };
}

/** The control groups of one run. */
export class Cgroup {
  readonly #version: 1 | 2;
  readonly #folders: Map<Controller, string>;

  constructor({ version, folders }: CgroupParents, name: string) {
    this.#version = version;
    this.#folders = new Map(
      Object.entries(folders).map(([key, parent]) => [key as Controller, path.join(parent, name)]),
    );
  }

  /** Returns the files to which a process writes 0 to join. */
  create({ memoryMb, cpus }: Pick<RunSpec, 'memoryMb' | 'cpus'>): string[] {
    const folders = [...new Set(this.#folders.values())];
    // Two controllers can be one folder under two names.
    for (const folder of folders) fs.mkdirSync(folder, { recursive: true });
    const old = this.#version === 1;
    this.#set('pids', 'pids.max', limits.runProcesses);
    if (memoryMb) {
      const bytes = Math.round(memoryMb * 1024 * 1024);
      this.#set('memory', old ? 'memory.limit_in_bytes' : 'memory.max', bytes);
      this.#setIfAllowed('memory', old ? 'memory.memsw.limit_in_bytes' : 'memory.swap.max', old ? bytes : 0);
    }
    if (cpus) {
      const quota = Math.max(LEAST_CPU_QUOTA, Math.round(cpus * CPU_PERIOD));
      this.#setIfAllowed('cpu', old ? 'cpu.cfs_quota_us' : 'cpu.max', old ? quota : `${quota} ${CPU_PERIOD}`);
    }
    // Moving one thread, through `tasks`, spares a kernel lock that takes tens of milliseconds.
    return folders.map((folder) => path.join(folder, old ? 'tasks' : 'cgroup.procs'));
  }

  ranOutOfMemory(): boolean {
    return /^oom_kill [1-9]/m.test(this.#get('memory', this.#version === 1 ? 'memory.oom_control' : 'memory.events'));
  }

  /** Undefined where the kernel does not tell. The memory is the peak, with the file cache. */
  used(): UsageReading | undefined {
    const old = this.#version === 1;
    const cpuNanoseconds = old
      ? Number(this.#get('cpuacct', 'cpuacct.usage'))
      : 1000 * Number(/^usage_usec (\d+)/m.exec(this.#get('memory', 'cpu.stat'))?.[1]);
    const memoryBytes = Number(this.#get('memory', old ? 'memory.max_usage_in_bytes' : 'memory.peak'));
    return cpuNanoseconds > 0 && memoryBytes > 0 ? { cpuNanoseconds, memoryBytes } : undefined;
  }

  /** A control group can be removed only after its last process has ended. */
  async remove(): Promise<void> {
    for (const folder of new Set(this.#folders.values())) {
      for (let pause = 5; pause < 10_000; pause *= 2) {
        const error = await fs.promises.rmdir(folder).catch(codeOf);
        if (error !== 'EBUSY') break;
        await delay(pause);
      }
    }
  }

  #get(controller: Controller, file: string): string {
    const folder = this.#folders.get(controller);
    return folder ? textOf(path.join(folder, file)) : '';
  }

  #set(controller: Controller, file: string, value: number | string): void {
    const folder = this.#folders.get(controller);
    if (folder) fs.writeFileSync(path.join(folder, file), String(value));
  }

  #setIfAllowed(controller: Controller, file: string, value: number | string): void {
    try {
      this.#set(controller, file, value);
    } catch {
      // The kernel does not account for swap or bandwidth, or a parent's limit is already tighter.
    }
  }
}

function textOf(file: string): string {
  return unlessMissing(() => fs.readFileSync(file, 'utf8')) ?? '';
}

function mayManage(folder: string): boolean {
  try {
    for (const target of [folder, path.join(folder, 'cgroup.procs')]) fs.accessSync(target, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
