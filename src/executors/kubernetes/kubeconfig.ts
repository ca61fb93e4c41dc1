import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { unique } from '../../support/collections.js';
import { unlessMissing } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { arrayAt, type JsonObject, stringAt, valueAt } from '../../support/json.js';
import { parseYamlValue } from '../../support/yaml.js';

/** The entries that one context names, with their paths made absolute. */
export interface ChosenContext {
  cluster: JsonObject & { server: string };
  user: JsonObject;
  namespace?: string;
}

interface KubeconfigFile {
  file: string;
  content: unknown;
}

/** The keys that hold a path, which is relative to the file that has it. */
const PATHS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile', 'token-file'];

/** The names in a context, which YAML may take for numbers. */
const NAMES = ['cluster', 'user', 'namespace'];

/** The files that kubectl would read, in its order. One that does not exist is passed over. */
export function readKubeconfigs(): KubeconfigFile[] {
  const listed = process.env.KUBECONFIG?.split(path.delimiter).filter(Boolean) ?? [];
  return (listed.length > 0 ? listed : [path.join(os.homedir(), '.kube/config')]).flatMap((file) => {
    try {
      const bytes = unlessMissing(() => fs.readFileSync(file));
      return bytes ? [{ file, content: parseYamlValue(bytes, 'it', { uniqueKeys: false, merge: true }) }] : [];
    } catch (error) {
      throw new UserError(`The kubeconfig cannot be read: ${file}: ${messageOf(error)}`);
    }
  });
}

/** As for kubectl, the first file to give the current context, or an entry of some name, wins. */
export function chooseContext(files: readonly KubeconfigFile[], wanted: string | undefined): ChosenContext {
  const name = wanted ?? files.map(({ content }) => stringAt(content, 'current-context')).find(Boolean);
  const context = entryOf(files, 'context', name);
  const cluster = entryOf(files, 'cluster', stringAt(context, 'cluster'));
  const server = stringAt(cluster, 'server');
  if (!server) {
    const known = files.flatMap(({ content }) =>
      arrayAt(content, 'contexts').flatMap((one) => stringAt(one, 'name') ?? []),
    );
    throw new UserError(
      `The kubeconfig has no ${name ? `cluster for the context "${name}"` : 'current-context'}. ` +
        `Set context under [kubernetes] in audit.toml. Its contexts are: ${unique(known).join(', ') || 'none'}.`,
    );
  }
  const user = entryOf(files, 'user', stringAt(context, 'user'));
  // kubectl takes an address without a scheme for https only where the entries mention certificates.
  const isSecure = Object.entries({ ...cluster, ...user }).some(
    ([key, value]) => value && /certificate|tls-verify/.test(key),
  );
  const address = server.includes('://') ? server : `${isSecure ? 'https' : 'http'}://${server}`;
  return { cluster: { ...cluster, server: address }, user, namespace: stringAt(context, 'namespace') || undefined };
}

function entryOf(files: readonly KubeconfigFile[], kind: string, name: string | undefined): JsonObject {
  for (const { file, content } of files) {
    const found = arrayAt(content, `${kind}s`).find((one) => name && stringAt(one, 'name') === name);
    if (!found) continue;
    const entry = { ...(valueAt(found, kind) as JsonObject) };
    // kubectl refuses these too. Passing over one would send the runs to the default namespace, or without a login.
    const notText = NAMES.find((key) => typeof (entry[key] ?? '') !== 'string');
    if (notText) throw new UserError(`${file}: the ${notText} of the ${kind} "${name}" is not text. Put it in quotes.`);
    const absolute = (place: string): string => path.resolve(path.dirname(file), place);
    for (const key of PATHS) if (stringAt(entry, key)) entry[key] = absolute(entry[key] as string);
    // A bare command is looked for on the PATH.
    const command = stringAt(entry, 'exec', 'command') ?? '';
    if (path.basename(command) !== command) entry.exec = { ...(entry.exec as JsonObject), command: absolute(command) };
    return entry;
  }
  return {};
}
