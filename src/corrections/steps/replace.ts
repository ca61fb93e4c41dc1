import { UserError } from '../../support/errors.js';
import { count, fromByteString, lineAt, sample, toByteString } from '../../support/text.js';
import { defineStep, existingFile, text } from './step.js';

const keys = {
  type: 'object',
  required: ['file', 'old', 'new'],
  properties: { file: text, old: text, new: { type: 'string' }, count: { type: 'integer', minimum: 1 } },
} as const;

export const replace = defineStep('replace', keys, (step, { files }) => {
  const file = existingFile(files, step.file);
  const content = toByteString(file.content);
  // Multi-line text in a finding has plain newlines, whatever the file has.
  const crlf = content.includes('\r\n') && !/(?<!\r)\n/.test(content);
  const encode = (value: string): string => toByteString(crlf ? value.replace(/(?<!\r)\n/g, '\r\n') : value);
  const old = encode(step.old);
  const pieces = content.split(old);
  const expected = step.count ?? 1;
  if (pieces.length - 1 !== expected) {
    const shown = JSON.stringify(step.old.length > 80 ? `${step.old.slice(0, 80)}…` : step.old);
    if (pieces.length === 1) throw new UserError(`${step.file} does not contain ${shown}.`);
    let offset = -old.length;
    const offsets = pieces.slice(0, -1).map((piece) => {
      offset += old.length + piece.length;
      return offset;
    });
    const lines = offsets.map((at, index) => (index < 10 ? String(lineAt(content, at)) : ''));
    throw new UserError(
      `${step.file} has ${shown} ${count(offsets.length, 'time')} (line ${sample(lines, 10)}), not ${expected}. ` +
        'Quote more of the text, or set "count".',
    );
  }
  return { files: new Map(files).set(step.file, { ...file, content: fromByteString(pieces.join(encode(step.new))) }) };
});
