import fs from 'node:fs';
import path from 'node:path';
import type { Submission, SubmissionRef } from '../audit/trial.js';
import { canonicalJson, type Digest, digestOf, hexOf } from '../support/digest.js';
import { readOwn, writeAtomically } from '../support/disk.js';
import { digestOfTree, type FileTree, type Manifest, manifestOf, type TreeFile } from '../support/tree.js';

export function refOf(submission: Submission): SubmissionRef {
  if (submission.kind !== 'tree') {
    return { kind: submission.kind, digest: digestOf(submission.content), bytes: submission.content.length };
  }
  const bytes = [...submission.files.values()].reduce((sum, file) => sum + file.content.length, 0);
  return { kind: 'tree', digest: digestOfTree(submission.files), bytes };
}

/** Content stored under its digest. Reads check the digest, so a damaged blob is the same as a missing one. */
export class Blobs {
  /** For a folder whose files have just been checked against their digests, as a bundle's are. */
  isChecked: (digest: Digest) => boolean = () => false;
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  pathOf(digest: Digest): string {
    const hex = hexOf(digest);
    return path.join(this.#folder, hex.slice(0, 2), hex.slice(2));
  }

  /** Pass `flush: false` for content that the archives can give again. */
  put(content: Buffer | string, options: { flush?: boolean } = {}): Digest {
    const digest = digestOf(content);
    const file = this.pathOf(digest);
    // Check that the file exists first: most blobs are new, and throwing an error is slow.
    const stored = fs.existsSync(file) ? readOwn(file) : undefined;
    if (!stored?.equals(Buffer.from(content))) writeAtomically(file, content, { ...options, staging: this.#folder });
    return digest;
  }

  get(digest: Digest): Buffer | undefined {
    if (!/^sha256:[0-9a-f]{64}$/.test(digest)) return undefined;
    const content = readOwn(this.pathOf(digest));
    return content && digestOf(content) === digest ? content : undefined;
  }

  putTree(tree: FileTree, options: { flush?: boolean } = {}): Digest {
    for (const file of tree.values()) this.put(file.content, options);
    return this.put(canonicalJson(manifestOf(tree)), options);
  }

  getTree(digest: Digest): FileTree | undefined {
    const manifest = this.get(digest);
    if (!manifest) return undefined;
    const tree = new Map<string, TreeFile>();
    for (const entry of JSON.parse(manifest.toString()) as Manifest) {
      const content = this.get(entry.digest);
      if (!content) return undefined;
      tree.set(entry.path, { content, executable: entry.executable });
    }
    return tree;
  }

  putSubmission(submission: Submission, options: { flush?: boolean } = {}): SubmissionRef {
    if (submission.kind !== 'tree') {
      const { kind, content } = submission;
      return { kind, digest: this.put(content, options), bytes: content.length };
    }
    this.putTree(submission.files, options);
    return refOf(submission);
  }

  hasSubmission(ref: SubmissionRef): boolean {
    return (ref.kind !== 'tree' && this.isChecked(ref.digest)) || this.getSubmission(ref) !== undefined;
  }

  getSubmission({ kind, digest }: SubmissionRef): Submission | undefined {
    if (kind === 'tree') {
      const files = this.getTree(digest);
      return files && { kind, files };
    }
    const content = this.get(digest);
    return content && { kind, content };
  }
}
