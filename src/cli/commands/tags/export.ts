import fs from 'node:fs';
import path from 'node:path';
import { secondReadingSample } from '../../../review/sample.js';
import { tagRows, tagSheet } from '../../../review/sheet/export.js';
import { importTags } from '../../../review/sheet/import.js';
import { TagBook } from '../../../review/tag-book.js';
import type { Audit } from '../../../store/audit.js';
import { unlessMissing, writeAtomically } from '../../../support/disk.js';
import { UserError } from '../../../support/errors.js';
import { SHEET_FORMATS, type SheetFormat } from '../../../support/spreadsheet/write.js';
import { count, printableLine } from '../../../support/text.js';
import { defineCommand, textOption } from '../../command.js';
import { emit, warn } from '../../output.js';
import { withAudit } from '../../with-audit.js';

/** Without it, Excel reads a text file in the local code page. */
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export default defineCommand(
  (parser) =>
    parser
      .positional('file', { type: 'string', describe: 'A .csv, .tsv or .xlsx file (default: standard output)' })
      .option('format', { ...textOption, choices: SHEET_FORMATS, describe: "Default: the file's extension, or csv" })
      .option('reviewer', { ...textOption, describe: "A blind sheet for this reviewer, without others' tags" })
      .option('sample', {
        type: 'number',
        requiresArg: true,
        implies: 'reviewer',
        describe: 'Only this many trials, drawn as "tags sample" draws them',
      })
      .option('seed', { ...textOption, implies: 'sample', describe: 'Of the sample (default: 1)' })
      .option('force', { type: 'boolean', describe: 'Replace a file whose edits have not been imported' })
      .example('$0 tags export tags.xlsx', 'Every failure, with its tags')
      .example('$0 tags export second.xlsx --reviewer second --sample 40', 'A blind second reading'),
  (args) =>
    withAudit(args, async (audit) => {
      const { file, reviewer, sample: size, seed = 1 } = args;
      const format = args.format ?? formatOf(file);
      const tags = new TagBook(audit);
      const trials = size === undefined ? undefined : secondReadingSample(audit, { size, seed, reviewer }, tags);
      const rows = tagRows(audit, { reviewer, trials }, tags);
      warn(tags.warnings);
      if (file === undefined) {
        if (args.json) return emit(args, rows, () => []);
        if (format === 'xlsx' && process.stdout.isTTY) throw new UserError('Name a file for the workbook: tags.xlsx.');
        return void process.stdout.write(await tagSheet(rows, format));
      }
      if (!args.force) await checkReplaceable(audit, file);
      const sheet = await tagSheet(rows, format);
      writeAtomically(file, format === 'xlsx' ? sheet : Buffer.concat([BYTE_ORDER_MARK, sheet]));
      const tagged = rows.filter(({ tag }) => tag !== '').length;
      emit(args, { file, format, rows: rows.length, tagged }, () => [
        printableLine(`Wrote ${count(rows.length, 'row')} to ${file}, ${tagged} with a tag.`),
      ]);
    }),
);

function formatOf(file: string | undefined): SheetFormat {
  const format =
    file === undefined ? 'csv' : SHEET_FORMATS.find((one) => path.extname(file).toLowerCase() === `.${one}`);
  if (!format) throw new UserError(`${file} does not end in .csv, .tsv or .xlsx. Rename it, or pass --format.`);
  return format;
}

async function checkReplaceable(audit: Audit, file: string): Promise<void> {
  if (!unlessMissing(() => fs.statSync(file))?.size) return;
  const spent = await importTags(audit, file, { dryRun: true }).then(
    ({ added, warnings }) => added.length === 0 && warnings.length === 0,
    (error) => (error instanceof UserError ? false : Promise.reject(error)),
  );
  if (!spent) throw new UserError(`${file} holds work that this audit lacks. Import it first, or pass --force.`);
}
