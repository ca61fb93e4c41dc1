import path from 'node:path';
import { type Name, outlineOf } from '../outline.js';
import type { SourceFile } from '../sources.js';
import type { Clash, ClashFinder } from './clash.js';
import { buildsOf, isBuilt } from './go-builds.js';

const { dirname } = path.posix;

/** A package's files share a folder and a package clause. `x_test` is a package apart from `x`. */
export async function inOneGoPackage(a: SourceFile, b: SourceFile): Promise<boolean> {
  if (dirname(a.path) !== dirname(b.path)) return false;
  const [first, second] = [(await outlineOf(a)).goPackage, (await outlineOf(b)).goPackage];
  if (first && second) return first === second;
  // Hunks seldom show the clause. Only a test file can be in the external package.
  const unknown = first ? b : a;
  return !(first ?? second)?.endsWith('_test') || unknown.path.endsWith('_test.go');
}

export const goClashes: ClashFinder = async (task, submitted) => {
  const hiddenGo = task.hidden.filter((file) => file.path.endsWith('.go'));
  const builds = hiddenGo.length > 0 ? buildsOf(task.files, task.hidden) : [];
  const clashes: Clash[] = [];
  for (const hidden of hiddenGo) {
    for (const own of submitted) {
      const together = builds.some((build) => isBuilt(own, build) && isBuilt(hidden, build));
      if (!together || !(await inOneGoPackage(hidden, own))) continue;
      const [theirs, ours] = [await outlineOf(hidden), await outlineOf(own)];
      const pair = (left: Name[], right: Name[]): void => {
        const lines = new Map(right.map(({ name, line }) => [name, line]));
        for (const { name, line } of left.filter(({ name }) => name !== 'init' && lines.has(name))) {
          const places = { hidden: { file: hidden, line }, submitted: { file: own, line: lines.get(name) } };
          clashes.push({ name, of: 'declaration', ...places });
        }
      };
      // No name may be both declared in a package and imported by one of its files.
      pair([...theirs.names, ...theirs.methods], [...ours.names, ...ours.methods, ...ours.imports]);
      pair(theirs.imports, ours.names);
    }
  }
  return clashes;
};
