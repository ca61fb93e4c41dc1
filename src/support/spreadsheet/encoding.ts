import { isUtf8 } from 'node:buffer';
import { decodeText } from '../decode.js';
import { UserError } from '../errors.js';
import { onFirstUse } from '../on-first-use.js';

export interface Decoded {
  text: string;
  /** The encoding that was assumed, where nothing in the file tells. */
  assumed?: string;
}

const detector = onFirstUse<typeof import('jschardet')>('jschardet');

/** These differ in form. Among more code pages the library would go by letter counts, and misread short files. */
const includeEncodings = ['utf-8', 'utf-8-sig', 'utf-16', 'utf-16-le', 'utf-16-be', 'cp1252'];

/** Text as spreadsheets save it: Unicode in any of its forms, or else a Windows code page. */
export function decodeSheet(bytes: Buffer, file: string, encoding?: string): Decoded {
  const used = encoding ?? encodingOf(bytes);
  let text: string;
  try {
    text = decodeText(bytes, used);
  } catch {
    throw new UserError(`"${used}" is not a known encoding. Give a name such as windows-1250, macintosh or shift_jis.`);
  }
  // DOS programs end a file with Control-Z.
  if (text.endsWith('\x1a')) text = text.slice(0, -1);
  if (text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes)))
    throw new UserError(`${file} is not text in a known encoding. Save it as CSV UTF-8 or as xlsx.`);
  return { text, assumed: !encoding && used === 'windows-1252' && !isUtf8(bytes) ? used : undefined };
}

/** In the spelling that browsers use. */
function encodingOf(bytes: Buffer): string | undefined {
  const { encoding } = detector().chardet.detect(bytes, { includeEncodings, maxBytes: bytes.length + 1 });
  return encoding?.toLowerCase().replace('16-', '16');
}
