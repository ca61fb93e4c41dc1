import fs from 'node:fs';

const POINTER = 'version https://git-lfs.github.com/spec/';
const POINTER_BYTES = 1024;

export const LFS_ADVICE = 'is only a Git LFS pointer. Run "git lfs pull" in its repository.';

/** A clone made without Git LFS holds these few lines in place of each large file. */
export function isLfsPointer(content: Buffer | string): boolean {
  return content.slice(0, POINTER.length).toString() === POINTER;
}

export function isLfsFile(file: string): boolean {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return !!stats?.isFile() && stats.size < POINTER_BYTES && isLfsPointer(fs.readFileSync(file));
}
