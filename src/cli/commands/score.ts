import { scoresCsv, scoresMarkdown } from '../../publish/score-table.js';
import { scoresJson } from '../../publish/scores-json.js';
import { keptAnswer } from '../../scoring/kept-answer.js';
import { scoresOf } from '../../scoring/score.js';
import { attemptWarnings } from '../../scoring/statistics/unequal-attempts.js';
import { defineCommand, textOption } from '../command.js';
import { emit, note, warn } from '../output.js';
import { scoresView } from '../views/scores.js';
import { withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .option('format', { ...textOption, choices: ['table', 'csv', 'markdown'] as const, default: 'table' as const })
      .option('trials', { type: 'boolean', describe: 'List every changed, awaiting, kept and void trial' })
      .option('trends', { type: 'boolean', describe: 'Show cost and code quality along the parts of each task' })
      .example('$0 score --format csv > scores.csv', 'Save the table'),
  async (args) => {
    const [warnings, scores] = await withAudit(args, (audit) =>
      keptAnswer(audit, 'score command', (state) => [attemptWarnings(audit, state), scoresOf(audit, state)] as const),
    );
    warn(warnings);
    const unsettled = scores.findings.filter(
      ({ status, state }) => status === 'accepted' && (state === 'rejected' || state === 'unverified'),
    );
    warn(scores.warnings);
    if (args.format !== 'table')
      warn(unsettled.map(({ task, id, state }) => `${task}/${id} is ${state}, and changes nothing.`));
    if (args.format === 'csv' && !args.json) note(scores.notes.join('\n'));
    emit(args, scoresJson(scores), () =>
      args.format === 'table'
        ? scoresView(scores, { everyTrial: args.trials, withTrends: args.trends })
        : [(args.format === 'csv' ? scoresCsv(scores) : scoresMarkdown(scores, { withTrends: args.trends })).trimEnd()],
    );
  },
);
