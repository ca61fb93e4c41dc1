/** What a run is expected to take, each as a share of the machine. */
export interface Claim {
  cpu: number;
  memory: number;
  /** The most memory that its limit allows. */
  memoryLimit: number;
}

export interface Job {
  /** Asked again whenever the job may start, since each finished run tells more. */
  claim(): Claim;
  /** Controls start before all other runs. */
  control: boolean;
  seconds: number;
  /** Wait until nothing else runs, and start nothing beside it. */
  alone?: boolean;
}

interface Entry {
  job: Job;
  start(): void;
  claim?: Claim;
  hadCompany: boolean;
}

/** Shares that add up to one may round to a little more. */
const WHOLE = 1 + 1e-9;

/** Starts jobs as the machine has room: controls first, then the longest. One job always may run. */
export class Scheduler {
  readonly #jobs: number | undefined;
  readonly #waiting: Entry[] = [];
  readonly #running = new Set<Entry>();

  /** With `jobs`, that many run at once if memory allows. Without, as many as keep the processors busy. */
  constructor(jobs?: number) {
    this.#jobs = jobs;
  }

  /** The work may call `vacate` to give up its share of the machine before it ends. */
  async run<T>(job: Job, work: (vacate: () => void) => Promise<T>): Promise<{ result: T; hadCompany: boolean }> {
    const entry: Entry = { job, start: () => {}, hadCompany: false };
    await new Promise<void>((start) => {
      entry.start = start;
      const place = this.#waiting.findLastIndex((other) => !goesBefore(job, other.job));
      this.#waiting.splice(place + 1, 0, entry);
      this.#admit();
    });
    const vacate = (): void => {
      // Later, so that the job's owner can first withdraw or add runs in the light of its result.
      if (this.#running.delete(entry)) setImmediate(() => this.#admit());
    };
    try {
      return { result: await work(vacate), hadCompany: entry.hadCompany };
    } finally {
      vacate();
    }
  }

  /** Nothing overtakes the first in line, so a large job is never starved. */
  #admit(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      next.claim = next.job.claim();
      if (!this.#hasRoomFor(next)) return;
      this.#waiting.shift();
      this.#running.add(next);
      if (this.#running.size > 1) for (const entry of this.#running) entry.hadCompany = true;
      next.start();
    }
  }

  #hasRoomFor(entry: Entry): boolean {
    const together = [...this.#running, entry];
    if (together.length === 1) return true;
    if (together.some(({ job }) => job.alone)) return false;
    const claims = together.map(({ claim }) => claim as Claim);
    const total = (key: keyof Claim): number => claims.reduce((sum, claim) => sum + claim[key], 0);
    // There is always room for any one run to grow to its limit.
    const growth = Math.max(...claims.map(({ memory, memoryLimit }) => memoryLimit - memory));
    const processorsFree = this.#jobs === undefined ? total('cpu') <= WHOLE : together.length <= this.#jobs;
    return processorsFree && total('memory') + growth <= WHOLE;
  }
}

/** A job that needs the machine alone goes last, when waiting for it idles least. */
function goesBefore(job: Job, other: Job): boolean {
  if (!!job.alone !== !!other.alone) return !job.alone;
  return job.control === other.control ? job.seconds > other.seconds : job.control;
}
