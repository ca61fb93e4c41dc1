import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { tryTrial } from '../../experiments/try/experimenter.js';
import { decodeText } from '../../support/decode.js';
import { isFolder, unlessMissing } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import { defineCommand, listOption, textOption } from '../command.js';
import { executorOption, findingFor, findingOption, trialArgument, withoutResults } from '../experiment-options.js';
import { emit, warn } from '../output.js';
import { showingProgress } from '../progress.js';
import { experimentView } from '../views/experiment.js';
import { interruptible, withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .positional('trial', trialArgument)
      .option('finding', findingOption)
      .option('without', { ...listOption, describe: "Leave out the submission's files that match this glob" })
      .option('patch', { ...textOption, describe: 'Apply this patch on top of the submission' })
      .option('failing', { type: 'boolean', describe: 'Run only the tests that fail in the archive' })
      .option('executor', executorOption)
      .example('$0 try port-parser__heron --finding error-wording --failing', 'See quickly whether an edit helps')
      .example("$0 try port-parser__heron --without '*.test.*'", "Run it without the submission's own tests"),
  (args) =>
    withAudit(args, async (audit) => {
      const { without, failing, executor } = args;
      const trial = audit.trial(args.trial);
      const finding = findingFor(audit, trial, args.finding);
      const patch = args.patch === undefined ? undefined : readPatchFile(args.patch);
      const options = { finding, without, patch, failing, executor };
      const result = await interruptible((signal) =>
        showingProgress((show) => tryTrial(audit, trial.id, { ...options, onProgress: withoutResults(show), signal })),
      );
      emit(args, result, () => experimentView(result));
      return result.outcome !== 'error';
    }),
);

/** What an editor or a shell on Windows adds is taken away. A patch of a file with CRLF has plain headers, and stays. */
function readPatchFile(file: string): Buffer {
  const content = isFolder(file) ? undefined : unlessMissing(() => fs.readFileSync(file));
  if (!content) throw new UserError(`There is no file ${file}. --patch takes a unified diff, as "git diff" writes.`);
  const bytes = [0xef, 0xfe, 0xff].includes(content[0] ?? 0) ? Buffer.from(decodeText(content)) : content;
  if (!isUtf8(bytes)) warn([`${file} is not valid UTF-8, and is applied byte for byte.`]);
  const text = bytes.toString('latin1');
  return /^\+\+\+ [^\n]*\r\n/m.test(text) ? Buffer.from(text.replaceAll('\r\n', '\n'), 'latin1') : bytes;
}
