import fs from 'node:fs';
import path from 'node:path';
import { type Digest, digestOf } from '../../support/digest.js';
import { isFolder, readInside, readRegular, walkFolders } from '../../support/disk.js';
import { checkVersion, UserError } from '../../support/errors.js';
import { parseJson, valueAt } from '../../support/json.js';
import { schemaCheck } from '../../support/schema.js';
import { BUNDLE_VERSION, type BundleManifest, blobPath, MANIFEST, manifestSchema } from './format.js';

/** What version control and file managers leave in a folder. Nothing of a bundle is read from there. */
const HISTORY = /^\.(git|hg|jj|svn)$/;
const FOLDER_NOTES = /^(?!findings\/)(.*\/)?(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

const checkManifest = schemaCheck<BundleManifest>(manifestSchema);

/** Everything in a bundle's folder that is no folder, apart from its history. Links are not followed. */
export function* filesOfBundle(folder: string): Generator<{ name: string; isFile: boolean }> {
  for (const { folder: below, entries, prune } of walkFolders(folder)) {
    if (HISTORY.test(below)) prune();
    for (const entry of HISTORY.test(below) ? [] : entries) {
      const name = below ? `${below}/${entry.name}` : entry.name;
      if (!entry.isDirectory() && !HISTORY.test(name)) yield { name, isFile: entry.isFile() };
    }
  }
}

const SMALL_RECEIPT_BYTES = 4096;
const start = Buffer.allocUnsafe(2 ** 16);

/** Nearly all of a bundle's files are small, and are read without asking for their size. The next call overwrites it. */
function contentOf(file: string): Buffer {
  const descriptor = fs.openSync(file, 'r');
  try {
    const size = fs.readSync(descriptor, start, 0, start.length, 0);
    const isWhole = size < start.length && fs.readSync(descriptor, start, size, 1, size) === 0;
    return isWhole ? start.subarray(0, size) : readRegular(file);
  } finally {
    fs.closeSync(descriptor);
  }
}

export interface CheckedFiles {
  /** Of the manifest. */
  digest: Digest;
  /** Those that the manifest gives. */
  names: Set<string>;
  /** The contents of the small receipts, by path, which would otherwise all be opened again. */
  receipts: Map<string, Buffer>;
  problems: string[];
}

/** Compares a bundle's folder with its manifest. */
export function checkFiles(folder: string): CheckedFiles {
  const receipts = new Map<string, Buffer>();
  const content = isFolder(folder) ? readInside(folder, MANIFEST) : undefined;
  if (!content) {
    const inner = fs.existsSync(path.join(folder, 'bundle', MANIFEST))
      ? ` Did you mean ${path.join(folder, 'bundle')}?`
      : '';
    if (inner || !fs.existsSync(path.join(folder, 'audit.json')))
      throw new UserError(`${folder} is not a bundle: it has no ${MANIFEST}.${inner}`);
    return { digest: '', names: new Set(), receipts, problems: [`${MANIFEST} is missing`] };
  }
  const digest = digestOf(content);
  let parsed: unknown;
  try {
    parsed = parseJson(content, MANIFEST);
  } catch (error) {
    return { digest, names: new Set(), receipts, problems: [(error as UserError).message] };
  }
  checkVersion(path.join(folder, MANIFEST), valueAt(parsed, 'version'), BUNDLE_VERSION);
  const listed = new Map(Object.entries(checkManifest(parsed, path.join(folder, MANIFEST)).files));
  const names = new Set(listed.keys());

  const problems: string[] = [];
  for (const { name, isFile } of filesOfBundle(folder)) {
    const expected = listed.get(name);
    listed.delete(name);
    if (name === MANIFEST || (expected === undefined && FOLDER_NOTES.test(name))) continue;
    const file = `${folder}/${name}`;
    const found = expected !== undefined && isFile && contentOf(file);
    if (expected === undefined) problems.push(`${name} was added`);
    else if (!found || digestOf(found) !== expected) problems.push(`${name} was changed`);
    else if (name.startsWith('blobs/') && blobPath(expected) !== name) problems.push(`${name} was changed`);
    else if (name.startsWith('receipts/') && found.length <= SMALL_RECEIPT_BYTES)
      receipts.set(file, Buffer.from(found));
  }
  return {
    digest,
    names,
    receipts,
    problems: [...problems, ...[...listed.keys()].map((name) => `${name} is missing`)],
  };
}
