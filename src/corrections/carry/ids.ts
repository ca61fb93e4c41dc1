import path from 'node:path';
import { HIDDEN, type RequiredTest } from '../../audit/task.js';
import { groupBy } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { escapeRegExp, sample } from '../../support/text.js';
import { type Grammar, grammarOf } from '../../syntax/parser.js';
import type { StepContext, StepEffect } from '../steps/step.js';

const { dirname, basename, parse } = path.posix;

/** Gives required tests their new ids. An old id is not kept: the submission's own test of that name would be credited. */
export function carryIds({ files, testList }: StepContext, renamedTests: ReadonlyMap<string, string>): StepEffect {
  const tests = testList?.read(files);
  if (!testList || !tests || renamedTests.size === 0) return { files };
  const fresh = new Set(renamedTests.values());
  const taken = tests.find((test) => fresh.has(test.id));
  if (taken) throw new UserError(`"${taken.id}" is a required id already.`);
  const mapped = tests.find((test) => renamedTests.has(test.id) && test.alternatives);
  if (mapped) throw new UserError(`could not carry the alternatives of "${mapped.id}". Map it after this step.`);
  const carried = tests.map((test) => ({ ...test, id: renamedTests.get(test.id) ?? test.id }));
  return { files: testList.write(files, carried), renamedTests };
}

export function idsForRenamedSymbol(
  tests: readonly RequiredTest[],
  { file, from, to, grammar }: { file: string; from: string; to: string; grammar: Grammar },
): Map<string, string> {
  // Most JavaScript tests have titles, which a rename leaves alone, but a few runners go by function names.
  const titled = (id: string): boolean => !['go', 'python', 'rust'].includes(grammar) && /\s/.test(id);
  const end = grammar === 'go' ? '(?=$|/)' : '(?=$|[.:[])';
  const pattern = new RegExp(`^((?:[^[]*?[.: $])?)${escapeRegExp(from)}${end}`);
  const byOwner = groupBy(
    tests.filter((test) => pattern.test(test.id) && !titled(test.id)),
    (test) => pattern.exec(test.id)?.[1]?.replace(/(?<![.: $])[.: $]+$/, '') ?? '',
  );
  const owner = ownerOf([...byOwner.keys()], file.slice(HIDDEN.length), grammar);
  const owned = owner === undefined ? [] : (byOwner.get(owner) ?? []);
  return new Map(owned.map(({ id }) => [id, id.replace(pattern, (_all, start: string) => start + to)]));
}

/** Which of the packages or modules that have a test of this name is the file's own. */
function ownerOf(owners: string[], file: string, grammar: Grammar): string | undefined {
  const endsWith = (owner: string, end: string): boolean =>
    new RegExp(`(^|[./])${escapeRegExp(end)}(\\.py)?$`).test(owner);
  let own = owners;
  if (grammar === 'python') own = owners.filter((owner) => owner === '' || endsWith(owner, parse(file).name));
  if (grammar === 'go') {
    own = owners.filter((owner) =>
      dirname(file) === '.'
        ? owners.every((other) => `${other}/`.startsWith(`${owner}/`))
        : owner === '' || isPackageOf(owner, dirname(file)),
    );
    if (own.length === 0 && owners.length > 0) {
      throw new UserError(
        `could not carry the required ids: cannot tell whether ${sample(owners)} is the package in ${dirname(file)}.`,
      );
    }
  }
  if (own.length > 1) {
    const place = grammar === 'go' ? dirname(file) : file.replace(/\.\w+$/, '');
    own = own.filter(
      (owner) => owner.replaceAll('.', '/').endsWith(place) || (grammar === 'rust' && owner.includes(parse(file).name)),
    );
    if (own.length !== 1)
      throw new UserError(`could not carry the required ids: ${sample(owners)} each have a test of this name.`);
  }
  return own[0];
}

/** A module may begin below the repository's root, so the import path need only end as the folder does. */
function isPackageOf(importPath: string, folder: string): boolean {
  return basename(importPath.replace(/\/v\d+$/, '')) === basename(folder) || basename(importPath) === basename(folder);
}

export function idsForMovedFile(
  tests: readonly RequiredTest[],
  from: string,
  to: string,
  hasNamesake: boolean,
): Map<string, string> {
  if (grammarOf(from) === 'go') return new Map();
  const stem = (file: string): string => file.slice(0, file.length - parse(file).ext.length);
  const forms: [string, string][] = [
    [from, to],
    [stem(from).replaceAll('/', '.'), stem(to).replaceAll('/', '.')],
  ];
  // Runners that start in a subfolder give only the end of the path.
  if (dirname(from) === dirname(to) && !hasNamesake)
    forms.push([basename(from), basename(to)], [parse(from).name, parse(to).name]);
  const modules = grammarOf(from) === 'python' || grammarOf(from) === 'rust';
  const patterns = forms
    .filter(([old]) => modules || old.endsWith(parse(from).ext))
    .map(([old, fresh]) => ({ fresh, pattern: new RegExp(`(?<=^|[/.: ])${escapeRegExp(old)}(?=[.:$ >])`) }));

  const renamed = new Map<string, string>();
  for (const { id } of tests) {
    const form = patterns.find(({ pattern }) => pattern.test(id));
    if (form)
      renamed.set(
        id,
        id.replace(form.pattern, () => form.fresh),
      );
    else if (!hasNamesake && id.includes(basename(from)))
      throw new UserError(`could not carry the required id "${id}".`);
  }
  return renamed;
}
