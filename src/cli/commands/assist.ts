import {
  type AssistReport,
  type AssistResult,
  assist,
  assistDefaults,
  limitsOf,
  questionAbout,
} from '../../assist/assist.js';
import { type AssistPlan, planAssist } from '../../assist/plan.js';
import type { Audit } from '../../store/audit.js';
import { UserError } from '../../support/errors.js';
import { count, printable, printableLine } from '../../support/text.js';
import { defineCommand, listOption, textOption } from '../command.js';
import { emit, note, warn } from '../output.js';
import { interruptible, withAudit } from '../with-audit.js';

const numberOption = { type: 'number', requiresArg: true } as const;

export default defineCommand(
  (parser) =>
    parser
      .option('command', { ...textOption, describe: 'A shell command that reads a prompt and prints its answer' })
      .option('reviewer', { ...textOption, describe: "The model's name in the tags (default: assist)" })
      .option('max-calls', { ...numberOption, default: assistDefaults.maxCalls, describe: 'Stop after this many' })
      .option('timeout', { ...numberOption, default: assistDefaults.timeoutSeconds, describe: 'Seconds for a call' })
      .option('jobs', { ...numberOption, default: assistDefaults.jobs, describe: 'Calls at once' })
      .option('trial', { ...listOption, conflicts: ['task', 'system'], describe: 'Only this failure' })
      .option('task', { ...listOption, describe: 'Only this task; * is a wildcard' })
      .option('system', { ...listOption, describe: 'Only this system or model' })
      .option('reviewed', { type: 'boolean', describe: 'Also failures that people have tagged, to measure agreement' })
      .option('retry', { type: 'boolean', describe: 'Ask again where an answer was thrown out' })
      .option('dry-run', { type: 'boolean', describe: 'Print the first prompt, and call nothing' })
      .example('$0 assist --command ./my-agent --reviewer my-model --max-calls 50', 'Run it again to carry on'),
  (args) =>
    withAudit(args, async (audit) => {
      const { command, trial: trials, task: tasks, system: systems, timeout: timeoutSeconds } = args;
      const options = { ...args, trials, tasks, systems, timeoutSeconds };
      if (args.dryRun) return preview(audit, planAssist(audit, options), limitsOf(options).maxCalls, args);
      if (command === undefined) throw new UserError("Give the agent's command line: rescore assist --command CMD");
      if (audit.settings.policy.model_tags) {
        warn([`${audit.paths.settings} has model_tags = true, so these tags count before any person confirms them.`]);
      }
      const onResult = (result: AssistResult): void => note(describe(result));
      const report = await interruptible((signal) => assist(audit, { ...options, command, signal, onResult }));
      emit(args, report, () => summary(report));
      return report.results.every(({ state }) => state !== 'failed');
    }),
);

async function preview(audit: Audit, plan: AssistPlan, maxCalls: number, args: { json?: boolean }): Promise<void> {
  const trials = plan.trials.slice(0, maxCalls).map(({ id }) => id);
  const prompt = trials[0] && (await questionAbout(audit, trials[0])).prompt;
  emit(args, { reviewer: plan.reviewer, trials, prompt }, () => [prompt && printable(prompt)]);
  note(
    `Would ask about ${trials.length} of ${count(plan.trials.length, 'failure')}${prompt ? `, ${trials[0]} first` : ''}.`,
  );
}

function describe(result: AssistResult): string {
  if (result.state === 'stored') return printableLine(`${result.trial}: ${result.tag}`);
  const state = result.state === 'rejected' ? 'thrown out' : result.state;
  const line = `${result.trial}: ${state}: ${result.cause}${result.state === 'rejected' ? ` See ${result.file}` : ''}`;
  return printableLine(line.replace(/\s+/g, ' '));
}

function summary({ reviewer, calls, results, remaining, rejectedBefore, stopped }: AssistReport): (string | false)[] {
  const total = (wanted: AssistResult['state']): number => results.filter(({ state }) => state === wanted).length;
  const others = {
    'thrown out': total('rejected'),
    failed: total('failed'),
    'skipped for want of evidence': total('skipped'),
  };
  const rest = Object.entries(others).flatMap(([what, times]) => (times > 0 ? [`, ${times} ${what}`] : []));
  const why = { limit: 'Stopped at --max-calls. ', failures: 'Stopped, since the command keeps failing. ' };
  const rejected = rejectedBefore + total('rejected');
  return [
    results.length === 0
      ? 'No failure is left to ask about.'
      : printableLine(`${count(calls, 'call')}: ${total('stored')} stored as the model ${reviewer}${rest.join('')}.`),
    remaining > 0 && `${stopped ? why[stopped] : ''}${count(remaining, 'failure')} left; the same command carries on.`,
    rejected > 0 && `--retry asks again about the ${count(rejected, 'failure')} whose answer was thrown out.`,
    total('stored') > 0 && 'Confirm or overrule them with "rescore review" or "rescore tag".',
  ];
}
