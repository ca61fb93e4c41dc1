import { UserError } from '../support/errors.js';

export interface Account {
  uid: number;
  gid: number;
  home: string;
}

/** The text of an image's `/etc/passwd` and `/etc/group`. */
export interface AccountFiles {
  passwd: string;
  group: string;
}

/** Reads `user` or `user:group`, by name or number, as Docker does. */
export function accountOf(wanted: string, files: AccountFiles): Account {
  const [user, group] = wanted.split(':');
  const entry = find(files.passwd, user || '0', 'user');
  return {
    uid: Number(entry[2]),
    gid: Number(group ? find(files.group, group, 'group')[2] : (entry[3] ?? 0)),
    home: entry[5] || '/',
  };
}

function find(file: string, name: string, kind: string): string[] {
  const numeric = /^\d+$/.test(name);
  const entries = file.split('\n').map((line) => line.split(':'));
  const entry = entries.find((fields) => fields[numeric ? 2 : 0] === name && /^\d+$/.test(fields[2] ?? ''));
  if (entry) return entry;
  if (numeric || name === 'root') return [name, '', numeric ? name : '0'];
  throw new UserError(`The task runs as the ${kind} "${name}", which its environment does not have.`);
}
