import { ALL_TASKS, type Finding, readFindings } from '../../../corrections/finding.js';
import { withoutIdleCopies } from '../../../planning/archived-logs.js';
import { deriveScoreState } from '../../../scoring/state.js';
import type { Audit } from '../../../store/audit.js';
import { namesMatching } from '../../../support/choose.js';
import { unique } from '../../../support/collections.js';
import { defineCommand, listOption } from '../../command.js';
import { emit, warn } from '../../output.js';
import { findingsView } from '../../views/findings.js';
import { withAudit } from '../../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .option('task', { ...listOption, describe: 'Only this task; * is a wildcard' })
      .example('$0 finding list', ''),
  async (args) => {
    const { findingStates, warnings } = await withAudit(args, async (audit) =>
      deriveScoreState(audit, { supposing: args.task && (await findingsOfTasks(audit, args.task)) }),
    );
    warn(warnings);
    emit(args, findingStates, () => findingsView(findingStates));
  },
);

async function findingsOfTasks(audit: Audit, patterns: readonly string[]): Promise<Finding[]> {
  const findings = readFindings(audit);
  const known = unique([...audit.catalog.summaries(), ...findings].map(({ task }) => task));
  const chosen = new Set(namesMatching(patterns, [...known, ALL_TASKS], 'task'));
  const isChosen = ({ task, tasks }: Finding): boolean => chosen.has(task) || (!!tasks && patterns.includes(ALL_TASKS));
  return (await withoutIdleCopies(audit, findings)).filter(isChosen);
}
