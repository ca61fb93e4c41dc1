// What a command, or the page's server, uses of the processor and of memory.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';

export interface Used {
  seconds: number;
  mebibytes: number;
}

export interface Place {
  build: string;
  workspace: string;
}

export const REVIEWER = ['--reviewer', 'generator', '--reviewer-kind', 'model'];
const PIPES = ['ignore', 'pipe', 'pipe', 'pipe'] as const;

function nodeArguments({ build }: Place, args: string[]): string[] {
  return ['--import', path.join(import.meta.dirname, 'usage.mjs'), path.join(build, 'dist/cli/main.js'), ...args];
}

function usedIn(report: string): Used {
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(report);
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, mebibytes: maxRSS / 1024 };
}

export function usedBy(place: Place, args: string[]): Used {
  const options = { cwd: place.workspace, stdio: [...PIPES], encoding: 'utf8' as const, maxBuffer: 2 ** 30 };
  const { status, output } = spawnSync(process.execPath, nodeArguments(place, args), options);
  if (status !== 0) throw new Error(`${args.join(' ')} failed:\n${output[2]}${output[1]}`);
  return usedIn(output[3]);
}

/** Starts `rescore review`. `ask` makes one request of it. */
export async function startServer(place: Place) {
  const args = ['review', '--port', '0', ...REVIEWER];
  const server = spawn(process.execPath, nodeArguments(place, args), { cwd: place.workspace, stdio: [...PIPES] });
  const [link] = await once(createInterface(server.stdout), 'line');
  const { origin, hash } = new URL(link);
  const headers = { Authorization: `Bearer ${hash.replace('#token=', '')}`, Origin: origin, Connection: 'close' };
  const reports = createInterface(server.stdio[3] as Readable);
  const soFar = async (): Promise<Used> => {
    server.kill('SIGUSR2');
    return usedIn((await once(reports, 'line'))[0]);
  };
  const ask = async (route: string, body?: object): Promise<Used> => {
    const before = await soFar();
    const response = await fetch(`${origin}/api/${route}`, {
      headers,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    const answer = await response.text();
    if (!response.ok) throw new Error(answer);
    const after = await soFar();
    return { ...after, seconds: after.seconds - before.seconds };
  };
  return { ask, stop: () => server.kill() };
}
