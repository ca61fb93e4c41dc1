import type { Task } from '../../audit/task.js';
import type { Finding } from '../../corrections/finding.js';
import { readTasksAt } from '../../ingest/tasks-at.js';
import { deriveState } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { UserError } from '../../support/errors.js';
import { diffTrees, readPatch } from '../../support/patch.js';
import { oneLine, sample, toByteString } from '../../support/text.js';
import { changedPaths, type FileTree } from '../../support/tree.js';
import { LoadedTask } from '../../tasks/loaded-task.js';
import { proposedFiles } from './draft.js';
import { findingsToReport } from './write.js';

export interface FindingInVersion {
  task: string;
  id: string;
  state: 'unchanged' | 'has-correction' | 'needs-another-look';
  detail?: string;
}

/** Says of each finding that counts what another version of the benchmark did about it. */
export async function compareWithVersion(audit: Audit, tasksPath: string): Promise<FindingInVersion[]> {
  const findings = findingsToReport(await deriveState(audit));
  const next = await readTasksAt(
    tasksPath,
    findings.map(({ task }) => audit.task(task).format),
    audit.paths.cache,
  );
  const results: FindingInVersion[] = [];
  for (const finding of findings) {
    const found = await compare(audit, finding, next.get(finding.task)).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      return { state: 'needs-another-look', detail: error.message } as const;
    });
    results.push({ task: finding.task, id: finding.id, ...found });
  }
  return results;
}

async function compare(
  audit: Audit,
  finding: Finding,
  task: Task | undefined,
): Promise<Pick<FindingInVersion, 'state' | 'detail'>> {
  if (!task) return { state: 'needs-another-look', detail: 'the task is not in that version' };
  if (finding.cause)
    return {
      state: 'needs-another-look',
      detail: `its cause is the ${finding.cause}, which a task's files do not show`,
    };
  const loaded = await LoadedTask.open(audit, finding.task);
  const next = new LoadedTask(audit, task, loaded.environment);
  const changed = changedPaths(loaded.files, next.files);
  if (changed.length === 0 && next.original === loaded.original) return { state: 'unchanged' };
  const sentence = finding.kind === 'ambiguity' && oneLine(finding.clarification ?? '');
  const has = sentence
    ? [...next.files].some(
        ([name, { content }]) => !name.includes('/') && oneLine(content.toString()).includes(sentence),
      )
    : holdsChange(loaded.files, await proposedFiles(loaded, finding), next.files);
  return has
    ? { state: 'has-correction' }
    : { state: 'needs-another-look', detail: `changed: ${sample(changed) || 'its settings'}` };
}

/** Whether every part of a change, with the lines around it, stands in `next`. */
function holdsChange(before: FileTree, after: FileTree, next: FileTree): boolean {
  const parts = readPatch(diffTrees(before, after), 'the correction');
  const holds = ({ oldPath, newPath, hunks }: (typeof parts)[number]): boolean => {
    if (oldPath !== undefined && oldPath !== newPath && next.has(oldPath)) return false;
    if (newPath === undefined) return true;
    const file = next.get(newPath);
    const text = toByteString(file?.content ?? '');
    // A hunk that only deletes leaves lines that were there before, too.
    const stands = (hunk: (typeof hunks)[number]): boolean =>
      text.includes(hunk.after.join('')) &&
      (hunk.after.length >= hunk.before.length || !text.includes(hunk.before.join('')));
    return file !== undefined && hunks.every(stands);
  };
  return parts.length > 0 && parts.every(holds);
}
