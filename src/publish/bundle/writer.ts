import fs from 'node:fs';
import path from 'node:path';
import { canonicalJson, type Digest, digestOf } from '../../support/digest.js';
import { holds } from '../../support/disk.js';
import { fromByteString, toByteString } from '../../support/text.js';
import { type FileTree, manifestOf } from '../../support/tree.js';
import { mask, sensitiveKinds } from '../mask.js';
import { filesOfBundle } from './files.js';
import { BUNDLE_VERSION, blobPath, MANIFEST, maskedPath } from './format.js';

/**
 * Brings a bundle's folder up to date. Files that differ are written beside it as they come, and moved in at the end, so
 * an error before that leaves the last bundle whole.
 */
export class BundleWriter {
  readonly warnings: string[] = [];
  readonly #files = new Map<string, Digest>();
  readonly #folder: string;
  readonly #staging: string;
  /** Whether each entry of the last bundle is a regular file. */
  readonly #earlier = new Map<string, boolean>();
  readonly #hasFolder: boolean = false;
  readonly #staged: string[] = [];
  readonly #made = new Set<string>();

  constructor(folder: string) {
    [this.#folder, this.#staging] = [folder, `${folder}.partial`];
    fs.rmSync(this.#staging, { recursive: true, force: true });
    if (!fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
    this.#hasFolder = true;
    for (const { name, isFile } of filesOfBundle(folder)) this.#earlier.set(name, isFile);
  }

  has(name: string): boolean {
    return this.#files.has(name);
  }

  add(name: string, content: Buffer | string): void {
    if (this.has(name)) return;
    this.#files.set(name, digestOf(content));
    if (!this.#earlier.get(name) || !holds(`${this.#folder}/${name}`, content)) this.#stage(name, content);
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

  /** Writes the manifest, and gives its digest. */
  finish(): Digest {
    const files = JSON.parse(canonicalJson(Object.fromEntries(this.#files)));
    const manifest = `${JSON.stringify({ version: BUNDLE_VERSION, files }, null, 1)}\n`;
    this.add(MANIFEST, manifest);
    if (this.#hasFolder) this.#moveIn();
    else {
      fs.rmSync(this.#folder, { force: true });
      fs.renameSync(this.#staging, this.#folder);
    }
    return digestOf(manifest);
  }

  /** The manifest comes last, so a bundle that was cut short does not verify. */
  #moveIn(): void {
    for (const name of this.#earlier.keys()) if (!this.has(name)) this.#remove(name);
    for (const name of this.#staged) {
      const file = this.#placeFor(this.#folder, name);
      if (!this.#earlier.has(name)) fs.rmSync(file, { recursive: true, force: true });
      fs.renameSync(path.join(this.#staging, name), file);
    }
    fs.rmSync(this.#staging, { recursive: true, force: true });
  }

  /** Its folders go too, once they are empty. */
  #remove(name: string): void {
    fs.rmSync(path.join(this.#folder, name), { recursive: true });
    const above = path.posix.dirname(name);
    if (above !== '.' && fs.readdirSync(path.join(this.#folder, above)).length === 0) this.#remove(above);
  }

  #stage(name: string, content: Buffer | string): void {
    fs.writeFileSync(this.#placeFor(this.#staging, name), content);
    this.#staged.push(name);
  }

  #placeFor(root: string, name: string): string {
    const file = path.join(root, name);
    const folder = path.dirname(file);
    if (!this.#made.has(folder)) fs.mkdirSync(folder, { recursive: true });
    this.#made.add(folder);
    return file;
  }
}
