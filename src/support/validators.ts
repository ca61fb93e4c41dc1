import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Ajv, Options, SchemaObject, ValidateFunction } from 'ajv';
import { digestOf, shortDigest } from './digest.js';
import { once, onFirstUse } from './on-first-use.js';

// Most schemas check one small file, so compiling them quickly matters more than running them quickly.
export const AJV_OPTIONS: Options = {
  code: { optimize: false },
  allErrors: true,
  verbose: true,
  strict: false,
  validateSchema: false,
  meta: false,
};

/** Where the build puts a schema's validator, if it is one that short commands need. */
export function precompiledName(schema: SchemaObject): string {
  return `validators/${shortDigest(digestOf(JSON.stringify(schema)))}.cjs`;
}

const library = onFirstUse<{ Ajv: typeof Ajv }>('ajv');
const ajv = once(() => new (library().Ajv)(AJV_OPTIONS));

export function validatorOf<T>(schema: SchemaObject): ValidateFunction<T> {
  const file = fileURLToPath(new URL(`../${precompiledName(schema)}`, import.meta.url));
  return fs.existsSync(file) ? onFirstUse<ValidateFunction<T>>(file)() : ajv().compile<T>(schema);
}
