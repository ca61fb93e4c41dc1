import { buffer } from 'node:stream/consumers';
import { crc32, inflateRawSync } from 'node:zlib';
import type { Entry, ZipFile } from 'yauzl';
import { messageOf, UserError } from '../../support/errors.js';
import { isLfsFile, LFS_ADVICE } from '../../support/lfs.js';
import { limits } from '../../support/limits.js';
import { parsePythonJson } from '../shared/python-json.js';

const [STORED, DEFLATE, ZSTANDARD] = [0, 8, 93];

/** An `.eval` file: a zip of JSON members, each with its own compression. */
export class EvalZip {
  readonly #zip: ZipFile;
  readonly #members: Map<string, Entry>;

  private constructor(zip: ZipFile, members: Map<string, Entry>) {
    this.#zip = zip;
    this.#members = members;
  }

  static async open(file: string): Promise<EvalZip> {
    const { default: yauzl } = await import('yauzl');
    let zip: ZipFile | undefined;
    try {
      // Names hold the samples' ids, which need not be safe paths. Nothing is written under them.
      zip = await yauzl.openPromise(file, { autoClose: false, decodeStrings: false });
      const members = new Map<string, Entry>();
      // A retried sample is written again under its name, and the last one counts.
      for await (const entry of zip.eachEntry()) members.set(entry.fileNameRaw.toString(), entry);
      return new EvalZip(zip, members);
    } catch (error) {
      zip?.close();
      if (isLfsFile(file)) throw new UserError(`${file} ${LFS_ADVICE}`);
      throw new UserError(`${file} is not a whole .eval file: ${messageOf(error)} Copy or download it again.`);
    }
  }

  names(): string[] {
    return [...this.#members.keys()];
  }

  /** Undefined if there is no such member. */
  async json(name: string): Promise<unknown> {
    const entry = this.#members.get(name);
    if (!entry) return undefined;
    let content: Buffer;
    try {
      if (Math.max(entry.uncompressedSize, entry.compressedSize) > limits.fileBytes)
        throw new Error(`it is over the limit of ${limits.fileBytes} bytes`);
      const packed = await buffer(await this.#zip.openReadStreamPromise(entry, { decodeFileData: false }));
      content = await decode(packed, entry);
      if (crc32(content) !== entry.crc32) throw new Error('its checksum is wrong');
    } catch (error) {
      throw new UserError(`${name} cannot be read: ${messageOf(error)}.`);
    }
    return parsePythonJson(content, name);
  }

  close(): void {
    this.#zip.close();
  }
}

async function decode(packed: Buffer, { compressionMethod, uncompressedSize }: Entry): Promise<Buffer> {
  if (compressionMethod === STORED) return packed;
  if (compressionMethod === DEFLATE) return inflateRawSync(packed, { maxOutputLength: Math.max(1, uncompressedSize) });
  if (compressionMethod !== ZSTANDARD) throw new Error(`its compression method, ${compressionMethod}, is unknown`);
  const { Decompress } = await import('fzstd');
  const content = Buffer.alloc(uncompressedSize);
  let size = 0;
  new Decompress((chunk) => {
    if (size + chunk.length > uncompressedSize) throw new Error('it is larger than it claims');
    content.set(chunk, size);
    size += chunk.length;
  }).push(packed, true);
  return content;
}
