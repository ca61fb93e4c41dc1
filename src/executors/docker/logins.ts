import { execFile } from 'node:child_process';
import { codeOf, UserError } from '../../support/errors.js';
import { isObject, jsonIn, objectAt, stringAt } from '../../support/json.js';
import { readConfig } from './config.js';

const HUB = 'index.docker.io';
/** `docker login` stores Docker Hub's login under this name. */
const HUB_ADDRESS = `https://${HUB}/v1/`;
const HELPER_SECONDS = 60;

export interface RegistryLogin {
  serveraddress: string;
  username?: string;
  password?: string;
  identitytoken?: string;
  registrytoken?: string;
}

/** The first part of a name is a registry only if it looks like a host. */
function registryOf(image: string): string {
  const [first = '', ...rest] = image.split('/');
  const named = rest.length > 0 && (/[.:A-Z]/.test(first) || first === 'localhost');
  return named && first !== 'docker.io' ? first : HUB;
}

/** What `docker login` stored for this image's registry, and for no other. */
export async function loginFor(image: string): Promise<RegistryLogin | undefined> {
  const config = readConfig();
  const registry = registryOf(image);
  const serveraddress = registry === HUB ? HUB_ADDRESS : registry;
  const helper = stringAt(config, 'credHelpers', serveraddress) ?? stringAt(config, 'credsStore');
  if (helper) return askHelper(helper, serveraddress);

  const auths = objectAt(config, 'auths');
  const key = [serveraddress, ...Object.keys(auths ?? {})].find(
    (name) => objectAt(auths, name) && name.replace(/^https?:\/\//, '').split('/')[0] === registry,
  );
  if (key === undefined) return undefined;
  const field = (name: string): string | undefined => stringAt(auths, key, name) || undefined;
  const pair = Buffer.from(field('auth') ?? '', 'base64').toString();
  const [username = field('username'), password = field('password')] = pair ? pair.split(/:(.*)/s) : [];
  return {
    serveraddress,
    username,
    password,
    identitytoken: field('identitytoken'),
    registrytoken: field('registrytoken'),
  };
}

function askHelper(helper: string, serveraddress: string): Promise<RegistryLogin | undefined> {
  const program = `docker-credential-${helper}`;
  return new Promise((resolve, reject) => {
    const child = execFile(program, ['get'], { timeout: HELPER_SECONDS * 1000 }, (error, stdout) => {
      const answer = error ? undefined : jsonIn(stdout);
      const [username, secret] = [stringAt(answer, 'Username'), stringAt(answer, 'Secret')];
      if (secret && username === '<token>') resolve({ serveraddress, identitytoken: secret });
      else if (secret) resolve({ serveraddress, username, password: secret });
      else if (isObject(answer) || stdout.includes('credentials not found')) resolve(undefined);
      else reject(new UserError(`${program} ${codeOf(error) === 'ENOENT' ? 'is not on the PATH' : 'gave no answer'}`));
    });
    child.stdin?.on('error', () => {}).end(serveraddress);
  });
}
