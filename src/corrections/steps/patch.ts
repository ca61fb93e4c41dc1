import { UserError } from '../../support/errors.js';
import { applyHunks, readPatch } from '../../support/patch.js';
import { fromByteString, toByteString } from '../../support/text.js';
import { fileOf } from '../../support/tree.js';
import { checkNewFile, defineStep, existingFile, text } from './step.js';

const keys = { type: 'object', properties: { file: text, diff: text } } as const;

/** A diff of the unfolded files: `file` names one beside the finding, and `diff` holds one. */
export const patch = defineStep('patch', keys, (step, context) => {
  if ((step.file === undefined) === (step.diff === undefined)) throw new UserError('give either "file" or "diff".');
  const name = step.file ?? 'the diff';
  const parts = readPatch(step.file ? context.attachment(step.file) : Buffer.from(step.diff ?? ''), name);
  if (parts.length === 0) throw new UserError(`${name} changes no file.`);

  const files = new Map(context.files);
  for (const { oldPath, newPath, hunks, mode, binary, stray } of parts) {
    if (stray.length > 0)
      throw new UserError(
        `${name} has lines past the length that a hunk states, such as ${JSON.stringify(stray[0])}. Make it again with "rescore finding edit".`,
      );
    if (binary)
      throw new UserError(`${name} has a binary part for ${newPath}. Make it again with "rescore finding edit".`);
    const before = oldPath === undefined ? undefined : existingFile(files, oldPath);
    const content = applyHunks(toByteString(before?.content ?? ''), hunks, oldPath ?? newPath ?? name);
    if (oldPath !== undefined) files.delete(oldPath);
    if (newPath === undefined) {
      if (content !== '')
        throw new UserError(`${oldPath} has lines that ${name} does not know of, so it is not deleted.`);
    } else {
      checkNewFile(files, newPath);
      files.set(newPath, fileOf(fromByteString(content), mode ? mode === '100755' : before?.executable));
    }
  }
  return { files };
});
