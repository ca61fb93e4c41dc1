import { Chalk, type ChalkInstance } from 'chalk';
import type { Grid } from '../publish/escape.js';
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

const colours: Record<string, keyof Pick<ChalkInstance, 'green' | 'red' | 'yellow'>> = {
  verified: 'green',
  rejected: 'red',
  unverified: 'yellow',
  disputed: 'yellow',
};

/** Aligned columns without rules, which read the same in a pipe. Cells may be untrusted. */
export function table({ head, rows, textColumns }: Grid): string {
  const lines = [head, ...rows].map((cells) => cells.map(printableLine));
  const widths = head.map((_title, column) =>
    lines.reduce((width, cells) => Math.max(width, cells[column]?.length ?? 0), 0),
  );
  const aligned = (cell: string, column: number): string => {
    const padding = ' '.repeat((widths[column] ?? 0) - cell.length);
    const shown = Object.hasOwn(colours, cell) ? style[colours[cell] ?? 'green'](cell) : cell;
    return column < textColumns ? shown + padding : padding + shown;
  };
  const [first = '', ...rest] = lines.map((cells) => cells.map(aligned).join('  ').trimEnd());
  return [style.bold(first), ...rest].join('\n');
}

export function textTable(head: string[], rows: string[][]): string {
  return table({ head, rows, textColumns: head.length });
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
