import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { Ajv } from 'ajv';
import { settingsSchema } from '../../src/audit/settings.js';
import { tagRecordSchema } from '../../src/audit/tag.js';
import { findingSchema } from '../../src/corrections/finding.js';
import { AJV_OPTIONS, precompiledName } from '../../src/support/validators.js';

it('the build has validators for the files that every command reads, and they find what Ajv finds', () => {
  const built = (schema) => createRequire(import.meta.url)(`../../dist/${precompiledName(schema)}`);
  const values = [{}, [], { version: '1', title: '', other: 1 }, { policy: { repeats: 0 }, tag: 'no', kind: 'no' }];
  for (const schema of [settingsSchema, tagRecordSchema, findingSchema]) {
    const verdicts = (validate) => values.map((value) => [validate(value), validate.errors]);
    assert.deepEqual(verdicts(built(schema)), verdicts(new Ajv(AJV_OPTIONS).compile(schema)));
  }
});
