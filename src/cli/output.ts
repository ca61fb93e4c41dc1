import { Chalk, type ChalkInstance } from 'chalk';
import { printable, printableLine } from '../support/text.js';

export const style: ChalkInstance = new Chalk(process.env.NO_COLOR ? { level: 0 } : {});

type Lines = (string | false | undefined)[];

/** Prints a result as JSON or for people. Untrusted text in `render` must have been through `printable`. */
export function emit(args: { json?: boolean }, result: unknown, render: () => Lines): void {
  const lines = args.json ? [toJson(result)] : render().filter((line) => typeof line === 'string');
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** JSON leaves some control characters as they are, and a terminal would act on them. */
function toJson(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped);
}

export function note(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function warn(messages: readonly string[]): void {
  for (const message of messages) note(`warning: ${message}`);
}

export function heading(text: string): string {
  return `\n${style.bold(printableLine(text))}`;
}

export function indent(text: string, by = '  '): string {
  return text.replace(/^(?=.)/gm, by);
}

export function colouredDiff(diff: string): string {
  const colour = (line: string): string =>
    /^(diff |--- |\+\+\+ )/.test(line)
      ? style.bold(line)
      : line[0] === '+'
        ? style.green(line)
        : line[0] === '-'
          ? style.red(line)
          : line;
  return printable(diff).trimEnd().split('\n').map(colour).join('\n');
}
