import fs from 'node:fs';
import path from 'node:path';
import { RULES_VERSION } from '../../assessment/inputs.js';
import { isPacked, unpack } from '../../ingest/unpack.js';
import { withheldPoints, withheldText } from '../../overview/withheld.js';
import { MissingPlugin, requirePlugins } from '../../plugins/loaded.js';
import { type Scores, scoresOf } from '../../scoring/score.js';
import { STATISTICS_VERSION } from '../../scoring/statistics/interval.js';
import { hexOf } from '../../support/digest.js';
import { listFolder, readInside } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { scratchFolder } from '../../support/leftovers.js';
import { count, sample } from '../../support/text.js';
import { compareCells } from './cells.js';
import { type CheckedFiles, checkFiles } from './files.js';
import { MANIFEST } from './format.js';
import { type LoadedBundle, loadBundle } from './load.js';
import { reassess } from './reassess.js';
import type { ReplayOptions } from './rerun.js';
import { claimedTables } from './tables.js';
import type { Verification } from './verification.js';

export interface VerifyOptions {
  /** The digest that the report prints. */
  digest?: string;
  /** Also execute the receipts anew. */
  rerun?: ReplayOptions;
}

/** Checks a bundle's files, applies the rules to its receipts, and recomputes every cell. It needs no workspace. */
export async function verifyBundle(bundle: string, options: VerifyOptions = {}): Promise<Verification> {
  if (!fs.existsSync(bundle)) throw new UserError(`${bundle} does not exist. Name the folder "bundle" of a report.`);
  const scratch = scratchFolder('verify');
  try {
    const problems: string[] = [];
    const folder = isPacked(bundle) ? await unpacked(path.resolve(bundle), scratch, problems) : path.resolve(bundle);
    const checked = checkFiles(folder);
    const [digest, files] = [checked.digest, checked.names.size];
    problems.push(...checked.problems);
    if (options.digest !== undefined && hexOf(options.digest.trim()) !== hexOf(digest))
      problems.push(`its digest is not ${options.digest}`);
    const result: Verification = { ok: false, digest, files, cells: 0, executed: 0, rows: [], problems, notes: [] };
    if (problems.length === 0) await checkContent(folder, checked, scratch, options, result);
    return { ...result, ok: problems.length === 0 };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function unpacked(file: string, scratch: string, problems: string[]): Promise<string> {
  const root = await unpack(file, scratch, ({ reason, place }) => problems.push(`${place}: ${reason}`));
  const [only, ...others] = listFolder(root);
  return only && others.length === 0 && only.name !== MANIFEST ? path.join(root, only.name) : root;
}

async function checkContent(
  folder: string,
  checked: CheckedFiles,
  scratch: string,
  options: VerifyOptions,
  result: Verification,
): Promise<void> {
  let loaded: LoadedBundle | undefined;
  try {
    let state: ReturnType<typeof reassess>;
    let scores: Scores;
    try {
      // A rerun opens the index a second time.
      loaded = await loadBundle(folder, checked, path.join(scratch, 'claims'), { inMemory: !options.rerun });
      requirePlugins('The bundle', loaded.summary.plugins);
      state = reassess(loaded, result);
      scores = scoresOf(loaded.audit, state);
      for (const [name, table] of Object.entries(claimedTables(state, scores)))
        compareCells(name, readInside(folder, name), table, loaded.olderRules, result);
    } catch (error) {
      // That is no fault of the bundle.
      if (error instanceof MissingPlugin) throw error;
      // A bundle is a stranger's input: one that cannot be read through has failed the check.
      result.problems.push(messageOf(error));
      return;
    }
    if (loaded.olderRules) {
      const judged = `It was written under version ${loaded.summary.rules ?? 1} of the rules, and is judged by today's, version ${RULES_VERSION}.`;
      if (result.problems.length === 0) result.notes.push(judged);
      else result.problems.unshift(judged, ...withheldPoints(loaded.audit, state).map(withheldText));
    }
    const { rows, notes, changed } = scores;
    const { policy, altered, statistics = 1 } = loaded.summary;
    result.rows = rows;
    result.notes.push(...notes);
    if (changed.length > 0) result.notes.push(`A change needed ${count(policy.repeats, 'agreeing run')}.`);
    if (statistics < STATISTICS_VERSION)
      result.notes.push(
        'Its counts were recomputed. The intervals and tests of its report came from an earlier method.',
      );
    if (altered.length > 0)
      result.notes.push(`The submissions of ${sample(altered)} were damaged, and were not rerun.`);
    if (options.rerun && result.problems.length === 0) {
      const { rerunBundle } = await import('./rerun.js');
      await rerunBundle(loaded, state, path.join(scratch, 'anew'), options.rerun, result);
    } else result.notes.push('Nothing was executed: the receipts are taken at their word. --rerun makes them anew.');
  } finally {
    loaded?.audit.close();
  }
}
