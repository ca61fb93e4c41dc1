import v8 from 'node:v8';
import type { Argv } from 'yargs';
import { pluginFailureOf } from '../plugins/loaded.js';
import { codeOf, explanationOf, UserError } from '../support/errors.js';
import { packageVersion } from '../support/package-root.js';
import { printable } from '../support/text.js';
import { addCommands, type GlobalOptions, globalOptions } from './command.js';
import { commands } from './commands/index.js';
import { completionsOf } from './completions.js';
import { newParser } from './parser.js';

const EXIT_BAD_INPUT = 2;
const EXIT_INTERRUPTED = 130;
const EXIT_BUG = 70;

function fail(error: unknown): number {
  if (error instanceof Error && error.name === 'AbortError') {
    process.stderr.write('Interrupted. What had finished is kept, and the same command carries on.\n');
    return EXIT_INTERRUPTED;
  }
  const explanation = explanationOf(error) ?? pluginFailureOf(error);
  if (explanation !== undefined) {
    process.stderr.write(`rescore: ${printable(explanation)}\n`);
    return EXIT_BAD_INPUT;
  }
  process.stderr.write(
    `rescore: this is a bug; please report it.\n${printable((error as Error)?.stack ?? String(error))}\n`,
  );
  return EXIT_BUG;
}

function parserOf(args: string[]): Argv<GlobalOptions> {
  return globalOptions(newParser(args))
    .scriptName('rescore')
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
}

/** They add to the choices of other options, so they are loaded before the whole line is parsed. */
async function loadNamedPlugins(args: string[]): Promise<void> {
  if (!args.some((word) => word.startsWith('--plugin'))) return;
  const { plugin = [] } = parserOf(args).strict(false).help(false).version(false).parseSync();
  await (await import('../plugins/load.js')).loadPlugins(plugin);
}

/** Runs one command line, and sets the exit code. */
export async function runProgram(args: string[]): Promise<void> {
  // Node 20 optimises code so early that it takes a fifth of a short command's processor time, and saves none.
  if (process.versions.v8.startsWith('11.')) v8.setFlagsFromString('--interrupt-budget=1000000');
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? undefined : fail(error)));
  try {
    // The script that `rescore completion` prints calls back with this flag, the program's name and the words so far.
    if (args[0] === '--get-yargs-completions') console.log((await completionsOf(args.slice(2))).join('\n'));
    else {
      await loadNamedPlugins(args);
      await addCommands(parserOf(args), commands).parseAsync();
    }
  } catch (error) {
    process.exitCode = fail(error);
  }
}
