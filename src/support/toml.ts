import { parse, TomlError } from 'smol-toml';
import { decodeExactly } from './decode.js';
import { UserError } from './errors.js';
import { type JsonObject, withinNesting } from './json.js';

/** What is usually wrong with a line that looks like this. */
const SLIPS: [line: RegExp, advice: string][] = [
  [/\r/, 'Save the file with LF or CRLF line endings.'],
  [/^```/, 'Remove the code fence.'],
  [/^[^"']*\u00a0/, 'Replace the no-break space with a plain one.'],
  [/^(<{7}|={7}|>{7})/, 'Finish the merge that left this mark.'],
  [/^[^"']*[“”‘’]|^[^"']*["'][^"']*[”’]\s*$/, 'Use straight quotation marks.'],
  [/^[^=]*=\s*(True|TRUE|False|FALSE|yes|no)\s*$/, 'Write true or false.'],
  [/^[^=]*=\s*(\[\s*)?[\p{L}_./~*]/u, 'Put text in quotation marks.'],
  [/^\s*[\w-]+\s*:/, 'Write = between a key and its value.'],
  [/\\/, "In double quotation marks, write \\\\ for each backslash, or use 'single' ones."],
  [/^[^"]*"[^"]*$/, 'Close the quotation marks, or use """ for text of several lines.'],
];

export function parseToml(content: Buffer | string, file: string): JsonObject {
  // Line endings inside multi-line strings must not depend on the editor that saved the file.
  const text = (typeof content === 'string' ? content : decodeExactly(content, file)).replaceAll('\r\n', '\n');
  try {
    return withinNesting(parse(text), file);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '') ?? '';
    const line = text.split('\n')[error.line - 1]?.slice(0, 1000) ?? '';
    const advice = /redefine/.test(cause)
      ? 'Give each key and table once.'
      : (SLIPS.find(([slip]) => slip.test(line))?.[1] ?? 'Mend that line.');
    const shown = error.codeblock.trimEnd().replace(/(?<=^.{200}).+/gm, '…');
    throw new UserError(`${file}:${error.line}:${error.column} is not valid TOML: ${cause}. ${advice}\n${shown}`);
  }
}
