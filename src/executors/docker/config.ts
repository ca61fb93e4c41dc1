import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { decodeText } from '../../support/decode.js';
import { unlessMissing } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import { isObject, type JsonObject, jsonIn } from '../../support/json.js';

/** Where the docker command keeps its settings, logins and contexts. */
export function configFolder(): string {
  return process.env.DOCKER_CONFIG || path.join(os.homedir(), '.docker');
}

/** Undefined if the file is missing or empty. */
export function readConfig(name = 'config.json'): JsonObject | undefined {
  const file = path.join(configFolder(), name);
  const text = decodeText(unlessMissing(() => fs.readFileSync(file)) ?? Buffer.alloc(0));
  if (text.trim() === '') return undefined;
  // A parser's message would quote the text, which can hold a password.
  const config = jsonIn(text);
  if (!isObject(config))
    throw new UserError(`${file} is not valid JSON, or holds no object. Mend it, or move it away.`);
  return config;
}
