import type { Ignore } from '@balena/dockerignore';
import { decodeText } from './decode.js';
import { onFirstUse } from './on-first-use.js';
import type { FileTree, TreeFile } from './tree.js';

const library = onFirstUse<(options: { ignorecase: boolean }) => Ignore>('@balena/dockerignore');

/** Only the first that exists counts. */
export const IGNORE_FILES = ['Dockerfile.dockerignore', '.dockerignore'];

/** Tells the paths that `docker build` leaves out of a context, whose files `read` gives. */
export function ignoredBy(read: (name: string) => Buffer | undefined): (name: string) => boolean {
  const patterns = IGNORE_FILES.map(read).find((content) => content !== undefined);
  if (!patterns) return () => false;
  const rules = library()({ ignorecase: false }).add(decodeText(patterns));
  return (name) => rules.ignores(name);
}

/** The files of a build context that `COPY` can see. */
export function withoutIgnored(context: FileTree): Map<string, TreeFile> {
  const isIgnored = ignoredBy((name) => context.get(name)?.content);
  return new Map([...context].filter(([name]) => !isIgnored(name)));
}
