import type { Command, CommandEntry } from './command.js';
import { commands } from './commands/index.js';
import { optionsOf } from './describe.js';

const nameOf = ({ usage }: CommandEntry): string => usage.split(' ')[0] as string;

/** What the last of these words may become. Where there is nothing, the shell offers file names. */
export async function completionsOf(words: readonly string[]): Promise<string[]> {
  const current = words.at(-1) ?? '';
  let command: Command = { configure: (parser) => parser, entries: commands };
  for (const word of words.slice(0, -1)) {
    const entry = command.entries?.find((candidate) => nameOf(candidate) === word);
    if (entry) command = (await entry.load()).default;
  }
  const options = optionsOf(command);
  const awaiting = options.find(({ name, takesValue }) => takesValue && words.at(-2) === `--${name}`);
  const flags = options.map(({ name }) => `--${name}`);
  const candidates = awaiting ? awaiting.choices : current.startsWith('-') ? flags : command.entries?.map(nameOf);
  return (candidates ?? []).filter((candidate) => candidate.startsWith(current));
}
