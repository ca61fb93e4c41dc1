import { deriveState } from '../../../scoring/state.js';
import { defineCommand, textOption } from '../../command.js';
import { emit, warn } from '../../output.js';
import { findingsView } from '../../views/findings.js';
import { withAudit } from '../../with-audit.js';

export default defineCommand(
  (parser) => parser.option('task', { ...textOption, describe: 'Only this task' }).example('$0 finding list', ''),
  async (args) => {
    const { findingStates, warnings } = await withAudit(args, (audit) => deriveState(audit, args));
    warn(warnings);
    emit(args, findingStates, () => findingsView(findingStates));
  },
);
