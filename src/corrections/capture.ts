import fs from 'node:fs';
import path from 'node:path';
import type { StructuredPatchHunk } from 'diff';
import { HUNK_MARK } from '../audit/task.js';
import { writeAtomically } from '../support/disk.js';
import { UserError } from '../support/errors.js';
import { diffHunks, formatFilePatch } from '../support/patch.js';
import { fromByteString, toByteString } from '../support/text.js';
import { changedPaths, type FileTree } from '../support/tree.js';
import { appendStep, type Finding } from './finding.js';

/** Saves the difference between two versions of an unfolded task as a finding's next `patch` step. */
export function capturePatch(finding: Finding, before: FileTree, after: FileTree): { finding: Finding; file: string } {
  const folder = path.dirname(finding.file);
  let number = finding.steps.length + 1;
  while (fs.existsSync(path.join(folder, `step-${number}.patch`))) number++;
  const name = `step-${number}.patch`;
  const parts = changedPaths(before, after).map((file) => {
    const [old, fresh] = [before.get(file), after.get(file)];
    return formatFilePatch(
      file,
      old,
      fresh,
      hunksOf(toByteString(old?.content ?? ''), toByteString(fresh?.content ?? '')),
    );
  });
  writeAtomically(path.join(folder, name), fromByteString(parts.join('')));
  try {
    return { finding: appendStep(finding, { kind: 'patch', file: name }), file: path.join(folder, name) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(
      `${error.message}\nThe edit is saved as ${name}. Add a step with kind = "patch" and file = "${name}".`,
    );
  }
}

/** Marks are kept out of the context, so that an edit of a file's hunks also fits the whole file. */
function hunksOf(before: string, after: string): StructuredPatchHunk[] {
  const sectionsOf = (text: string): string[] => text.split(new RegExp(`(?<=^|\\n)${HUNK_MARK}.*\\n`)).slice(1);
  const [old, fresh] = [sectionsOf(before), sectionsOf(after)];
  if (!before.startsWith(HUNK_MARK) || old.length !== fresh.length) return diffHunks(before, after);
  const linesIn = (sections: string[]): number => sections.join('').split('\n').length + sections.length;
  return old.flatMap((section, index) =>
    diffHunks(section, fresh[index] ?? '').map((hunk) => ({
      ...hunk,
      oldStart: hunk.oldStart + linesIn(old.slice(0, index)),
      newStart: hunk.newStart + linesIn(fresh.slice(0, index)),
    })),
  );
}
