import { type Status, status } from '../../scoring/status.js';
import { groupBy } from '../../support/collections.js';
import { count, printableLine } from '../../support/text.js';
import { defineCommand } from '../command.js';
import { emit, heading, style, warn } from '../output.js';
import { withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) => parser.example('$0 status', 'See what is left to do'),
  async (args) => {
    const result = await withAudit(args, status);
    warn(result.warnings);
    emit(args, result, () => view(result));
  },
);

function view(result: Status): (string | false)[] {
  const { tasks, trials, passes, failures, excluded, ingested, skipped, unreviewed, disputed, findings } = result;
  const { taskFiles } = result;
  const states = [...groupBy(findings, ({ status, state }) => (status === 'draft' ? status : state))];
  return [
    style.bold(`Audit ${printableLine(result.audit)}`),
    `  ${count(trials, 'trial')} of ${count(tasks, 'task')}: ${count(passes, 'pass', 'passes')}, ${count(failures, 'failure')}, ${excluded} excluded`,
    ingested > trials && `  ${ingested - trials} more are outside the population`,
    taskFiles.tasks > 0 &&
      `  Task files: ${count(taskFiles.tasks, 'task')}${taskFiles.parts > 0 ? ` in ${count(taskFiles.parts, 'part')}` : ''}`,
    skipped > 0 && `  ${skipped} skipped at ingest ("rescore ingest" lists them)`,
    `  Review: ${unreviewed} unreviewed, ${disputed} disputed`,
    `  Findings: ${states.map(([state, group]) => `${group.length} ${state.replace('no-steps', 'without steps')}`).join(', ') || 'none'}`,
    `  Outcomes: ${result.changed} changed, ${result.awaitingReview} awaiting review`,
    heading('Next'),
    ...result.next.map((step) => `  ${printableLine(step)}`),
  ];
}
