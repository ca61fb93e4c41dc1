// Packed files that no ordinary tool would write.
import { buffer } from 'node:stream/consumers';
import { constants, crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';

export const MiB = 1024 * 1024;

export function tarOf(members: [header: object, content?: string][]): Promise<Buffer> {
  const tar = pack();
  for (const [header, content = ''] of members) tar.entry(header, content);
  tar.finalize();
  return buffer(tar);
}

/** One file of zeros. A gzip file may be many joined together, so only one MiB is compressed. */
export async function tarBomb(mebibytes: number): Promise<Buffer> {
  const header = (await tarOf([[{ name: 'zeros' }]])).subarray(0, 512);
  header.write((mebibytes * MiB).toString(8).padStart(11, '0'), 124);
  const sum = header.fill(' ', 148, 156).reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  return Buffer.concat([gzipSync(header), ...Array(mebibytes + 1).fill(gzipSync(Buffer.alloc(MiB)))]);
}

export interface ZipMember {
  name: string;
  deflated: Buffer;
  /** As the directory states it. */
  size: number;
  mode?: number;
  /** Bombs need none, since they are refused before their end. */
  checksum?: number;
}

export function zipMember(name: string, text: string, mode?: number): ZipMember {
  return { name, deflated: deflateRawSync(text), size: text.length, mode, checksum: crc32(text) };
}

export function zeros(name: string, mebibytes: number, size = mebibytes * MiB): ZipMember {
  const block = deflateRawSync(Buffer.alloc(MiB), { finishFlush: constants.Z_FULL_FLUSH });
  return { name, size, deflated: Buffer.concat([...Array(mebibytes).fill(block), deflateRawSync('')]) };
}

/** Little-endian numbers, each after its width in bytes. */
function fields(...pairs: [number, number][]): Buffer {
  return Buffer.concat(pairs.map(([width, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, width)));
}

export function zipOf(members: ZipMember[]): Buffer {
  const [body, directory] = [[], []];
  for (const { name, deflated, size, mode = 0o100644, checksum = 0 } of members) {
    const [offset, bytes] = [Buffer.concat(body).length, Buffer.from(name)];
    const shared = fields([4, 20], [2, 8], [4, 0], [4, checksum], [4, deflated.length], [4, size], [4, bytes.length]);
    const rest = fields([4, 0], [2, 0], [4, mode << 16], [4, offset]);
    body.push(fields([4, 0x04034b50]), shared, bytes, deflated);
    directory.push(fields([4, 0x02014b50], [2, 0x0314]), shared, rest, bytes);
  }
  const [files, list] = [Buffer.concat(body), Buffer.concat(directory)];
  const counts = fields([2, members.length], [2, members.length], [4, list.length], [4, files.length], [2, 0]);
  return Buffer.concat([files, list, fields([4, 0x06054b50], [4, 0]), counts]);
}
