import { secondReadingSample } from '../../../review/sample.js';
import { reviewerOf } from '../../../review/tagging.js';
import { count, printableLine } from '../../../support/text.js';
import { defineCommand, textOption } from '../../command.js';
import { emit, note } from '../../output.js';
import { withAudit } from '../../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .option('size', { type: 'number', requiresArg: true, default: 30, describe: 'How many trials' })
      .option('seed', { ...textOption, default: '1', describe: 'The same seed draws the same trials' })
      .option('reviewer', { ...textOption, describe: 'Who will read them (default: you)' })
      .example('$0 tags sample --size 40 --seed 7 --reviewer second', 'Their ids, one a line'),
  (args) =>
    withAudit(args, (audit) => {
      const { size, seed } = args;
      const { reviewer } = reviewerOf(audit, args);
      const trials = secondReadingSample(audit, { size, seed, reviewer });
      emit(args, { reviewer, seed, trials }, () => trials.map(printableLine));
      note(
        trials.length === 0
          ? `No other reviewer has read a trial before ${reviewer}. Name the second reader with --reviewer.`
          : `${count(trials.length, 'trial')} for ${reviewer}, drawn with seed ${seed}${trials.length < size ? ': all that others read first' : ''}.`,
      );
    }),
);
