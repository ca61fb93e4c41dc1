// A synthetic copy of DeepSWE's published results, and a local server for it that can be told to misbehave.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { readFiles } from './files.js';
import { reworded, Scenario } from './scenario.js';

export function rowOf(name: string, outcome: string, fields = {}) {
  return {
    trial_name: name,
    task_name: 'adder',
    config: 'toy_wren_1_max',
    model: 'wren-1',
    harness: 'toy-agent',
    reasoning_effort: 'max',
    outcome,
    passed: outcome === 'pass',
    included_in_score: outcome !== 'excluded_error',
    has_model_patch: false,
    verifier_files: [],
    ...fields,
  };
}

export const indexOf = (rows: object[]) => JSON.stringify({ scope: 'synthetic', n_trials: rows.length, rows });

let built: { tasks: string; rows: object[]; files: Record<string, string> } | undefined;

/** One pass, two failures and an excluded trial, with what the task's verifier really wrote for each. */
export function published() {
  if (built) return built;
  const scenario = new Scenario().trial('right').trial('reworded', reworded).trial('wrong', { sum: '6' });
  const files = {};
  const rows = Object.entries({ right: 'pass', reworded: 'fail', wrong: 'fail' }).map(([name, outcome]) => {
    const own = { ...readFiles(path.join(scenario.job, name)), 'agent/trajectory.json': '{"steps": []}' };
    for (const [file, content] of Object.entries(own)) files[`/files/${name}/${file}`] = content;
    const verifier_files = Object.keys(own).flatMap((file) => /^verifier\/(.+)/.exec(file)?.[1] ?? []);
    return rowOf(name, outcome, { has_model_patch: true, has_trajectory: true, verifier_files });
  });
  rows.push(rowOf('crashed', 'excluded_error', { error_category: 'verifier_timeout' }));
  built = { tasks: scenario.tasks, rows, files };
  return built;
}

type Fault = (response: http.ServerResponse, body: string) => void;

export const answer =
  (status: number, headers = {}): Fault =>
  (response) =>
    response.writeHead(status, headers).end('no');

export const cut: Fault = (response, body) => {
  response.writeHead(200, { 'content-length': Buffer.byteLength(body) });
  response.write(body.slice(0, body.length / 2), () => response.destroy());
};

export const stall: Fault = (response, body) => {
  response.writeHead(200, { 'content-length': Buffer.byteLength(body) }).write(body.slice(0, 5));
};

export class Site {
  readonly files: Record<string, string> = { ...published().files, '/v1.1/trials.json': indexOf(published().rows) };
  /** By path: what its next requests meet, in turn. */
  readonly faults: Record<string, Fault[]> = {};
  readonly requests: { path: string; at: number }[] = [];
  mostAtOnce = 0;
  origin = '';
  #open = 0;
  readonly #server = http.createServer(({ url = '' }, response) => {
    this.requests.push({ path: url, at: Date.now() });
    this.mostAtOnce = Math.max(this.mostAtOnce, ++this.#open);
    const body = this.files[url];
    const fault = this.faults[url]?.shift() ?? (body === undefined ? answer(404) : undefined);
    setTimeout(() => {
      this.#open--;
      if (fault) fault(response, body);
      else response.end(body);
    }, 5);
  });

  get url() {
    return `${this.origin}/v1.1/trials.json`;
  }

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${this.#server.address().port}`;
    this.files['/v1.1/release.json'] = JSON.stringify({
      artifact_base_url: this.origin,
      artifact_patterns: {
        model_patch: 'files/{trial_name}/artifacts/model.patch',
        trajectory: 'files/{trial_name}/agent/trajectory.json',
        verifier_output: 'files/{trial_name}/verifier/test-stdout.txt',
        verifier_file: 'files/{trial_name}/verifier/{file}',
      },
    });
    return this;
  }

  /** Saves the index, the release and the tasks, as an auditor might. */
  saveTo(folder: string) {
    for (const name of ['trials.json', 'release.json'])
      fs.writeFileSync(path.join(folder, name), this.files[`/v1.1/${name}`]);
    fs.cpSync(published().tasks, path.join(folder, 'tasks'), { recursive: true });
    return { archive: path.join(folder, 'trials.json'), tasks: path.join(folder, 'tasks') };
  }

  timesAsked(file: string): number {
    return this.requests.filter((request) => request.path === file).length;
  }

  stop(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
