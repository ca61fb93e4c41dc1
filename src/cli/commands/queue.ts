import { TAGS } from '../../audit/tag.js';
import { type QueueItem, queue } from '../../review/queue.js';
import { score } from '../../scoring/score.js';
import { count, printableLine } from '../../support/text.js';
import { defineCommand, listOption, textOption } from '../command.js';
import { emit, note, textTable } from '../output.js';
import { withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .option('task', { ...listOption, describe: 'Only this task; * is a wildcard' })
      .option('system', { ...listOption, describe: 'Only this system or model' })
      .option('source', { ...listOption, describe: 'Only this source' })
      .option('tag', {
        ...listOption,
        choices: [...TAGS, 'disputed', 'unreviewed'] as const,
        describe: 'Only this tag',
      })
      .option('unreviewed', { type: 'boolean', describe: 'The same as --tag unreviewed' })
      .option('reviewer', { ...textOption, describe: 'Only what this reviewer has tagged' })
      .option('outcome', { ...listOption, choices: ['fail', 'pass', 'excluded'] as const, describe: 'Default: fail' })
      .option('awaiting', { type: 'boolean', describe: 'Only trials that would change and await review, passes too' })
      .option('all', { type: 'boolean', describe: 'Also trials outside the population' })
      .option('ids', { type: 'boolean', describe: 'Print only the ids' })
      .example('$0 queue --task "etree-*" --unreviewed', 'What is left to read in one task'),
  (args) =>
    withAudit(args, async (audit) => {
      const tags = [...(args.tag ?? []), ...(args.unreviewed ? (['unreviewed'] as const) : [])];
      const awaiting = args.awaiting && new Set((await score(audit)).awaitingReview.map(({ trial }) => trial));
      const items = queue(audit, {
        tasks: args.task,
        systems: args.system,
        sources: args.source,
        tags: tags.length > 0 ? tags.map((tag) => (tag === 'unreviewed' ? null : tag)) : undefined,
        reviewer: args.reviewer,
        outcomes: args.outcome ?? (awaiting ? ['fail', 'pass'] : undefined),
        everySource: args.all,
      }).filter(({ trial }) => !awaiting || awaiting.has(trial));
      emit(args, items, () =>
        args.ids || items.length === 0 ? items.map(({ trial }) => printableLine(trial)) : [view(items)],
      );
      if (!args.json && !args.ids)
        note(`${count(items.length, 'trial')}, ${items.filter(({ tag }) => tag === null).length} unreviewed.`);
    }),
);

function view(items: readonly QueueItem[]): string {
  const rows = items.map(({ trial, system, outcome, tag, modelTag, submission, note }) => {
    const remarks = [
      outcome !== 'fail' && outcome,
      submission !== 'present' && `submission ${submission}`,
      modelTag && `a model says ${modelTag}`,
      note,
    ];
    return [
      trial,
      system,
      tag ?? '-',
      remarks
        .filter(Boolean)
        .join('; ')
        .replace(/\s+/g, ' ')
        .replace(/(?<=^.{70}).+/, '…'),
    ];
  });
  return textTable(['Trial', 'System', 'Tag', 'Remarks'], rows);
}
