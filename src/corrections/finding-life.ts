import fs from 'node:fs';
import path from 'node:path';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { fileNameFor, flushFolder, idFromFileName, listFolder, readOwn } from '../support/disk.js';
import { UserError } from '../support/errors.js';
import { arrayAt } from '../support/json.js';
import { count, sample } from '../support/text.js';
import { parseToml } from '../support/toml.js';
import {
  checkNameIsFree,
  type Finding,
  type FindingFields,
  findFinding,
  nameOf,
  ownNameOf,
  setFinding,
} from './finding.js';

/** In a task's folder of findings. Each deletion is `<name>/<number>/` below it, and nothing there is read as a finding. */
const DELETED = '.deleted';

export interface DeletedFinding {
  /** `_all` for a finding for many tasks. */
  task: string;
  id: string;
  /** Where its files are kept. */
  folder: string;
  /** Every name that it had. */
  names: string[];
}

/** Makes it a draft again, which counts for nothing. */
export function withdrawFinding(finding: Finding): Finding {
  return finding.status === 'draft' ? finding : setFinding(finding, { status: 'draft' });
}

/** Counted from 1. A file that the step names stays in the finding's folder, so that the step can be put back. */
export function removeStep(finding: Finding, number: number): Finding {
  return setFinding(finding, withoutStep(finding, number));
}

export function withoutStep(finding: Finding, number: number): Pick<FindingFields, 'steps'> {
  if (!Number.isInteger(number) || number < 1 || number > finding.steps.length)
    throw new UserError(`${ownNameOf(finding)} has no step ${number}: it has ${count(finding.steps.length, 'step')}.`);
  const steps = finding.steps.toSpliced(number - 1, 1);
  return { steps: steps.length > 0 ? steps : undefined };
}

/** The finding remembers its old names, so that its tags and its filed issue follow it with no tag log rewritten. */
export function renameFinding(audit: Audit, finding: Finding, id: string): Finding {
  if (id === finding.id) return finding;
  const folder = path.dirname(finding.file);
  checkNameIsFree(audit, folderTaskOf(finding), id, finding.file);
  const renamed = setFinding(finding, { former_names: unique([...(finding.former_names ?? []), finding.id]) });
  const target = path.join(path.dirname(folder), id);
  move(folder, target);
  return { ...renamed, id, file: path.join(target, path.basename(finding.file)) };
}

/** Sets its folder aside, for `restoreFinding`. The tags that name it stay. */
export function deleteFinding(finding: Finding): DeletedFinding {
  const folder = path.dirname(finding.file);
  const shelf = path.join(path.dirname(folder), DELETED, finding.id);
  const target = path.join(shelf, String((numbersIn(shelf).at(-1) ?? 0) + 1));
  move(folder, target);
  const names = unique([finding.id, ...(finding.former_names ?? [])]);
  return { task: folderTaskOf(finding), id: finding.id, folder: target, names };
}

/** The last deletion of each name. */
export function deletedFindings(audit: Pick<Audit, 'paths'>): DeletedFinding[] {
  return listFolder(audit.paths.corrections).flatMap(({ name: task }) => {
    const shelves = path.join(audit.paths.corrections, task, DELETED);
    return listFolder(shelves).flatMap(({ name: id }) => {
      const folder = path.join(shelves, id, String(numbersIn(path.join(shelves, id)).at(-1)));
      const file = path.join(folder, 'finding.toml');
      const content = readOwn(file);
      if (!content) return [];
      const former = arrayAt(parseToml(content, file), 'former_names').map(String);
      return { task: idFromFileName(task), id, folder, names: unique([id, ...former]) };
    });
  });
}

/** By `task/id`, or by its id alone where only one deleted finding has it. */
export function findDeleted(audit: Audit, name: string): DeletedFinding {
  const all = deletedFindings(audit);
  const [found, ...others] = all.filter((one) => [nameOf(one), one.id].includes(name));
  if (!found) {
    const known = all.length > 0 ? ` The deleted ones are ${sample(all.map(nameOf), 10)}.` : '';
    throw new UserError(`No finding "${name}" has been deleted.${known}`);
  }
  if (others.length > 0)
    throw new UserError(`"${name}" could be ${sample([found, ...others].map(nameOf))}. Give the task too.`);
  return found;
}

/** Brings a deleted finding back as it was. */
export function restoreFinding(audit: Audit, name: string): Finding {
  const { task, id, folder, names } = findDeleted(audit, name);
  for (const one of names) checkNameIsFree(audit, task, one);
  move(folder, path.join(audit.paths.corrections, fileNameFor(task), id));
  return findFinding(audit, nameOf({ task, id }));
}

function folderTaskOf({ file }: Finding): string {
  return idFromFileName(path.basename(path.dirname(path.dirname(file))));
}

function numbersIn(folder: string): number[] {
  return listFolder(folder)
    .map(({ name }) => Number(name))
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
}

function move(from: string, to: string): void {
  if (listFolder(to).length > 0) throw new UserError(`${to} is in the way. Move it, or choose another name.`);
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.renameSync(from, to);
  flushFolder(path.dirname(to));
}
