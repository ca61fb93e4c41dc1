import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { MAIN } from '../support/cli.js';
import { temporaryFolder } from '../support/files.js';

/** The example's archive, with none of its tags or findings. */
export function untaggedExample(): string {
  const workspace = temporaryFolder();
  for (const part of ['archives/example', 'audits/example/audit.toml']) {
    const from = fileURLToPath(new URL(`../../${part}`, import.meta.url));
    fs.cpSync(from, path.join(workspace, part), { recursive: true });
  }
  return workspace;
}

/** The protocol's own client, on the built command. */
export async function connectAgent(workspace: string, flags = ['--executor', 'process']) {
  const client = new Client({ name: 'test', version: '1' });
  const [protocolErrors, progress]: [Error[], string[]] = [[], []];
  client.onerror = (error) => {
    // The client handles an answer before the progress that it read along with it, and then no longer knows the token.
    if (!error.message.includes('progress notification for an unknown token')) protocolErrors.push(error);
  };
  const args = [MAIN, 'mcp', '--reviewer', 'robot', ...flags];
  const env = process.env as Record<string, string>;
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: workspace, env, stderr: 'ignore' }),
  );
  const answer = async (name: string, input: object, isError: boolean): Promise<string> => {
    const result = await client.callTool({ name, arguments: { ...input } }, undefined, {
      timeout: 110_000,
      onprogress: ({ message }) => progress.push(message ?? ''),
    });
    const [{ text }] = result.content as [{ text: string }];
    assert.equal(result.isError ?? false, isError, text);
    return text;
  };
  return {
    client,
    protocolErrors,
    progress,
    call: (name: string, input: object = {}) => answer(name, input, false),
    refusal: (name: string, input: object = {}) => answer(name, input, true),
  };
}

export type Agent = Awaited<ReturnType<typeof connectAgent>>;

export const TRIAL = 'port-parser__heron';
export const QUOTES = ['throws an error that says what is wrong'];
export const anyWording = (to = '/\\S/') => [
  { kind: 'replace', file: 'hidden/test/lib.test.mjs', old: '/invalid/i', new: to },
];
export const DRAFT = { task: 'port-parser', name: 'wording', title: 'Unstated wording', kind: 'defect' };
