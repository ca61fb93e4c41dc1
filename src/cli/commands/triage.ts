import path from 'node:path';
import { nameOf } from '../../corrections/finding.js';
import { type FailureGroup, RULE_NAMES, type Suggestion } from '../../review/suggestion.js';
import { groupBy, unique } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { count, printableLine, sample } from '../../support/text.js';
import type { Draft } from '../../triage/drafts/index.js';
import { triage } from '../../triage/index.js';
import { defineCommand, listOption } from '../command.js';
import { emit, heading, indent, note, warn } from '../output.js';
import { textTable } from '../table.js';
import { withAudit } from '../with-audit.js';

const SHOWN_FOR_EACH_RULE = 15;

export default defineCommand(
  (parser) =>
    parser
      .option('draft', { type: 'boolean', describe: 'Also write draft findings for what steps can repair' })
      .option('task', { ...listOption, describe: 'Only this task; * is a wildcard' })
      .option('rule', { ...listOption, choices: RULE_NAMES, describe: 'Only this rule, with all its trials' })
      .option('groups', { type: 'boolean', describe: 'List the groups of like failures instead' })
      .option('fresh', { type: 'boolean', describe: 'Run the rules again even where nothing has changed' })
      .example('$0 triage', 'Suggest causes, and order the queue by them')
      .example('$0 triage --draft', 'Also draft repairs, for "rescore rerun" to try'),
  (args) =>
    withAudit(args, async (audit) => {
      if (audit.catalog.sources().length === 0)
        throw new UserError('There are no trials to triage. Run "rescore ingest PATH --tasks FOLDER" first.');
      const result = await triage(audit, { tasks: args.task, fresh: args.fresh });
      warn(result.warnings);
      const suggestions = result.suggestions.filter(({ rule }) => args.rule?.includes(rule) ?? true);
      const flagged = new Set(suggestions.map(({ trial }) => trial));
      const drafts = args.draft
        ? await (await import('../../triage/drafts/index.js')).draftFindings(audit, suggestions)
        : [];

      if (args.groups) {
        const groups = result.groups.filter(({ trials }) => !args.rule || trials.some((trial) => flagged.has(trial)));
        emit(args, groups, () => groupsView(groups));
      } else {
        const drafted = (suggestion: Suggestion): Suggestion & { finding?: string } => {
          const draft = drafts.find(
            (one) => one.file && one.rules.includes(suggestion.rule) && one.task === suggestion.task,
          );
          return { ...suggestion, finding: draft && nameOf(draft) };
        };
        emit(args, suggestions.map(drafted), () => suggestionsView(suggestions, args.rule !== undefined));
      }

      const failures = result.groups.flatMap(({ trials }) => trials);
      const explained = failures.filter((trial) => flagged.has(trial)).length;
      note(
        `\n${explained} of ${count(failures.length, 'failure')} have a suggestion; the failures fall into ` +
          `${count(result.groups.length, 'group')}. "rescore show TRIAL" gives the evidence.`,
      );
      if (args.draft) note(draftsView(drafts, audit.paths.workspace));
    }),
);

function suggestionsView(suggestions: readonly Suggestion[], whole: boolean): string[] {
  return [...groupBy(suggestions, ({ rule }) => rule)].flatMap(([rule, own]) => {
    const shown = whole ? own : own.slice(0, SHOWN_FOR_EACH_RULE);
    const rows = shown.map(({ trial, summary }) => [trial, summary]);
    return [
      heading(`${rule} (${own.length})`),
      indent(textTable(['Trial', 'Suggestion'], rows)),
      ...(shown.length < own.length ? [`  … ${own.length - shown.length} more (--rule ${rule} lists them)`] : []),
    ];
  });
}

function groupsView(groups: readonly FailureGroup[]): string[] {
  return [...groupBy(groups, ({ task }) => task)].flatMap(([task, own]) => [
    heading(task),
    ...own.flatMap(({ id, title, trials }) => [
      printableLine(`  ${id}  ${title}`),
      printableLine(`  ${' '.repeat(id.length)}  ${count(trials.length, 'trial')}: ${sample(trials)}`),
    ]),
  ]);
}

function draftsView(drafts: readonly Draft[], workspace: string): string {
  if (drafts.length === 0) return 'Nothing to draft: no collision, overwritten file or id mismatch was found.';
  const lines = drafts.flatMap((draft) => {
    const file = draft.file && path.relative(workspace, draft.file);
    const said = {
      written: `Wrote ${file}: ${count(draft.steps, 'step')}, for ${count(draft.trials.length, 'trial')}.`,
      exists: `Kept ${file}, which exists already.`,
      corrected: `${nameOf(draft)} needs no draft: the accepted findings remove its cause.`,
      impossible: `${nameOf(draft)} could not be drafted. Write it with "rescore finding new".`,
    };
    return [said[draft.state], ...unique(draft.problems).map((problem) => `  ${problem}`)];
  });
  const next = 'Next: "rescore rerun" shows what each draft would change, and "rescore finding accept" makes it count.';
  return [...lines, ...(drafts.some(({ state }) => state === 'written') ? [next] : [])].join('\n');
}
