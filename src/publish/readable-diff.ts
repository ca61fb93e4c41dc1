import type { Finding } from '../corrections/finding.js';
import { diffTrees } from '../support/patch.js';
import type { FileTree } from '../support/tree.js';

/** For reading, not for applying. A moved file would otherwise be printed whole, and look like a deleted test. */
export function readableDiff({ steps }: Pick<Finding, 'steps'>, before: FileTree, after: FileTree): string {
  const moved = new Map(before);
  const renames: string[] = [];
  for (const step of steps) {
    if (step.kind !== 'move-file') continue;
    const [from, to] = [String(step.from), String(step.to)];
    const file = moved.get(from);
    if (!file) continue;
    moved.delete(from);
    moved.set(to, file);
    renames.push(`rename from ${from}\nrename to ${to}\n`);
  }
  return renames.join('') + diffTrees(moved, after).toString();
}
