import path from 'node:path';
import { type Evaluator, HIDDEN, INSTRUCTION, type Task, VERIFIER } from '../../audit/task.js';
import { UserError } from '../../support/errors.js';
import { type FileTree, fileOf, prefixed, subtree, type TreeFile } from '../../support/tree.js';
import { foldPatch, unfoldPatch } from '../shared/hidden-patch.js';
import { withAlternatives } from './alternatives.js';
import { copyingAlso } from './dockerfile.js';
import { layoutOf, type TaskLayout } from './task-layout.js';
import { readTaskFile } from './tasks.js';
import { ALTERNATIVES_KEY } from './test-list.js';

export const HIDDEN_PATCH = 'test.patch';

/** A step's tests are unfolded to `verifier/steps/NAME/`. */
function verifierFiles(layout: TaskLayout): Map<string, TreeFile> {
  const { task, steps } = layout;
  if (steps.length === 0) readTaskFile(task.path, 'tests/test.sh');
  const files = subtree(layout.tests(), 'tests/');
  for (const step of steps) {
    if (subtree(files, `steps/${step}/`).size > 0)
      throw new UserError(`${task.id} has tests in both tests/steps/${step} and steps/${step}/tests.`);
    for (const [name, file] of subtree(layout.tests(), `steps/${step}/tests/`))
      files.set(`steps/${step}/${name}`, file);
  }
  return files;
}

function instructionOf(layout: TaskLayout): Buffer | string {
  if (layout.steps.length === 0) return layout.read(INSTRUCTION) ?? '';
  return layout.steps
    .map((step) => `# Step ${step}\n\n${layout.read(`steps/${step}/${INSTRUCTION}`) ?? ''}`)
    .join('\n');
}

export function unfold(task: Task, baseFiles?: FileTree): FileTree {
  const layout = layoutOf(task);
  const verifier = verifierFiles(layout);
  const patch = verifier.get(HIDDEN_PATCH)?.content;
  verifier.delete(HIDDEN_PATCH);
  return new Map([
    [INSTRUCTION, fileOf(instructionOf(layout))],
    ...prefixed(verifier, VERIFIER),
    ...(patch ? prefixed(unfoldPatch(patch, path.join(task.path, 'tests', HIDDEN_PATCH), baseFiles), HIDDEN) : []),
  ]);
}

export function fold(task: Task, files: FileTree, baseFiles?: FileTree): Evaluator {
  const layout = layoutOf(task);
  const original = verifierFiles(layout);
  const verifier = subtree(files, VERIFIER);
  const hidden = subtree(files, HIDDEN);
  const patch = original.get(HIDDEN_PATCH);
  if (verifier.has(HIDDEN_PATCH)) {
    throw new UserError(`${VERIFIER}${HIDDEN_PATCH} is made from the files under ${HIDDEN}. Edit those instead.`);
  }
  if (patch) {
    verifier.set(HIDDEN_PATCH, { ...patch, content: foldPatch(patch.content, HIDDEN_PATCH, hidden, baseFiles) });
  } else if (hidden.size > 0) {
    throw new UserError(
      `${task.id} has no ${HIDDEN_PATCH} to carry files under ${HIDDEN}. Put them under ${VERIFIER}.`,
    );
  }

  const evaluator = new Map([['task.toml', fileOf(readTaskFile(task.path, 'task.toml'))]]);
  for (const [name, file] of verifier) {
    const step = layout.steps.find((one) => name.startsWith(`steps/${one}/`));
    evaluator.set(step ? `steps/${step}/tests/${name.slice(`steps/${step}/`.length)}` : `tests/${name}`, file);
  }
  for (const folder of ['tests/', ...layout.steps.map((step) => `steps/${step}/tests/`)]) {
    const dockerfile = evaluator.get(`${folder}Dockerfile`);
    const added = [...subtree(evaluator, folder).keys()].filter((name) => !layout.tests().has(folder + name));
    if (dockerfile && added.length > 0)
      evaluator.set(`${folder}Dockerfile`, fileOf(copyingAlso(dockerfile.content.toString(), added)));
  }
  if (layout.uploaded().size > 0 && layout.configs.some((config) => !layout.imageOf(config)))
    for (const [name, file] of layout.uploaded()) evaluator.set(name, file);
  return verifier.get('config.json')?.content.includes(ALTERNATIVES_KEY) ? withAlternatives(evaluator) : evaluator;
}
