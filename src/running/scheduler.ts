import type { Turn } from '../executors/executor.js';

/** What a run is expected to take, each as a share of the machine. */
export interface Resources {
  cpu: number;
  memory: number;
  /** The most memory that its limit allows. */
  memoryLimit: number;
}

export interface Job {
  /** Asked again whenever the job may start, since each finished run tells more. */
  resources(): Resources;
  /** Controls start before all other runs. */
  control: boolean;
  seconds: number;
  /** Wait until nothing else runs, and start nothing beside it. */
  alone?: boolean;
  /** Its work waits for its turn to begin, and so may be called while it is next in line. */
  awaitsTurn?: boolean;
}

interface QueuedJob {
  job: Job;
  /** Calls its work. */
  call(): void;
  /** Begins its turn. */
  start(): void;
  resources?: Resources;
  ranBesideOthers: boolean;
}

/** Shares that add up to one may round to a little more. */
const WHOLE = 1 + 1e-9;

/** Starts jobs as the machine has room: controls first, then the longest. One job always may run. */
export class Scheduler {
  readonly #jobs: number | undefined;
  readonly #waiting: QueuedJob[] = [];
  readonly #running = new Set<QueuedJob>();
  /** The one waiting job whose work has been called. */
  #early: QueuedJob | undefined;

  /** With `jobs`, that many run at once if memory allows. Without, as many as keep the processors busy. */
  constructor(jobs?: number) {
    this.#jobs = jobs;
  }

  async run<T>(job: Job, work: (turn: Turn) => Promise<T>): Promise<{ result: T; ranBesideOthers: boolean }> {
    const entry: QueuedJob = { job, call: () => {}, start: () => {}, ranBesideOthers: false };
    const started = new Promise<void>((start) => {
      entry.start = start;
    });
    await new Promise<void>((call) => {
      entry.call = call;
      // One that is set up already gives way only to a control.
      const stays = (other: QueuedJob): boolean =>
        !goesBefore(job, other.job) || (other === this.#early && !job.control);
      const place = this.#waiting.findLastIndex(stays);
      this.#waiting.splice(place + 1, 0, entry);
      this.#admit();
    });
    const end = (): void => {
      // Later, so that the job's owner can first withdraw or add runs in the light of its result.
      if (this.#running.delete(entry) || this.#leaveLine(entry)) setImmediate(() => this.#admit());
    };
    try {
      return { result: await work({ begin: () => started, end }), ranBesideOthers: entry.ranBesideOthers };
    } finally {
      end();
    }
  }

  /** Whether the job would start at once, with no other in line. */
  isIdleFor(job: Job): boolean {
    return this.#waiting.length === 0 && this.#hasRoomFor({ job, resources: job.resources() });
  }

  /** Nothing overtakes the first in line, so a large job is never starved. */
  #admit(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      next.resources = next.job.resources();
      if (!this.#hasRoomFor(next)) {
        this.#callEarly(next);
        return;
      }
      this.#leaveLine(next);
      this.#running.add(next);
      if (this.#running.size > 1) for (const entry of this.#running) entry.ranBesideOthers = true;
      next.call();
      next.start();
    }
  }

  #callEarly(entry: QueuedJob): void {
    if (this.#early || !entry.job.awaitsTurn || [...this.#running].some(({ job }) => job.alone)) return;
    this.#early = entry;
    entry.call();
  }

  /** Returns whether it was in line. */
  #leaveLine(entry: QueuedJob): boolean {
    if (this.#early === entry) this.#early = undefined;
    const place = this.#waiting.indexOf(entry);
    if (place >= 0) this.#waiting.splice(place, 1);
    return place >= 0;
  }

  #hasRoomFor(entry: Pick<QueuedJob, 'job' | 'resources'>): boolean {
    const together = [...this.#running, entry];
    if (together.length === 1) return true;
    if (together.some(({ job }) => job.alone)) return false;
    const shares = together.map(({ resources }) => resources as Resources);
    const total = (key: keyof Resources): number => shares.reduce((sum, resources) => sum + resources[key], 0);
    // There is always room for any one run to grow to its limit.
    const growth = Math.max(...shares.map(({ memory, memoryLimit }) => memoryLimit - memory));
    const processorsFree = this.#jobs === undefined ? total('cpu') <= WHOLE : together.length <= this.#jobs;
    return processorsFree && total('memory') + growth <= WHOLE;
  }
}

/** A job that needs the machine alone goes last, when waiting for it idles least. */
function goesBefore(job: Job, other: Job): boolean {
  if (!!job.alone !== !!other.alone) return !job.alone;
  return job.control === other.control ? job.seconds > other.seconds : job.control;
}
