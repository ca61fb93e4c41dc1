import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { extract, pack } from 'tar-stream';
import { isSafeRelativePath } from '../support/disk.js';
import { UserError } from '../support/errors.js';
import { limits } from '../support/limits.js';
import { type FileTree, fileOf, type TreeFile } from '../support/tree.js';

/** Only the `writable` folders get entries of their own, so that the modes of an image's other folders are kept. */
export function packTree(files: FileTree, writable: readonly string[] = []): Promise<Buffer> {
  const archive = pack();
  for (const name of writable) archive.entry({ name, type: 'directory', mode: 0o777 });
  for (const [name, file] of files) {
    if (!isSafeRelativePath(name)) throw new UserError(`The path "${name}" cannot be given to a run.`);
    archive.entry({ name, mode: file.executable ? 0o755 : 0o644 }, file.content);
  }
  archive.finalize();
  return buffer(archive);
}

/** The regular files in a tar of one folder, without that folder's name. Undefined if they are over the limits. */
export async function unpackOutput(stream: NodeJS.ReadableStream): Promise<FileTree | undefined> {
  const extractor = extract();
  pipeline(stream, extractor as unknown as NodeJS.WritableStream).catch((error) => extractor.destroy(error));
  const files = new Map<string, TreeFile>();
  let bytes = 0;
  let entries = 0;
  for await (const entry of extractor) {
    const { name, type, size, linkname } = entry.header;
    bytes += size;
    if (bytes > limits.runOutputBytes || ++entries > limits.runOutputFiles) return undefined;
    const content = await buffer(entry);
    // A file with two names is packed once, and then as a hard link.
    const twin = type === 'link' ? files.get(withinFolder(linkname ?? '')) : undefined;
    bytes += twin?.content.length ?? 0;
    const file = type === 'file' ? fileOf(content) : twin;
    if (file && isSafeRelativePath(withinFolder(name))) files.set(withinFolder(name), file);
  }
  return bytes > limits.runOutputBytes ? undefined : files;
}

function withinFolder(name: string): string {
  return path.posix.normalize(name).split('/').slice(1).join('/');
}
