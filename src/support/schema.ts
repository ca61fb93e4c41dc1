import { Ajv, type ErrorObject, type SchemaObject, type ValidateFunction } from 'ajv';
import { UserError } from './errors.js';
import { didYouMean } from './text.js';

const ajv = new Ajv({ allErrors: true, verbose: true, strict: false, validateSchema: false, meta: false });

/** Returns a check that throws one error listing every fault, each with its key. */
export function schemaCheck<T>(schema: SchemaObject): (value: unknown, place: string) => T {
  let validate: ValidateFunction<T> | undefined;
  return (value, place) => {
    validate ??= ajv.compile<T>(schema);
    if (validate(value)) return value;
    throw new UserError((validate.errors ?? []).map((error) => `${place}: ${explain(error)}`).join('\n'));
  };
}

function explain(error: ErrorObject): string {
  const key = error.instancePath
    .slice(1)
    .replace(/\/(\d+)(?=\/|$)/g, (_match, index: string) => `[${Number(index) + 1}]`)
    .replaceAll('/', '.');
  const within = key ? ` in ${key}` : '';
  switch (error.keyword) {
    case 'additionalProperties': {
      const known = Object.keys(error.parentSchema?.properties ?? {});
      const name = String(error.params.additionalProperty);
      return `unknown key "${name}"${within}.${didYouMean(name, known) || ` The keys are ${known.join(', ')}.`}`;
    }
    case 'required':
      return `the key "${error.params.missingProperty}" is missing${within}. Add it.`;
    case 'enum': {
      const allowed = (error.params.allowedValues as unknown[]).map((item) => JSON.stringify(item));
      return `${key} is ${JSON.stringify(error.data)}, but must be one of ${allowed.join(', ')}.`;
    }
    default:
      return `${key || 'the content'} ${error.message}, but is ${JSON.stringify(error.data)?.slice(0, 80)}.`;
  }
}
