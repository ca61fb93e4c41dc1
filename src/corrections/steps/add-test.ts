import { isKnownOnlyByHunks } from '../../audit/task.js';
import { unique } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { type FileTree, fileOf } from '../../support/tree.js';
import { checkNewFile, defineStep, editTestList, idsOf, text, texts } from './step.js';

const keys = { type: 'object', properties: { id: text, ids: texts, group: text, file: text, content: text } } as const;

/** Requires more ids and, given `file` and `content`, appends their source to that file or makes it. */
export const addTest = defineStep('add-test', keys, (step, context) => {
  if ((step.file === undefined) !== (step.content === undefined))
    throw new UserError('"file" and "content" go together.');
  const files = step.file && step.content ? appended(context.files, step.file, step.content) : context.files;
  const ids = unique(idsOf(step));
  // Where there is no list, every test that runs is required.
  if (step.file && !context.testList?.read(files)) return { files };
  if (ids.length === 0) throw new UserError('give "id" or "ids", or the new test would not count.');
  return editTestList({ ...context, files }, (tests) => {
    const listed = tests.find((test) => ids.includes(test.id));
    if (listed) throw new UserError(`"${listed.id}" is required already.`);
    const group = step.group ?? tests[0]?.group ?? '';
    return [...tests, ...ids.map((id) => ({ id, group }))];
  });
});

function appended(files: FileTree, name: string, content: string): FileTree {
  const before = files.get(name);
  if (!before) checkNewFile(files, name);
  else if (isKnownOnlyByHunks(before.content)) {
    throw new UserError(`${name} is known only by its hunks, so its end is unknown. Put the test in a new file.`);
  }
  const separator = before?.content.length && before.content.at(-1) !== 0x0a ? '\n' : '';
  const joined = Buffer.concat([before?.content ?? Buffer.alloc(0), Buffer.from(separator + content)]);
  return new Map(files).set(name, fileOf(joined, before?.executable));
}
