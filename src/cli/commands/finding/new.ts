import { createFinding, nameOf } from '../../../corrections/finding.js';
import { printableLine, shellQuote } from '../../../support/text.js';
import { defineCommand, textOption } from '../../command.js';
import { emit } from '../../output.js';
import { withAudit } from '../../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .positional('task', { type: 'string', demandOption: true })
      .positional('name', { type: 'string', demandOption: true, describe: 'A short name for its folder' })
      .option('title', { ...textOption, describe: 'The fault, in a sentence' })
      .option('kind', { ...textOption, choices: ['defect', 'ambiguity'] as const, default: 'defect' as const })
      .option('direction', { ...textOption, choices: ['loosen', 'tighten'] as const, default: 'loosen' as const })
      .option('explanation', textOption)
      .option('clarification', { ...textOption, describe: 'For an ambiguity: the sentence that the instruction lacks' })
      .example('$0 finding new port-parser wording --title "The error must say invalid"', ''),
  (args) =>
    withAudit(args, (audit) => {
      const { task, name, title = name, kind, direction, explanation, clarification } = args;
      const finding = createFinding(audit, task, name, { title, kind, direction, explanation, clarification });
      const word = shellQuote(nameOf(finding));
      emit(args, finding, () =>
        [
          `Made the draft ${finding.file}.`,
          `Add steps to it, or run: rescore finding edit ${word}`,
          `It counts after: rescore finding accept ${word}`,
        ].map(printableLine),
      );
    }),
);
