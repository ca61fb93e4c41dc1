import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../support/decode.js';
import { isInside, readInside, unlessMissing } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import type { AccountFiles } from '../accounts.js';

/** The programs and libraries of a run, and the settings that an image's configuration would give. */
export interface System {
  /** An image's unpacked root. Without one, runs see `hostPaths`. */
  root?: string;
  hostPaths: string[];
  env: Record<string, string>;
  workdir?: string;
  user?: string;
  accounts: AccountFiles;
}

const USUAL_PATH = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];
const PROGRAMS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];
/** The entries of the host's `/etc` that programs need. Other entries may be private, so runs do not see them. */
const SETTINGS = /^(alternatives|ld\.so\..*|os-release|protocols|services|mime\.types|fonts|java(-.*)?|python3.*)$/;
const CERTIFICATES = ['/etc/ssl/certs', '/etc/ssl/openssl.cnf', '/etc/pki/ca-trust', '/etc/ca-certificates'];

const HOST_ACCOUNTS = {
  passwd: 'root:x:0:0::/root:/bin/bash\nnobody:x:65534:65534::/tmp:/bin/bash\n',
  group: 'root:x:0:\nnogroup:x:65534:\n',
};

/** The machine's own programs. The PATH keeps those of the auditor's entries that a run can see. */
export function hostSystem(mounted: string[]): System {
  const settings = fs.readdirSync('/etc').flatMap((name) => (SETTINGS.test(name) ? [`/etc/${name}`] : []));
  const hostPaths = [...PROGRAMS, ...settings, ...CERTIFICATES].filter((place) => fs.existsSync(place));
  const visible = (place: string): boolean =>
    path.isAbsolute(place) && [...PROGRAMS, ...mounted].some((folder) => isInside(folder, place));
  const entries = (process.env.PATH ?? '').split(':').filter(visible);
  // A version manager keeps Node in the auditor's home, of which a run gets this one file.
  if (!visible(process.execPath)) hostPaths.push(process.execPath);
  const PATH = [...new Set([path.dirname(process.execPath), ...entries, ...USUAL_PATH])].join(':');
  return { hostPaths, env: { PATH }, accounts: HOST_ACCOUNTS };
}

export function imageSystem(root: string): System {
  const { Env, WorkingDir, User } = imageConfig(`${root}.json`);
  const pairs = (Env ?? []).map((pair) => pair.split(/=(.*)/s, 2));
  const text = (file: string): string => readInside(root, file)?.toString() ?? '';
  return {
    root,
    hostPaths: [],
    env: { PATH: USUAL_PATH.join(':'), ...Object.fromEntries(pairs.filter((pair) => pair.length === 2)) },
    workdir: WorkingDir || '/',
    user: User || undefined,
    accounts: { passwd: text('etc/passwd'), group: text('etc/group') },
  };
}

interface ImageConfig {
  Env?: string[] | null;
  WorkingDir?: string | null;
  User?: string | null;
}

/** Reads what `docker image inspect`, `crane config` or `skopeo inspect --config` printed. */
function imageConfig(file: string): ImageConfig {
  const bytes = unlessMissing(() => fs.readFileSync(file));
  if (!bytes) return {};
  try {
    const [image] = [JSON.parse(decodeText(bytes))].flat();
    const config = image?.Config ?? image?.config;
    const env = config?.Env ?? [];
    const texts = Array.isArray(env) ? [...env, config?.WorkingDir ?? '', config?.User ?? ''] : [env];
    if (config && Array.isArray(env) && texts.every((text) => typeof text === 'string')) return config;
    throw new Error('it has no "config" with Env, WorkingDir and User as text');
  } catch (error) {
    throw new UserError(
      `${file} is not an image's configuration (${messageOf(error)}). Write it with "docker image inspect" or "crane config".`,
    );
  }
}
