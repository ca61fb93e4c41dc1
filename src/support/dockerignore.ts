import type { Ignore } from '@balena/dockerignore';
import { patternsIn } from './ignore-file.js';
import { onFirstUse } from './on-first-use.js';
import type { FileTree, TreeFile } from './tree.js';

const library = onFirstUse<(options: { ignorecase: boolean }) => Ignore>('@balena/dockerignore');

/** Only the first that exists counts. */
export const IGNORE_FILES = ['Dockerfile.dockerignore', '.dockerignore'];

/** Tells the paths that `docker build` leaves out of a context, whose files `read` gives. */
export function ignoredBy(read: (name: string) => Buffer | undefined): (name: string) => boolean {
  for (const file of IGNORE_FILES) {
    const content = read(file);
    if (!content) continue;
    const rules = library()({ ignorecase: false }).add(patternsIn(content, file).join('\n'));
    return (name) => rules.ignores(name);
  }
  return () => false;
}

/** The files of a build context that `COPY` can see. */
export function withoutIgnored(context: FileTree): Map<string, TreeFile> {
  const isIgnored = ignoredBy((name) => context.get(name)?.content);
  return new Map([...context].filter(([name]) => !isIgnored(name)));
}
