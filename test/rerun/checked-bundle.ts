import assert from 'node:assert/strict';
import path from 'node:path';
import { verifyBundle } from '../../src/index.js';
import { deriveState } from '../../src/scoring/state.js';
import { writeBundle } from '../support/bundle.js';
import { temporaryFolder } from '../support/files.js';

/** Writes an audit's bundle, which must verify, also with its runs made anew on `tasks`. Returns its folder. */
export async function checkedBundle(audit, tasks: string): Promise<string> {
  const folder = path.join(temporaryFolder(), 'bundle');
  await writeBundle(audit, await deriveState(audit), folder);
  const rerun = { tasks, executor: 'process', jobs: 2, settingsFrom: { workspace: audit.paths.workspace } };
  const { problems, executed, notes } = await verifyBundle(folder, { rerun });
  assert.deepEqual(problems, []);
  assert.doesNotMatch(notes.join('\n'), /earlier method/);
  assert.ok(executed > 0, 'nothing was run anew');
  return folder;
}
