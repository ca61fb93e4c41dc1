import { TAGS } from '../../audit/tag.js';
import { reviewStateOf } from '../../review/progress.js';
import { type QueueFilter, queue } from '../../review/queue.js';
import type { QueueItem } from '../../review/queue-item.js';
import { RULE_NAMES } from '../../review/suggestion.js';
import type { Audit } from '../../store/audit.js';
import { unique } from '../../support/collections.js';
import { count, oneLine, printableLine, withCommas } from '../../support/text.js';
import { defineCommand, listOption, textOption } from '../command.js';
import { emit, note, warn } from '../output.js';
import { type Column, printTable } from '../table.js';
import { withAudit } from '../with-audit.js';

const REMARKS_WIDTH = 110;
/** Triage reads each trial's files, so a longer queue is left to `rescore triage`, and stays quick. */
const MOST_TO_TRIAGE = 1000;
const RUN_TRIAGE =
  'Run "rescore triage" to diagnose each failure, group like ones and put those with a likely cause first.';
const SUBMISSION_REMARKS = { absent: 'submission absent', empty: 'submission empty' };

export default defineCommand(
  (parser) =>
    parser
      .option('task', { ...listOption, describe: 'Only this task; * is a wildcard' })
      .option('system', { ...listOption, describe: 'Only this system or model' })
      .option('source', { ...listOption, describe: 'Only this source' })
      .option('tag', {
        ...listOption,
        choices: [...TAGS, 'void', 'disputed', 'unreviewed'] as const,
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
      .example('$0 queue --outcome pass', 'The passes, the most suspect first')
      .example('$0 queue --rule empty-submission --ids', 'The ids to tag in one go'),
  (args) =>
    withAudit(args, async (audit) => {
      const tags = [...(args.tag ?? []), ...(args.unreviewed ? (['unreviewed'] as const) : [])];
      const scores = args.awaiting && (await (await import('../../scoring/score.js')).score(audit));
      const awaiting = scores && new Set(scores.awaitingReview.map(({ trial }) => trial));
      // These filters would otherwise select nothing, or select by results that are out of date.
      if (args.rule || args.group) warn((await (await import('../../triage/index.js')).triage(audit)).warnings);
      const filter: QueueFilter = {
        tasks: args.task,
        systems: args.system,
        sources: args.source,
        tags: tags.length > 0 ? tags.map((tag) => (tag === 'unreviewed' ? null : tag)) : undefined,
        reviewer: args.reviewer,
        rules: args.rule,
        groups: args.group,
        outcomes: args.outcome ?? (awaiting || args.rule ? ['fail', 'pass'] : undefined),
        everySource: args.all,
      };
      let all = queue(audit, filter);
      if (!args.ids && (await triageIfQuick(audit, all))) all = queue(audit, filter);
      const items = awaiting ? all.filter(({ trial }) => awaiting.has(trial)) : all;
      const untriaged = !args.ids && items.some(({ triaged }) => !triaged);
      if (untriaged && args.json) note(RUN_TRIAGE);
      if (args.json || args.ids) return emit(args, items, () => items.map(({ trial }) => printableLine(trial)));
      if (items.length > 0) await printTable(columnsOf(items), items);
      const unreviewed = items.reduce((sum, item) => sum + Number(reviewStateOf(item) === 'unreviewed'), 0);
      note(`${count(items.length, 'trial')}, ${withCommas(unreviewed)} unreviewed.`);
      if (untriaged) note(RUN_TRIAGE);
    }),
);

/** Triages the tasks of the trials that triage has not seen, unless that would take long. */
async function triageIfQuick(audit: Audit, items: readonly QueueItem[]): Promise<boolean> {
  const unseen = items.filter(({ triaged }) => !triaged);
  if (unseen.length === 0 || unseen.length > MOST_TO_TRIAGE) return false;
  const tasks = unique(unseen.map(({ task }) => task));
  if (audit.catalog.trialSet().selected({ tasks }).size > MOST_TO_TRIAGE) return false;
  const { triageTask } = await import('../../triage/index.js');
  for (const task of tasks) warn((await triageTask(audit, task)).warnings);
  return true;
}

function columnsOf(items: readonly QueueItem[]): Column<QueueItem>[] {
  const listed = new Set(items.some(({ under }) => under) ? items.map(({ trial }) => trial) : []);
  const groups: Column<QueueItem> = { title: 'Group', cell: ({ group }) => group ?? '-' };
  return [
    { title: 'Trial', cell: ({ trial, under }) => (under && listed.has(under) ? `  ${trial}` : trial) },
    { title: 'System', cell: ({ system }) => system },
    { title: 'Tag', cell: judgementOf },
    ...(items.some(({ group }) => group) ? [groups] : []),
    { title: 'Remarks', cell: remarksOn },
  ];
}

function judgementOf({ tag, void: cause }: QueueItem): string {
  return [tag, cause && (cause === 'fair' ? cause : `void: ${cause}`)].filter(Boolean).join(', ') || '-';
}

function remarksOn({ outcome, beganIn, rules, submission, modelTag, note, diagnosis }: QueueItem): string {
  let text = outcome === 'fail' ? '' : outcome;
  const add = (remark: string): void => {
    text += text && remark ? `; ${remark}` : remark;
  };
  if (beganIn) add(`began in ${oneLine(beganIn)}`);
  if (rules.length > 0) add(rules.join(', '));
  if (submission !== 'present' && !rules.includes('empty-submission')) add(SUBMISSION_REMARKS[submission]);
  if (modelTag) add(`a model says ${modelTag}`);
  if (note) add(oneLine(note));
  if (diagnosis && !rules.includes('empty-submission')) add(diagnosis);
  return text.length > REMARKS_WIDTH ? `${text.slice(0, REMARKS_WIDTH)}…` : text;
}
