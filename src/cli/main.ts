#!/usr/bin/env node
import yargs from 'yargs';
import { codeOf, UserError } from '../support/errors.js';
import { packageVersion } from '../support/package-root.js';
import { printable } from '../support/text.js';
import { addCommands, globalOptions } from './command.js';
import { commands } from './commands/index.js';

const EXIT_BAD_INPUT = 2;
const EXIT_INTERRUPTED = 130;
const EXIT_BUG = 70;

function fail(error: unknown): number {
  if (error instanceof Error && error.name === 'AbortError') {
    process.stderr.write('Interrupted. What had finished is kept, and the same command carries on.\n');
    return EXIT_INTERRUPTED;
  }
  // A full disk or a locked file is not our bug, and its message names the cause.
  const fromSystem = error instanceof Error && ('syscall' in error || codeOf(error)?.startsWith('SQLITE_'));
  if (error instanceof UserError || fromSystem) {
    process.stderr.write(`rescore: ${printable(error.message)}\n`);
    return EXIT_BAD_INPUT;
  }
  process.stderr.write(
    `rescore: this is a bug; please report it.\n${printable((error as Error)?.stack ?? String(error))}\n`,
  );
  return EXIT_BUG;
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? undefined : fail(error)));

const program = globalOptions(yargs(process.argv.slice(2)))
  .scriptName('rescore')
  .usage('$0 <command>\n\nAudit a coding benchmark: review failures, correct the evaluator, rerun, and score.')
  .locale('en')
  .version(packageVersion)
  .alias('help', 'h')
  .wrap(Math.min(110, process.stdout.columns ?? 110))
  .parserConfiguration({
    'greedy-arrays': false,
    'parse-numbers': false,
    'parse-positional-numbers': false,
    'dot-notation': false,
  })
  .strict()
  .recommendCommands()
  .fail((message, error) => {
    throw !error || error.name === 'YError'
      ? new UserError(`${message ?? error.message}\nAdd --help to see the usage.`)
      : error;
  });

try {
  await addCommands(program, commands).parseAsync();
} catch (error) {
  process.exitCode = fail(error);
}
