// Lists what programs can rely on. After an addition: npx tsx test/design/surface.ts > test/design/released.txt
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describeCommands } from '../../scripts/command-reference.js';
import * as library from '../../src/index.js';
import { apiRoutes } from '../../src/web/routes.js';

export async function surface(): Promise<string[]> {
  const index = fs.readFileSync(new URL('../../src/index.ts', import.meta.url), 'utf8');
  const names = [...index.matchAll(/\{([^}]*)\}/g)].flatMap(([, list]) => list.match(/\w+(?=\s*(,|$))/g) ?? []);
  const flags = (await describeCommands()).flatMap(({ name, usage, options }) => [
    `command ${usage}`,
    ...options.flatMap((option) => [
      ...[option.name, ...option.aliases].map((flag) => `flag ${option.common ? '*' : name} ${flag}`),
      ...(option.choices ?? []).map((choice) => `flag ${name} ${option.name}=${choice}`),
    ]),
  ]);
  const entries = [
    ...names.map((name) => `${name in library ? 'value' : 'type'} ${name}`),
    ...flags,
    ...apiRoutes({}).routes.map(({ method, path }) => `route ${method} ${path}`),
  ];
  return [...new Set(entries)].sort();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log((await surface()).join('\n'));
