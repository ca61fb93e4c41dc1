import type { AuditState } from '../scoring/state.js';
import type { Audit } from '../store/audit.js';
import { LoadedTask } from '../tasks/loaded-task.js';

/** A task as its corrections were assessed on it. One that has none is read now. */
export async function loadedTaskOf(audit: Audit, state: AuditState, task: string): Promise<LoadedTask> {
  return state.correctionsOf(task)[0]?.loaded ?? LoadedTask.open(audit, task);
}
