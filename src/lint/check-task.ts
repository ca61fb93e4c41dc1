import path from 'node:path';
import { INSTRUCTION, type Task } from '../audit/task.js';
import { formatNamed } from '../formats/index.js';
import { decodeText } from '../support/decode.js';
import { isFolder, readInside, toPosix, walkFolders } from '../support/disk.js';
import { UserError } from '../support/errors.js';
import { changeLinesOf } from '../triage/needs/change.js';
import { materialOf } from '../triage/needs/material.js';
import { damageIn } from './damage.js';
import { isPatchFile, type Place, placeOnDisk } from './places.js';
import type { Flag, LintedTask } from './rule.js';
import { lintRules } from './rules/index.js';

export interface LintFlag extends Flag {
  task: string;
  rule: string;
  /** Relative to the task's folder, or a file of the unfolded task where the task is not a folder. */
  file: string;
  /** The same place in the unfolded task, which is how a finding's steps name it. */
  unfolded?: Place;
}

/** A flag on a task as a whole. */
export function taskFlag(task: string, rule: string, message: string): LintFlag {
  return { task, rule, file: '.', line: 1, message, risk: 1 };
}

/** Everything that can be told without running the task. */
export async function checkTask(task: Task): Promise<LintFlag[]> {
  const flags: LintFlag[] = [];
  try {
    for (const flag of damagedPatches(task)) flags.push({ task: task.id, rule: 'damaged-patch', ...flag });
    const format = formatNamed(task.format);
    const files = format.unfold(task);
    const evaluator = format.fold(task, files);
    const references = format.references(task);
    const instructions = references.flatMap(({ part }) => (part && format.instructionFile?.(part)) || []);
    const instruction = [INSTRUCTION, ...instructions]
      .map((name) => decodeText(files.get(name)?.content ?? Buffer.alloc(0)))
      .join('\n\n');
    const required = format.testList?.read(files);
    const versions = references.map(({ submission }) => changeLinesOf(submission));
    const testPatch = [...evaluator].flatMap(([name, { content }]) =>
      isPatchFile(name) ? changeLinesOf({ kind: 'patch', content }) : [],
    );
    const { regressionGroup } = format.testList ?? {};
    const linted: LintedTask = {
      files,
      instruction,
      required,
      reference: versions
        .flat()
        .filter(({ state }) => state === 'added' || state === 'kept')
        .map(({ state, ...line }) => ({ ...line, added: state === 'added' })),
      // Where a task has parts, the last reference holds the work of all.
      material: materialOf({
        files,
        instruction,
        reference: () => versions.at(-1) ?? [],
        testPatch,
        required,
        regressionGroup,
      }),
    };
    for (const rule of lintRules) {
      for (const flag of await rule.check(linted)) {
        const unfolded = { file: flag.file, line: flag.line };
        flags.push({ task: task.id, rule: rule.name, ...flag, ...placeOnDisk(task, files, evaluator, flag), unfolded });
      }
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (flags.length === 0) flags.push(taskFlag(task.id, 'unreadable', error.message));
  }
  return flags;
}

/** Patches further down are fixtures, which may be damaged on purpose. */
function damagedPatches(task: Task): Flag[] {
  if (!isFolder(task.path)) return [];
  const flags: Flag[] = [];
  for (const { folder, entries, prune } of walkFolders(task.path)) {
    if (folder !== '') prune();
    for (const { name } of entries.filter((entry) => entry.isFile() && isPatchFile(entry.name))) {
      const file = toPosix(path.join(folder, name));
      flags.push(...damageIn(file, readInside(task.path, file) ?? Buffer.alloc(0)));
    }
  }
  return flags;
}
