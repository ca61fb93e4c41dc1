import path from 'node:path';
import { patternsIn } from '../../support/ignore-file.js';
import { onFirstUse } from '../../support/on-first-use.js';
import { type FileTree, foldersAbove } from '../../support/tree.js';

const picomatch = onFirstUse<typeof import('picomatch')>('picomatch');

const GIT_SYNTAX = { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true };

export const isIgnoreFile = (name: string): boolean => path.posix.basename(name) === '.harborignore';

/** Leaves out what each `.harborignore` hides, by Git's rules, and those files themselves. */
export function withoutHarborIgnored(files: FileTree): FileTree {
  const lists = [...files].filter(([name]) => isIgnoreFile(name)).sort(([a], [b]) => a.length - b.length);
  if (lists.length === 0) return files;
  const rules = lists.flatMap(([name, { content }]) =>
    patternsIn(content, name).flatMap((line) => ruleOf(name.replace(/[^/]*$/, ''), line) ?? []),
  );
  const hides = (name: string, isFolder: boolean): boolean =>
    rules.findLast((rule) => rule.matches(name, isFolder))?.hides ?? false;
  const isHidden = (name: string): boolean =>
    isIgnoreFile(name) || hides(name, false) || foldersAbove(name).some((folder) => hides(folder, true));
  return new Map([...files].filter(([name]) => !isHidden(name)));
}

function ruleOf(
  below: string,
  line: string,
): { hides: boolean; matches(name: string, isFolder: boolean): boolean } | undefined {
  const pattern = line.replace(/^!|\/$/g, '');
  if (line.startsWith('#') || pattern === '') return undefined;
  const glob = pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`;
  const isMatch = picomatch()(glob.replace(/\/\*\*$/, '/**/*').replace(/[()|]/g, '\\$&'), GIT_SYNTAX);
  return {
    hides: !line.startsWith('!'),
    matches: (name, isFolder) =>
      (isFolder || !line.endsWith('/')) && name.startsWith(below) && isMatch(name.slice(below.length)),
  };
}
