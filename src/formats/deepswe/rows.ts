import fs from 'node:fs';
import path from 'node:path';
import { decodeParts, decodeText } from '../../support/decode.js';
import { fileNameFor, isFolder, isSafeRelativePath, resolveInside, unlessMissing } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { arrayAt, asText, pastRemarks, valueAt, withinNesting } from '../../support/json.js';
import type { PublishedFile } from '../format.js';

const HEAD_BYTES = 256 * 1024;
/** A real row has about a thousand. The parser holds a row whole, however deeply it nests. */
const ROW_BYTES = 4 * 1024 * 1024;

/** The index itself, or the `trials.json` of a folder. */
export function indexFileOf(root: string): string {
  return isFolder(root) ? (resolveInside(root, 'trials.json') ?? path.join(root, 'trials.json')) : root;
}

function headOf(file: string): Buffer {
  if (!unlessMissing(() => fs.statSync(file))?.isFile()) return Buffer.alloc(0);
  const handle = fs.openSync(file, 'r');
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return head.subarray(0, fs.readSync(handle, head));
  } finally {
    fs.closeSync(handle);
  }
}

export function detect(root: string): boolean {
  const head = pastRemarks(decodeText(headOf(indexFileOf(root))));
  return /^\s*\{/.test(head) && ['"rows"', '"trial_name"', '"included_in_score"'].every((key) => head.includes(key));
}

/** The rows one at a time, since the whole is tens of megabytes. `onCount` gets the count that the file states. */
export async function* readRows(root: string, onCount?: (count: unknown) => void): AsyncGenerator<unknown> {
  const file = indexFileOf(root);
  const { JSONParser } = await import('@streamparser/json');
  const parser = new JSONParser({ paths: ['$.rows.*', '$.n_trials'], keepStack: false });
  const rows: unknown[] = [];
  parser.onValue = ({ value, stack }) => (stack.length === 1 ? onCount?.(value) : rows.push(value));
  const damaged = (cause: string): UserError =>
    new UserError(`${file} is not valid JSON: ${cause}. Fetch it again; for a URL, add --refresh.`);

  let sinceLastRow = 0;
  for await (const chunk of decodeParts(fs.createReadStream(file), file)) {
    try {
      parser.write(chunk);
    } catch (error) {
      throw damaged(messageOf(error));
    }
    sinceLastRow = rows.length > 0 ? 0 : sinceLastRow + chunk.length;
    if (sinceLastRow > ROW_BYTES) {
      throw new UserError(`${file} has a row of over ${ROW_BYTES} bytes. Check that it is DeepSWE's trials.json.`);
    }
    for (const row of rows.splice(0)) yield withinNesting(row, file);
  }
  if (!parser.isEnded) throw damaged('it ends early');
}

/** A trial's folder among the downloads. */
export function locationOf(trialName: string): string {
  return fileNameFor(trialName);
}

export interface ListedFile extends Omit<PublishedFile, 'url'> {
  /** The key of its pattern in `release.json`. */
  pattern: 'model_patch' | 'verifier_file' | 'verifier_output' | 'trajectory';
  /** The value of `{file}` in that pattern. */
  file?: string;
}

/** The files that a row says are published, by their paths in a Harbor trial folder. */
export function listedFiles(row: unknown): ListedFile[] {
  const names = [...new Set(arrayAt(row, 'verifier_files').map(asText))].filter(isSafeRelativePath);
  const when = (key: string, file: ListedFile): ListedFile[] => (valueAt(row, key) === true ? [file] : []);
  const log = 'test-stdout.txt';
  return [
    ...when('has_model_patch', { kind: 'submission', pattern: 'model_patch', path: 'artifacts/model.patch' }),
    ...names.map(
      (file): ListedFile => ({ kind: 'verifier', pattern: 'verifier_file', path: `verifier/${file}`, file }),
    ),
    ...(names.includes(log)
      ? []
      : when('has_verifier_output', { kind: 'verifier', pattern: 'verifier_output', path: `verifier/${log}` })),
    ...when('has_trajectory', { kind: 'trajectory', pattern: 'trajectory', path: 'agent/trajectory.json' }),
  ];
}
