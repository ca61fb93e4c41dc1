import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { REVIEWER_KINDS } from '../../audit/tag.js';
import { executorNames } from '../../executors/index.js';
import { printableLine } from '../../support/text.js';
import { serveReview, USUAL_PORT } from '../../web/server.js';
import { defineCommand, textOption } from '../command.js';
import { emit, note } from '../output.js';
import { interruptible, withAudit } from '../with-audit.js';

export default defineCommand(
  (parser) =>
    parser
      .option('reviewer', { ...textOption, describe: "Default: RESCORE_REVIEWER, git's user.name, or your login" })
      .option('reviewer-kind', { ...textOption, choices: REVIEWER_KINDS, describe: 'Default: human' })
      .option('blind', { type: 'boolean', describe: "Withhold others' tags, all suggestions, findings and scores" })
      .option('port', {
        type: 'number',
        requiresArg: true,
        describe: `Default: ${USUAL_PORT}, or any if that is taken`,
      })
      .option('open', { type: 'boolean', describe: 'Open a browser (default: in a terminal; --no-open)' })
      .option('executor', { ...textOption, choices: executorNames, describe: 'For reruns started in the page' })
      .option('jobs', { type: 'number', requiresArg: true, alias: 'j', describe: 'Runs at once, in those reruns' })
      .example('$0 review', 'Review the failures')
      .example('$0 review --blind --reviewer second', 'Give a second reading'),
  (args) =>
    withAudit(args, (audit) =>
      interruptible(async (signal) => {
        const { url, reviewer, close } = await serveReview(audit, args);
        emit(args, { url, reviewer, blind: args.blind ?? false }, () => [url]);
        note(printableLine(`Reviewing as ${reviewer}${args.blind ? ', blind' : ''}. Press Ctrl+C to stop.`));
        if (args.open ?? (process.stdout.isTTY && !args.json)) openBrowser(url);
        if (!signal.aborted) await once(signal, 'abort');
        await close();
      }),
    ),
);

function openBrowser(url: string): void {
  const openers: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };
  const [program = '', ...args] = openers[process.platform] ?? ['xdg-open'];
  spawn(program, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => note('No browser could be started. Open the link yourself.'))
    .unref();
}
