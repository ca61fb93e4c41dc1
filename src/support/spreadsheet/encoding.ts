import { isUtf8 } from 'node:buffer';
import { UserError } from '../errors.js';

export interface Decoded {
  text: string;
  /** The encoding that was assumed, where nothing in the file tells. */
  assumed?: string;
}

/** Text as spreadsheets save it: Unicode in any of its forms, or else a Windows code page. */
export function decodeSheet(bytes: Buffer, file: string, encoding?: string): Decoded {
  const known = encoding ?? unicodeFormOf(bytes);
  const used = known ?? 'windows-1252';
  let text: string;
  try {
    const decoder = new TextDecoder(used, { fatal: true });
    // Without `stream`, Node 20 reads windows-1252 as Latin-1.
    text = decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch (error) {
    throw new UserError(
      error instanceof RangeError
        ? `"${used}" is not a known encoding. Give a name such as windows-1250, macintosh or shift_jis.`
        : `${file} is not valid ${used} text. Save it as CSV UTF-8 or as xlsx.`,
    );
  }
  // DOS programs end a file with Control-Z.
  if (text.endsWith('\x1a')) text = text.slice(0, -1);
  if (text.includes('\0'))
    throw new UserError(`${file} is not text in a known encoding. Save it as CSV UTF-8 or as xlsx.`);
  return { text, assumed: known ? undefined : used };
}

function unicodeFormOf(bytes: Buffer): string | undefined {
  const [first, second, third] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return isUtf8(bytes) || (first === 0xef && second === 0xbb && third === 0xbf) ? 'utf-8' : undefined;
}
