import { decodeText } from './decode.js';
import { UserError } from './errors.js';

/** The lines of a `.dockerignore` or its like. */
export function patternsIn(content: Buffer, name: string): string[] {
  const text = decodeText(content);
  // Docker and Git read these as one line, so what its author meant to leave out may have been in the archived runs.
  if (/\r[^\r\n]/.test(text)) {
    throw new UserError(
      `${name} has lines that end in a carriage return alone, so it is unclear what it leaves out. Save it with LF line endings.`,
    );
  }
  return text.split('\n').map((line) => line.trimEnd());
}
