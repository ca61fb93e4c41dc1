import type { Argv } from 'yargs';
import { type Command, type GlobalOptions, globalOptions } from './command.js';
import { newParser } from './parser.js';

export interface OptionDescription {
  name: string;
  aliases: string[];
  text: string;
  takesValue: boolean;
  choices?: string[];
  /** Whether every command has it. */
  common: boolean;
}

/** The parts of yargs that hold what was declared. Its published types leave them out. */
interface Declarations {
  getOptions(): {
    key: Record<string, boolean>;
    alias: Record<string, string[]>;
    boolean: string[];
    choices: Record<string, string[]>;
  };
  getInternalMethods(): {
    getUsageInstance(): { getDescriptions(): Record<string, string | undefined> };
  };
}

/** The flags that a command declares, for completion and for the reference. */
export function optionsOf(command: Pick<Command, 'configure'>): OptionDescription[] {
  const parser: Argv<GlobalOptions> = globalOptions(newParser());
  const declared = parser as unknown as Declarations;
  const common = Object.keys(declared.getOptions().key);
  // yargs takes positionals only while it runs a command, and they are not flags.
  parser.positional = (() => parser) as typeof parser.positional;
  command.configure(parser);
  const { key, alias, boolean, choices } = declared.getOptions();
  const texts = declared.getInternalMethods().getUsageInstance().getDescriptions();
  return Object.keys(key)
    .filter((name) => name.length > 1)
    .map((name) => ({
      name,
      aliases: alias[name] ?? [],
      text: texts[name] ?? '',
      takesValue: !boolean.includes(name),
      choices: choices[name],
      common: common.includes(name),
    }));
}
