import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../support/decode.js';
import { isFolder, readInside, walkFolders } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { stringAt } from '../../support/json.js';
import type { ReadContext } from '../format.js';
import { parsePythonJson } from '../shared/python-json.js';
import type { JobSummaries } from './job-summary.js';

/** A trial's folder, with its `result.json` as it is written and as it is parsed. */
export interface FoundTrial {
  location: string;
  name: string;
  content: Buffer;
  result: unknown;
}

const TRIAL_FOLDERS = ['verifier', 'agent', 'artifacts'];
const SET_ASIDE = ['.retry-attempts', '.excluded', '.sources'];

export function detect(root: string): boolean {
  if (!isFolder(root)) return false;
  for (const { folder, entries } of walkFolders(root, () => {})) {
    if (!entries.some((entry) => entry.name === 'result.json' && entry.isFile())) continue;
    if (namesTrial(root, folder, 'result.json')) return true;
  }
  return false;
}

/** Yields `take` of each trial. If `take` throws a `UserError`, the trial is reported and skipped. */
export function* findTrials<T>(
  { root, report }: ReadContext,
  summaries: JobSummaries,
  take: (found: FoundTrial) => T,
): Generator<T> {
  const skip = (reason: string, folder: string, error?: unknown): void =>
    report({ level: 'skipped', reason, place: folder || '.', detail: error ? messageOf(error) : undefined });

  for (const { folder, entries, prune } of walkFolders(root, (at, error) => skip('unreadable folder', at, error))) {
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    if (isSetAside(folder, summaries)) {
      prune();
      if (detect(path.join(root, folder))) skip('folder of trials that its job does not count', folder);
      continue;
    }
    if (has('task.toml')) {
      prune();
      continue;
    }
    // The agent could write anywhere in a trial's folder, so that folder is never searched for more trials. A folder of
    // jobs may happen to be called `agent` or `artifacts`.
    const holdsJobs = (name: string): boolean =>
      !has('result.json') && !has('config.json') && detect(path.join(root, folder, name));
    const looksLikeTrial = folder !== '' && TRIAL_FOLDERS.some((name) => has(name) && !holdsJobs(name));
    if (looksLikeTrial) prune();
    try {
      const content = has('result.json') ? readInside(root, path.posix.join(folder, 'result.json')) : undefined;
      const result = content && parsePythonJson(content, 'result.json');
      const name = stringAt(result, 'trial_name');
      if (content && name) {
        prune();
        yield take({ location: folder, name, content, result });
      } else if (
        looksLikeTrial ||
        stringAt(result, 'task_name') ||
        (has('config.json') && namesTrial(root, folder, 'config.json'))
      ) {
        const stray = fs.existsSync(path.join(root, folder, 'verifier/reward.json'));
        const lack = content ? 'a result.json that has no trial_name' : 'no result.json';
        skip(`${stray ? 'stray reward.json' : 'unfinished trial'} with ${lack}`, folder);
      } else {
        summaries.addJob(folder, result);
        for (const entry of entries) {
          const place = path.posix.join(folder, entry.name);
          if (entry.isSymbolicLink() && isFolder(path.join(root, place))) skip('link, which is not followed', place);
          else if (/\.(zip|tar|tgz|tar\.gz)$/i.test(entry.name)) skip('packed file; ingest it by its own path', place);
        }
      }
    } catch (error) {
      if (!(error instanceof UserError) && !(error instanceof Error && 'syscall' in error)) throw error;
      skip('result.json that cannot be read', folder, error);
    }
  }
}

/** Discarded attempts, trials taken out of a job, and the copies that a regrade downloads. */
function isSetAside(folder: string, summaries: JobSummaries): boolean {
  const name = path.posix.basename(folder);
  return SET_ASIDE.includes(name) || (name.startsWith('.') && summaries.isJob(path.posix.dirname(folder)));
}

function namesTrial(root: string, folder: string, file: string): boolean {
  const content = readInside(root, path.posix.join(folder, file));
  return !!content && decodeText(content).includes('"trial_name"');
}
