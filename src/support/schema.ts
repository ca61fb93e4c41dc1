import type { ErrorObject, SchemaObject, ValidateFunction } from 'ajv';
import { UserError } from './errors.js';
import { isObject } from './json.js';
import { didYouMean } from './text.js';
import { validatorOf } from './validators.js';

const FAULTS_SHOWN = 20;

/** Returns a check that throws one error listing every fault, each with its key. */
export function schemaCheck<T>(schema: SchemaObject): (value: unknown, place: string) => T {
  let validate: ValidateFunction<T> | undefined;
  return (value, place) => {
    validate ??= validatorOf<T>(schema);
    if (validate(value)) return value;
    const errors = validate.errors ?? [];
    const faults = errors.slice(0, FAULTS_SHOWN).map((error) => `${place}: ${explain(error, schema)}`);
    const more = errors.length > FAULTS_SHOWN ? [`There are ${errors.length - FAULTS_SHOWN} more faults.`] : [];
    throw new UserError([...faults, ...more].join('\n'));
  };
}

function explain(error: ErrorObject, root: SchemaObject): string {
  const key = error.instancePath
    .slice(1)
    .replace(/\/(\d+)(?=\/|$)/g, (_match, index: string) => `[${Number(index) + 1}]`)
    .replaceAll('/', '.')
    .replaceAll('~1', '/')
    .replaceAll('~0', '~');
  const within = key ? ` in ${key}` : '';
  switch (error.keyword) {
    case 'additionalProperties': {
      const known = Object.keys(error.parentSchema?.properties ?? {});
      const name = String(error.params.additionalProperty);
      const hint = homeOf(name, root) || didYouMean(name.toLowerCase(), known) || ` The keys are ${known.join(', ')}.`;
      return `unknown key "${name}"${within}.${hint}`;
    }
    case 'required':
      return `the key "${error.params.missingProperty}" is missing${within}. Add it.`;
    case 'enum': {
      const allowed = error.params.allowedValues as unknown[];
      const hint = typeof error.data === 'string' ? didYouMean(error.data.toLowerCase(), allowed.map(String)) : '';
      return `${key} is ${shown(error.data)}, but must be one of ${allowed.map(shown).join(', ')}.${hint}`;
    }
    default: {
      const hint = error.keyword === 'type' ? retyping(error) : '';
      return `${key || 'the content'} ${error.message}, but is ${shown(error.data)}.${hint}`;
    }
  }
}

/** In TOML, a key that is added in the wrong place falls into the table above it. */
function homeOf(name: string, { properties = {} }: SchemaObject): string {
  if (Object.hasOwn(properties, name)) return ' It belongs at the top, above every table.';
  const tables = Object.keys(properties).filter((table) => Object.hasOwn(properties[table].properties ?? {}, name));
  return tables.length === 1 ? ` It belongs under [${tables[0]}].` : '';
}

function retyping({ params: { type }, data }: ErrorObject): string {
  if (type === 'array') return isObject(data) ? ' Its header takes [[double brackets]].' : ` Write [${shown(data)}].`;
  if (type === 'object') return Array.isArray(data) && isObject(data[0]) ? ' Its header takes [single brackets].' : '';
  if (type === 'string') return typeof data === 'object' ? '' : ' Put it in quotation marks.';
  if (type === 'boolean') return ' Write true or false, without quotation marks.';
  return typeof data === 'string' ? ' Write a number, without quotation marks.' : '';
}

/** Only the first levels are walked, since the value may be nested without end. */
function shown(value: unknown): string {
  let left = 80;
  return String(JSON.stringify(value, (_key, item: unknown) => (left-- > 0 ? item : undefined))).slice(0, 80);
}
