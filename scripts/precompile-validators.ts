// Compiles the schemas of the files that short commands read. Loading Ajv to do so would add 100 ms to each.
import fs from 'node:fs';
import path from 'node:path';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { settingsSchema } from '../src/audit/settings.js';
import { tagRecordSchema } from '../src/audit/tag.js';
import { findingSchema } from '../src/corrections/finding.js';
import { stepKinds } from '../src/corrections/steps/index.js';
import { auditSchema, manifestSchema, trialSchema } from '../src/publish/bundle/format.js';
import { AJV_OPTIONS, precompiledName } from '../src/support/validators.js';

const schemas = [
  ...[settingsSchema, tagRecordSchema, findingSchema, auditSchema, trialSchema, manifestSchema],
  ...stepKinds.map(({ schema }) => schema),
];
fs.rmSync('dist/validators', { recursive: true, force: true });
fs.mkdirSync('dist/validators');
for (const schema of schemas) {
  const ajv = new Ajv({ ...AJV_OPTIONS, code: { ...AJV_OPTIONS.code, source: true } });
  fs.writeFileSync(path.join('dist', precompiledName(schema)), standalone.default(ajv, ajv.compile(schema)));
}
