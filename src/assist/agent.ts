import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { scratchFolder } from '../support/leftovers.js';
import { answerSchema } from './answer.js';
import type { Evidence } from './evidence.js';

export interface Question {
  trial: string;
  prompt: string;
  evidence: Evidence;
}

export interface AgentOptions {
  /** Run by the shell, in the current folder and with the auditor's environment. */
  command: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

export type Reply = { output: string } | { failure: string };

const OUTPUT_BYTES = 4 * 1024 * 1024;
const ERROR_CHARACTERS = 500;

/** The evidence goes by standard input and by files, so that none of it is ever part of a command line. */
export async function askAgent({ trial, prompt, evidence }: Question, options: AgentOptions): Promise<Reply> {
  const folder = scratchFolder('assist');
  const written = (name: string, content: string): string => {
    fs.writeFileSync(path.join(folder, name), content);
    return path.join(folder, name);
  };
  try {
    const env = {
      ...process.env,
      RESCORE_TRIAL: trial.replaceAll('\0', ''),
      RESCORE_PROMPT_FILE: written('prompt.txt', prompt),
      RESCORE_EVIDENCE_FILE: written('evidence.json', JSON.stringify(evidence)),
      RESCORE_SCHEMA_FILE: written('schema.json', JSON.stringify(answerSchema)),
    };
    return await run(prompt, env, options);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function run(input: string, env: NodeJS.ProcessEnv, options: AgentOptions): Promise<Reply> {
  const { command, timeoutSeconds, signal } = options;
  signal?.throwIfAborted();
  // Its own process group, so that all it starts can be ended together.
  const child = spawn(command, { shell: true, env, detached: process.platform !== 'win32' });
  const kill = (): void => {
    try {
      if (child.pid) process.kill(process.platform === 'win32' ? child.pid : -child.pid, 'SIGKILL');
    } catch {
      // The group has ended already.
    }
  };
  let stopped: string | undefined;
  const stop = (why: string): void => {
    stopped ??= why;
    kill();
  };
  const chunks: Buffer[] = [];
  let [bytes, errors] = [0, ''];
  child.stdout.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > OUTPUT_BYTES) stop(`the command printed more than ${OUTPUT_BYTES} bytes`);
    else chunks.push(chunk);
  });
  child.stderr.on('data', (chunk: Buffer) => {
    errors = (errors + chunk).slice(-ERROR_CHARACTERS);
  });
  // A command that reads the files may never read its input.
  child.stdin.on('error', () => {}).end(input);
  const closed = new Promise((resolve) => child.once('close', resolve));
  const timer = setTimeout(() => stop(`the command gave no answer in ${timeoutSeconds} s`), timeoutSeconds * 1000);
  signal?.addEventListener('abort', kill);
  try {
    const [code, killedBy] = await once(child, 'exit');
    clearTimeout(timer);
    // A process that it left running could hold the pipes open for ever.
    await Promise.race([closed, delay(2000, undefined, { ref: false })]);
    if (code !== 0) signal?.throwIfAborted();
    if (stopped) return { failure: stopped };
    if (code === 0) return { output: Buffer.concat(chunks).toString() };
    const ending = code === null ? `was ended by ${killedBy}` : `exited with ${code}`;
    return { failure: `the command ${ending}${errors.trim() ? `: ${errors.trim()}` : ''}` };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', kill);
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
  }
}
