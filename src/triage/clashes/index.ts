import type { TaskView } from '../rule.js';
import { type SourceFile, surviving } from '../sources.js';
import type { Clash, ClashFinder } from './clash.js';
import { goClashes } from './go.js';
import { pytestClashes } from './pytest.js';
import { rustClashes } from './rust.js';

export type { Clash } from './clash.js';

const finders: readonly ClashFinder[] = [goClashes, pytestClashes, rustClashes];

/** The names that clash by the rules of their language, whatever the results were. */
export async function findClashes(task: TaskView, submitted: readonly SourceFile[]): Promise<Clash[]> {
  const kept = surviving(submitted, task.hidden);
  const clashes: Clash[][] = [];
  for (const find of finders) clashes.push(await find(task, kept));
  return clashes.flat();
}
