import fs from 'node:fs';
import path from 'node:path';
import { canonicalJson, type Digest, digestOf } from '../../support/digest.js';
import { holds } from '../../support/disk.js';
import { filesOfBundle } from './files.js';
import { BUNDLE_VERSION, MANIFEST } from './format.js';

/**
 * Brings a bundle's folder up to date. Files that differ are written beside it as they come, and moved in at the end, so
 * an error before that leaves the last bundle whole.
 */
export class BundleFolder {
  readonly #files = new Map<string, Digest>();
  readonly #folder: string;
  readonly #staging: string;
  /** Whether each entry of the last bundle is a regular file. */
  readonly #earlier = new Map<string, boolean>();
  readonly #hasFolder: boolean = false;
  readonly #compared = new Set<string>();
  readonly #staged: string[] = [];
  readonly #made = new Set<string>();

  constructor(folder: string) {
    [this.#folder, this.#staging] = [folder, `${folder}.partial`];
    fs.rmSync(this.#staging, { recursive: true, force: true });
    if (!fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
    this.#hasFolder = true;
    for (const { name, isFile } of filesOfBundle(folder)) this.#earlier.set(name, isFile);
  }

  put(name: string, content: Buffer | string, digest: Digest): void {
    if (this.#compared.has(name)) return;
    this.#compared.add(name);
    this.#files.set(name, digest);
    if (!this.#earlier.get(name) || !holds(`${this.#folder}/${name}`, content)) this.#stage(name, content);
  }

  /** For files that were put, or are known to be there already. */
  keep(files: readonly [name: string, digest: Digest][]): void {
    for (const [name, digest] of files) this.#files.set(name, digest);
  }

  /** Writes the manifest, and gives its digest. */
  finish(): Digest {
    const files = JSON.parse(canonicalJson(Object.fromEntries(this.#files)));
    const manifest = `${JSON.stringify({ version: BUNDLE_VERSION, files }, null, 1)}\n`;
    this.put(MANIFEST, manifest, digestOf(manifest));
    if (this.#hasFolder) this.#moveIn();
    else {
      fs.rmSync(this.#folder, { force: true });
      fs.renameSync(this.#staging, this.#folder);
    }
    return digestOf(manifest);
  }

  /** The manifest comes last, so a bundle that was cut short does not verify. */
  #moveIn(): void {
    for (const name of this.#earlier.keys()) if (!this.#files.has(name)) this.#remove(name);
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
