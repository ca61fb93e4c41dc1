import type { DocumentOptions, ParseOptions, SchemaOptions } from 'yaml';
import { decodeExactly } from './decode.js';
import { messageOf, UserError } from './errors.js';
import { withinNesting } from './json.js';
import { onFirstUse } from './on-first-use.js';

const yaml = onFirstUse<typeof import('yaml')>('yaml');

/** An alias of its own parent counts as nesting without end. */
export function parseYamlValue(
  bytes: Buffer,
  file: string,
  options: DocumentOptions & ParseOptions & SchemaOptions = {},
): unknown {
  const text = decodeExactly(bytes, file);
  let value: unknown;
  try {
    value = yaml().parse(text, { logLevel: 'error', ...options });
  } catch (error) {
    throw new UserError(`${file} is not valid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '')}`);
  }
  return withinNesting(value, file);
}
