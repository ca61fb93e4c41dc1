import { decodeExactly } from './decode.js';
import { UserError } from './errors.js';
import { parseJson } from './json.js';
import { limits } from './limits.js';

export interface NumberedLine {
  /** From 1. */
  row: number;
  /** In characters, from the start of the text. */
  offset: number;
  line: string;
}

/** The lines that are not blank. The text may come in parts, since a file may be too large to hold. */
export function* linesIn(parts: Iterable<string>, file: string): Generator<NumberedLine> {
  let [row, offset, line, heldBack] = [1, 0, '', ''];
  for (const given of parts) {
    // The next part may begin with the other half of a CRLF.
    const part = heldBack + given;
    heldBack = part.endsWith('\r') ? '\r' : '';
    let start = 0;
    for (const { index, 0: ending } of part.matchAll(/\r\n|\n|\r(?!$)/g)) {
      line += part.slice(start, index);
      if (line.trim()) yield { row, offset, line };
      [row, offset, line, start] = [row + 1, offset + line.length + ending.length, '', index + ending.length];
    }
    line += part.slice(start, part.length - heldBack.length);
    if (line.length > limits.fileBytes)
      throw new UserError(`${file}, row ${row} is over the limit of ${limits.fileBytes} bytes.`);
  }
  if (line.trim()) yield { row, offset, line };
}

/** The value of each line that is not blank, with the line's number. */
export function parseJsonLines<Value = unknown>(
  content: Buffer | string,
  file: string,
  parse: (line: string, place: string) => Value = parseJson as () => Value,
): { row: number; value: Value }[] {
  const text = typeof content === 'string' ? content : decodeExactly(content, file);
  // Files that were joined each keep their byte order mark.
  return Array.from(linesIn([text], file), ({ row, line }) => ({
    row,
    value: parse(line.replace(/^\ufeff/, ''), `${file}:${row}`),
  }));
}
