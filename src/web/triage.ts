import { type ChildProcess, fork } from 'node:child_process';
import os from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { pluginFiles } from '../plugins/loaded.js';
import type { FailureGroup, Suggestion } from '../review/suggestion.js';
import { readTriaged } from '../review/triage-cache.js';
import { resultOf } from '../review/triage-result.js';
import type { Audit } from '../store/audit.js';
import type { TriageResult } from '../triage/index.js';

/** What the queue needs of a task's triage. */
export interface TaskGroups {
  task: string;
  groups: Pick<FailureGroup, 'title' | 'trials'>[];
  rules: Pick<Suggestion, 'trial' | 'rule'>[];
}

/** Triages every task in a process of its own, so that no key press waits for it. The task in view goes first. */
export class BackgroundTriage {
  readonly #audit: Audit;
  readonly #results = new Map<string, TriageResult>();
  /** A task's later entry replaces its earlier one. */
  readonly #announced: TaskGroups[] = [];
  /** The tasks still to triage, in order, each with the callbacks that wait for its result. */
  #due: { task: string; waiting: ((result: TriageResult) => void)[] }[] = [];
  #worker: ChildProcess | undefined;

  constructor(audit: Audit) {
    this.#audit = audit;
  }

  get left(): number {
    return this.#due.length;
  }

  /** Queues the tasks that are not yet queued or triaged. */
  include(tasks: Iterable<string>): void {
    const known = new Set([...this.#results.keys(), ...this.#due.map(({ task }) => task)]);
    for (const task of [...tasks].filter((one) => !known.has(one))) {
      this.#due.push({ task, waiting: [] });
      // The cached result of an earlier triage is shown meanwhile, so that the queue opens in its final order.
      this.#announce(task, resultOf(task, readTriaged(this.#audit, task)));
    }
    if (!this.#worker) this.#next();
  }

  /** A triage that is under way began too early to count. */
  renew(task: string): void {
    this.#results.delete(task);
    if (this.#due[0]?.task === task) this.#due.splice(1, 0, { task, waiting: [] });
    else this.include([task]);
  }

  of(task: string): Promise<TriageResult> {
    const result = this.#results.get(task);
    if (result) return Promise.resolve(result);
    this.include([task]);
    return new Promise((resolve) => {
      const index = this.#due.findLastIndex((turn) => turn.task === task);
      this.#due[index]?.waiting.push(resolve);
      // The first is under way.
      if (index > 1) this.#due.splice(1, 0, ...this.#due.splice(index, 1));
    });
  }

  groupsSince(known: number): TaskGroups[] {
    return this.#announced.slice(known);
  }

  stop(): void {
    this.#due = [];
    this.#next();
  }

  #announce(task: string, { groups, suggestions }: Omit<TriageResult, 'warnings'>): void {
    const entry = {
      task,
      groups: groups.map(({ title, trials }) => ({ title, trials })),
      rules: suggestions.map(({ trial, rule }) => ({ trial, rule })),
    };
    const earlier = this.#announced.findLast((one) => one.task === task) ?? { task, groups: [], rules: [] };
    if (!isDeepStrictEqual(entry, earlier)) this.#announced.push(entry);
  }

  #next(): void {
    const [turn] = this.#due;
    if (turn) {
      this.#worker ??= this.#spawn();
      this.#worker.send(turn.task);
    } else {
      this.#worker?.kill();
      this.#worker = undefined;
    }
  }

  #finish(result: TriageResult): void {
    const turn = this.#due.shift();
    if (turn) {
      if (!this.#due.some(({ task }) => task === turn.task)) this.#results.set(turn.task, result);
      this.#announce(turn.task, result);
    }
    for (const resolve of turn?.waiting ?? []) resolve(result);
    this.#next();
  }

  #spawn(): ChildProcess {
    const { workspace, name } = this.#audit.paths;
    const args = [workspace, name, ...pluginFiles()];
    const worker = fork(new URL('./triage-worker.js', import.meta.url), args, { stdio: 'ignore' });
    const lost = (): void => {
      if (worker !== this.#worker) return;
      this.#worker = undefined;
      this.#finish({ suggestions: [], groups: [], warnings: ['Triage stopped. Run "rescore triage" to see why.'] });
    };
    if (worker.pid) os.setPriority(worker.pid, os.constants.priority.PRIORITY_LOW);
    return worker
      .on('message', (result) => worker === this.#worker && this.#finish(result as TriageResult))
      .on('error', lost)
      .on('exit', lost);
  }
}
