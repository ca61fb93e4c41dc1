import { canonicalJson, type Digest, digestOf } from '../../support/digest.js';
import { fromByteString, toByteString } from '../../support/text.js';
import { type FileTree, manifestOf } from '../../support/tree.js';
import { mask, sensitiveKinds } from '../mask.js';
import type { BundleFolder } from './folder.js';
import { blobPath, maskedPath } from './format.js';

/** Adds some of a bundle's files, and remembers which. */
export class BundleWriter {
  readonly warnings: string[] = [];
  readonly files = new Map<string, Digest>();
  readonly #folder: BundleFolder;

  constructor(folder: BundleFolder) {
    this.#folder = folder;
  }

  has(name: string): boolean {
    return this.files.has(name);
  }

  add(name: string, content: Buffer | string): void {
    if (this.has(name)) return;
    const digest = digestOf(content);
    this.files.set(name, digest);
    this.#folder.put(name, content, digest);
  }

  /** For evidence whose bytes matter: anything sensitive in it is reported, and left as it is. */
  addExact(name: string, content: Buffer, what = name): void {
    const kinds = this.has(name) ? [] : sensitiveKinds(toByteString(content));
    if (kinds.length > 0)
      this.warnings.push(`${what} holds ${kinds.join(' and ')}. It is in the bundle unaltered, as ${name}.`);
    this.add(name, content);
  }

  addMasked(digest: Digest, content: Buffer): void {
    const masked = fromByteString(mask(toByteString(content)));
    this.add(masked.equals(content) ? blobPath(digest) : maskedPath(digest), masked);
  }

  addTree(digest: Digest, tree: FileTree, what: string): void {
    this.add(blobPath(digest), canonicalJson(manifestOf(tree)));
    for (const [name, { content }] of tree) this.addExact(blobPath(digestOf(content)), content, `${name} in ${what}`);
  }
}
