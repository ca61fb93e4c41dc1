// Compiles the schemas of the files that every command reads. Loading Ajv to do so would add 100 ms to each.
import fs from 'node:fs';
import path from 'node:path';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { settingsSchema } from '../src/audit/settings.js';
import { tagRecordSchema } from '../src/audit/tag.js';
import { findingSchema } from '../src/corrections/finding.js';
import { stepKinds } from '../src/corrections/steps/index.js';
import { AJV_OPTIONS, PRECOMPILED } from '../src/support/validators.js';

const schemas = [settingsSchema, tagRecordSchema, findingSchema, ...stepKinds.map(({ schema }) => schema)];
const ajv = new Ajv({ ...AJV_OPTIONS, code: { ...AJV_OPTIONS.code, source: true } });
const names = schemas.map((schema, index) => {
  ajv.addSchema(schema, String(index));
  return [JSON.stringify(schema), String(index)];
});
fs.writeFileSync(path.join('dist/support', PRECOMPILED), standalone.default(ajv, Object.fromEntries(names)));
