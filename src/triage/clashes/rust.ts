import { type Name, outlineOf } from '../outline.js';
import type { SourceFile } from '../sources.js';
import type { Clash, ClashFinder } from './clash.js';

/** `x.rs` and `x/mod.rs` are one module, and `tests/x.rs` and `tests/x/main.rs` one test target. */
function moduleOf(file: string): string {
  return file.replace(/(?<=(?:^|\/)tests\/[^/]+)\/main\.rs$|\/mod\.rs$|\.rs$/, '');
}

/** Each file under `tests/` is a crate of its own, so only `src/` is shared. */
function crateOf(file: string): string | undefined {
  return /^(?:.*\/)?src\/(?!bin\/)/.exec(file)?.[0];
}

/** A type that a hidden file declares is another type than the submission's of that name. */
async function foreignItemsOf(hidden: SourceFile): Promise<Name[]> {
  if (!/\bimpl\b/.test(hidden.text)) return [];
  const { names, methods } = await outlineOf(hidden);
  const local = new Set(names.map(({ name }) => name));
  const typesOf = (item: string): string[] => item.split(/\W+/).slice(0, item.includes('::') ? 1 : undefined);
  return methods.filter(({ name }) => !typesOf(name).some((type) => local.has(type)));
}

/** Every file is a module with a scope of its own, so functions of one name in two files do not clash. */
export const rustClashes: ClashFinder = async (task, submitted) => {
  const clashes: Clash[] = [];
  for (const hidden of task.hidden.filter(({ path }) => path.endsWith('.rs'))) {
    for (const own of submitted.filter(({ path }) => path.endsWith('.rs'))) {
      if (moduleOf(own.path) === moduleOf(hidden.path))
        clashes.push({ name: moduleOf(own.path), of: 'file', hidden: { file: hidden }, submitted: { file: own } });
      if (!crateOf(hidden.path) || crateOf(hidden.path) !== crateOf(own.path)) continue;
      for (const { name, line } of await foreignItemsOf(hidden)) {
        const twin = (await outlineOf(own)).methods.find((method) => method.name === name);
        if (!twin) continue;
        const places = { hidden: { file: hidden, line }, submitted: { file: own, line: twin.line } };
        clashes.push({ name, of: 'declaration', ...places });
      }
    }
  }
  return clashes;
};
