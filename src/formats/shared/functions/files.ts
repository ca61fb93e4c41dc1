import path from 'node:path';
import { isFolder, walkFolders } from '../../../support/disk.js';
import { explanationOf } from '../../../support/errors.js';
import { pastRemarks } from '../../../support/json.js';
import type { ReadContext } from '../../format.js';
import { reportIfEmpty } from '../empty-file.js';
import { headText, wholeFile } from './records.js';

export type FunctionFormatName = 'human-eval' | 'evalplus' | 'livecodebench';

export interface FunctionFile {
  format: FunctionFormatName;
  /** `samples` are answers that have not been graded. */
  holds: 'results' | 'problems' | 'samples';
  file: string;
  /** From the source. */
  location: string;
}

/** How the harnesses end the names of their results. */
export const HARNESS_NAME = /(\.jsonl_results\.jsonl|eval_results\.json|_eval_all\.json)(\.gz)?$/;
const JSON_NAME = /\.jsonl?(\.gz)?$/i;
const LITTER = /^(\.git|node_modules|site-packages)$/;

/** These harnesses let their users name the files, so a file is known by its first keys. */
function kindOf(file: string): Pick<FunctionFile, 'format' | 'holds'> | undefined {
  const head = pastRemarks(headText(file));
  const has = (...keys: string[]): boolean => keys.every((key) => new RegExp(`"${key}"\\s*:`).test(head));
  if (/^\s*\{[^[\]]*?"eval"\s*:\s*\{/.test(head) && ['base_status', 'nfiles', 'base'].some((key) => has(key))) {
    return { format: 'evalplus', holds: 'results' };
  }
  if (has('question_id', 'public_test_cases')) return { format: 'livecodebench', holds: 'problems' };
  if (/^\s*\[/.test(head) && has('question_id') && (has('output_list') || has('code_list'))) {
    const graded = has('graded_list') || wholeFile(file).includes('"graded_list"');
    return { format: 'livecodebench', holds: graded ? 'results' : 'samples' };
  }
  const keys = head.replace(/"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g, (text, colon) => (colon ? text : ''));
  // A list of records, or a record on each line.
  if (!/^\s*(\[\s*\{[^{]*?|\{[^{\n]*?)"task_id"/.test(keys)) return undefined;
  if (has('completion', 'result', 'passed')) return { format: 'human-eval', holds: 'results' };
  if (has('entry_point', 'base_input')) return { format: 'evalplus', holds: 'problems' };
  if (has('entry_point', 'prompt', 'test') && !has('completion')) return { format: 'human-eval', holds: 'problems' };
  if (has('completion')) return { format: 'human-eval', holds: 'samples' };
  return has('solution') ? { format: 'evalplus', holds: 'samples' } : undefined;
}

/** Every file of a function-level benchmark at or below `root`. */
export function* functionFiles(root: string, report: ReadContext['report'] = () => {}): Generator<FunctionFile> {
  const skip = (place: string, error: unknown): void => {
    const detail = explanationOf(error);
    if (detail === undefined) throw error;
    report({ level: 'skipped', reason: 'file that cannot be read', place, detail });
  };
  for (const { file, location } of jsonFiles(root, skip)) {
    try {
      const kind = kindOf(file);
      if (kind) yield { ...kind, file, location };
      else if (HARNESS_NAME.test(file)) {
        report({ level: 'skipped', reason: 'file that is named as results, and has another shape', place: location });
      } else reportIfEmpty(report, file, location);
    } catch (error) {
      skip(location, error);
    }
  }
}

function* jsonFiles(
  root: string,
  skip: (place: string, error: unknown) => void,
): Generator<Pick<FunctionFile, 'file' | 'location'>> {
  if (!isFolder(root)) return yield* JSON_NAME.test(root) ? [{ file: root, location: path.basename(root) }] : [];
  for (const { folder, entries, prune } of walkFolders(root, skip)) {
    if (LITTER.test(path.posix.basename(folder))) prune();
    for (const { name } of entries.filter((entry) => entry.isFile() && JSON_NAME.test(entry.name))) {
      yield { file: path.join(root, folder, name), location: path.posix.join(folder, name) };
    }
  }
}

export function holdsResults(root: string, format: FunctionFormatName): boolean {
  for (const found of functionFiles(root)) if (found.format === format && found.holds === 'results') return true;
  return false;
}
