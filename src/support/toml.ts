import { parse, TomlError } from 'smol-toml';
import { UserError } from './errors.js';
import type { JsonObject } from './json.js';
import { decodeText } from './text.js';

export function parseToml(content: Buffer | string, file: string): JsonObject {
  try {
    // Line endings inside multi-line strings must not depend on the editor that saved the file.
    return parse((typeof content === 'string' ? content : decodeText(content)).replaceAll('\r\n', '\n'));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new UserError(
      `${file}:${error.line}:${error.column} is not valid TOML: ${cause}\n${error.codeblock.trimEnd()}`,
    );
  }
}

/** Adds TOML to the end of a hand-written file, leaving its comments and layout alone. */
export function appendToml(text: string, addition: string): string {
  return `${text.trimEnd()}\n\n${addition.trim()}\n`;
}
