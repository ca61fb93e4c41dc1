// Shared by the end-to-end tests of the gate.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { deriveState } from '../../src/scoring/state.js';
import { digestOf } from '../../src/support/digest.js';
import { writeBundle } from './bundle.js';
import { readFiles, temporaryFolder, writeFiles } from './files.js';
import { reworded, Scenario } from './scenario.js';
import type { TaskSpec } from './synthetic/benchmark.js';

/** A task whose hidden file ends in these lines, where `assert` and `lib` are in scope. */
export function withTests(...lines: string[]): Pick<TaskSpec, 'hidden'> {
  const head = ["import assert from 'node:assert/strict';", "import * as lib from '../src/lib.mjs';"];
  return { hidden: { 'test/lib.test.mjs': `${[...head, ...lines].join('\n')}\n` } };
}

export const ADDS = "test('adds', () => assert.equal(lib.sum, 5));";
export const WARNS = "test('warns', () => assert.match(lib.message, /invalid/));";

/** A correction that is regraded, and accepts any wording. */
export const dropping = { steps: [{ kind: 'drop-test', id: 'warns' }] };

/** A scenario with one failure tagged defect, which a loosening of the wording turns into a pass. */
export async function withDefect(task: Partial<TaskSpec> = {}, repeats = 1): Promise<Scenario> {
  const s = new Scenario(task).set('policy', `repeats = ${repeats}`).trial('reworded', reworded);
  await s.tag('reworded', 'defect');
  return s;
}

/** Checks the first finding's state, the outcomes that changed, and what its problems and notes say. */
export async function assertStanding(s: Scenario, state: string, changed: string[], said?: RegExp): Promise<void> {
  const scores = await s.score();
  const [finding] = scores.findings;
  const text = [...finding.problems, ...finding.notes].join('\n');
  const actual = [finding.state, scores.changed.map(({ trial }) => trial)];
  assert.deepEqual(actual, [state, changed], `${JSON.stringify(actual)}: ${text}`);
  if (said) assert.match(text, said);
}

export async function bundleOf(s: Scenario, options = {}) {
  const folder = path.join(temporaryFolder(), 'bundle');
  return { folder, ...(await s.use(async (audit) => writeBundle(audit, await deriveState(audit), folder, options))) };
}

/** What a forger would do after an edit. */
export function recomputeDigests(folder: string): void {
  const { version } = JSON.parse(fs.readFileSync(path.join(folder, 'manifest.json'), 'utf8'));
  const names = Object.keys(readFiles(folder)).filter((name) => name !== 'manifest.json');
  const files = Object.fromEntries(names.map((name) => [name, digestOf(fs.readFileSync(path.join(folder, name)))]));
  writeFiles(folder, { 'manifest.json': JSON.stringify({ version, files }) });
}
