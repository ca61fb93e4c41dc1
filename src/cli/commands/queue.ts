import { TAGS } from '../../audit/tag.js';
import { type QueueItem, queue } from '../../review/queue.js';
import { RULE_NAMES } from '../../review/suggestion.js';
import { count, printableLine } from '../../support/text.js';
import { defineCommand, listOption, textOption } from '../command.js';
import { emit, note, textTable, warn } from '../output.js';
import { withAudit } from '../with-audit.js';

const REMARKS_WIDTH = 70;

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
      .option('rule', { ...listOption, choices: RULE_NAMES, describe: 'Only what this rule of triage flags' })
      .option('group', { ...listOption, describe: 'Only this group of like failures' })
      .option('outcome', { ...listOption, choices: ['fail', 'pass', 'excluded'] as const, describe: 'Default: fail' })
      .option('awaiting', { type: 'boolean', describe: 'Only trials that would change and await review, passes too' })
      .option('all', { type: 'boolean', describe: 'Also trials outside the population' })
      .option('ids', { type: 'boolean', describe: 'Print only the ids' })
      .example('$0 queue --task "etree-*" --unreviewed', 'What is left to read in one task')
      .example('$0 queue --rule empty-submission --ids', 'The ids to tag in one go'),
  (args) =>
    withAudit(args, async (audit) => {
      const tags = [...(args.tag ?? []), ...(args.unreviewed ? (['unreviewed'] as const) : [])];
      const scores = args.awaiting && (await (await import('../../scoring/score.js')).score(audit));
      const awaiting = scores && new Set(scores.awaitingReview.map(({ trial }) => trial));
      // These filters would otherwise select nothing, or select by results that are out of date.
      if (args.rule || args.group) warn((await (await import('../../triage/index.js')).triage(audit)).warnings);
      const items = queue(audit, {
        tasks: args.task,
        systems: args.system,
        sources: args.source,
        tags: tags.length > 0 ? tags.map((tag) => (tag === 'unreviewed' ? null : tag)) : undefined,
        reviewer: args.reviewer,
        rules: args.rule,
        groups: args.group,
        outcomes: args.outcome ?? (awaiting || args.rule ? ['fail', 'pass'] : undefined),
        everySource: args.all,
      }).filter(({ trial }) => !awaiting || awaiting.has(trial));
      emit(args, items, () =>
        args.ids || items.length === 0 ? items.map(({ trial }) => printableLine(trial)) : [view(items)],
      );
      if (args.json || args.ids) return;
      note(`${count(items.length, 'trial')}, ${items.filter(({ tag }) => tag === null).length} unreviewed.`);
      if (items.some(({ triaged }) => !triaged))
        note('Run "rescore triage" to group like failures and put those with a likely cause first.');
    }),
);

function view(items: readonly QueueItem[]): string {
  const listed = new Set(items.some(({ under }) => under) ? items.map(({ trial }) => trial) : []);
  const grouped = items.some(({ group }) => group);
  const rows = items.map(
    ({ trial, system, outcome, tag, modelTag, submission, note, rules, group, beganIn, under }) => {
      const remarks = [
        outcome !== 'fail' && outcome,
        beganIn && `began in ${beganIn}`,
        rules.join(', '),
        submission !== 'present' && !rules.includes('empty-submission') && `submission ${submission}`,
        modelTag && `a model says ${modelTag}`,
        note,
      ];
      const name = under && listed.has(under) ? `  ${trial}` : trial;
      const said = clipped(remarks.filter(Boolean).join('; '));
      return grouped ? [name, system, tag ?? '-', group ?? '-', said] : [name, system, tag ?? '-', said];
    },
  );
  return textTable(['Trial', 'System', 'Tag', ...(grouped ? ['Group'] : []), 'Remarks'], rows);
}

function clipped(text: string): string {
  const line = text.replace(/\s{2,}|[^\S ]/g, ' ');
  return line.length > REMARKS_WIDTH ? `${line.slice(0, REMARKS_WIDTH)}…` : line;
}
