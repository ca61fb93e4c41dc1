import { isAscii, isUtf8 } from 'node:buffer';
import { UserError } from './errors.js';
import { onFirstUse } from './on-first-use.js';
import { lineAt } from './text.js';

const encodings = onFirstUse<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js');

/** Text as a browser decodes it: by its byte order mark, or else as `encoding`, which is UTF-8 by default. */
export function decodeText(bytes: Buffer, encoding?: string): string {
  // The same text. Every command reads its settings, and would wait for the library to load.
  if (encoding === undefined && isAscii(bytes)) return bytes.toString('latin1');
  return encodings().legacyHookDecode(bytes, encoding);
}

/** As `decodeText`, for a file in which no character may be lost. */
export function decodeExactly(bytes: Buffer, file: string): string {
  const text = decodeText(bytes);
  const lost = text.indexOf('\ufffd');
  if (lost < 0 || isUtf8(bytes)) return text;
  throw new UserError(`${file} is not valid UTF-8, at line ${lineAt(text, lost)}. Save it as UTF-8.`);
}

/** As `decodeExactly`, for a file that is too large to hold. */
export async function* decodeParts(parts: AsyncIterable<Buffer>, file: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const part of parts) {
    decoder ??= new TextDecoder(encodings().getBOMEncoding(part) ?? 'utf-8', { fatal: true });
    let text: string;
    try {
      text = decoder.decode(part, { stream: true });
    } catch {
      throw new UserError(`${file} is not valid UTF-8. Save it as UTF-8.`);
    }
    yield text;
  }
}
