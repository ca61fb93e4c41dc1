import { HIDDEN, type Task, VERIFIER } from '../audit/task.js';
import { formatNamed } from '../formats/index.js';
import type { Digest } from '../support/digest.js';
import { UserError } from '../support/errors.js';
import { noteRead } from '../support/reads.js';
import { digestOfTree } from '../support/tree.js';
import type { LoadedTask } from './loaded-task.js';

/** What tells a task from others and from its other versions, whatever it is called. */
export interface TaskContent {
  instruction: Digest;
  evaluator: Digest;
}

/** Undefined if the task's files cannot be read. `loaded` spares reading them again. */
export function contentOfTask(task: Task, loaded?: LoadedTask): TaskContent | undefined {
  noteRead(task.path);
  const format = formatNamed(task.format);
  // The content must not depend on what was read from an environment.
  const plain = loaded?.baseFiles ? undefined : loaded;
  try {
    const files = plain?.files ?? format.unfold(task);
    const instructions = [...files].filter(([name]) => !name.startsWith(VERIFIER) && !name.startsWith(HIDDEN));
    return {
      instruction: digestOfTree(new Map(instructions)),
      evaluator: plain?.original ?? digestOfTree(format.fold(task, files)),
    };
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
