// Writes the JSON Schemas of the hand-edited files, for editors. They are the ones that the readers check with.
import fs from 'node:fs';
import path from 'node:path';
import { settingsSchema } from '../src/audit/settings.js';
import { findingSchema } from '../src/corrections/finding.js';
import { stepKinds } from '../src/corrections/steps/index.js';

const steps = { type: 'array', items: { oneOf: stepKinds.map(({ schema }) => schema) } };
const schemas = {
  audit: settingsSchema,
  finding: { ...findingSchema, properties: { ...findingSchema.properties, steps } },
};

const [folder = 'dist/schemas'] = process.argv.slice(2);
fs.mkdirSync(folder, { recursive: true });
for (const [name, schema] of Object.entries(schemas)) {
  const whole = { $schema: 'http://json-schema.org/draft-07/schema#', title: `${name}.toml`, ...schema };
  fs.writeFileSync(path.join(folder, `${name}.json`), `${JSON.stringify(whole, null, 2)}\n`);
}
