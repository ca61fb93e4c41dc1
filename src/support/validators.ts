import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Ajv, Options, SchemaObject, ValidateFunction } from 'ajv';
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

/** The build compiles into this file the schemas that every command needs. Each is named by its own JSON. */
export const PRECOMPILED = 'precompiled-validators.cjs';

const precompiled = once((): Record<string, ValidateFunction> => {
  const file = fileURLToPath(new URL(`../support/${PRECOMPILED}`, import.meta.url));
  return fs.existsSync(file) ? onFirstUse<Record<string, ValidateFunction>>(file)() : {};
});
const library = onFirstUse<{ Ajv: typeof Ajv }>('ajv');
const ajv = once(() => new (library().Ajv)(AJV_OPTIONS));

export function validatorOf<T>(schema: SchemaObject): ValidateFunction<T> {
  return (precompiled()[JSON.stringify(schema)] as ValidateFunction<T> | undefined) ?? ajv().compile<T>(schema);
}
