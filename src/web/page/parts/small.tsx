import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import type { Grid } from '../../../publish/escape.js';
import { hrefOf, type Route, visit } from '../state/route.js';

export function Link({ to, ...rest }: { to: Route } & ComponentProps<'a'>) {
  const onClick = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(to);
  };
  return <a {...rest} {...{ href: hrefOf(to), onClick }} />;
}

/** Opens the trial among the others of its task. */
export function TrialLink({ trial, task }: { trial: string; task?: string }) {
  return <Link to={{ trial, task, outcome: 'every' }}>{trial}</Link>;
}

export function Pending({ error }: { error?: string }) {
  return error ? <Failure error={error} /> : <p className="empty loading">Loading…</p>;
}

export function Failure({ error }: { error?: string }) {
  return error ? (
    <p className="error" role="alert">
      {error}
    </p>
  ) : null;
}

/** One of the project's own words, such as a tag or a state. Its colour is in the style sheet. */
export function Badge({ word }: { word: string | null | undefined }) {
  return word ? <span className={`badge ${word}`}>{word.replaceAll('-', ' ')}</span> : null;
}

export const numeral = new Intl.NumberFormat('en-US').format;

export function count(n: number, noun: string): string {
  return `${numeral(n)} ${noun}${n === 1 ? '' : 's'}`;
}

type TableContent = Omit<Grid, 'rows' | 'textColumns'> & { rows: ReactNode[][]; textColumns?: number };

export function Table({ caption, head, rows, textColumns = head.length }: TableContent & { caption: string }) {
  const align = (column: number): string | undefined => (column < textColumns ? undefined : 'number');
  return (
    <table className="grid">
      <caption>{caption}</caption>
      <thead>
        <tr>
          {head.map((title, column) => (
            <th key={title} scope="col" className={align(column)}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {numbered(rows).map(([key, cells]) => (
          <tr key={key}>
            {cells.map((cell, column) => (
              <td key={head[column]} className={align(column)}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Keys for items that have no identity but their place, such as the lines of a text. */
export function numbered<Item>(items: readonly Item[], first = 0): [number, Item][] {
  return items.map((item, index) => [first + index, item]);
}

/** An area that scrolls, and that the keyboard can therefore reach. */
export function Scroller({ label, className = '', ...rest }: { label: string } & ComponentProps<'section'>) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled with the arrow keys
  return <section aria-label={label} tabIndex={0} className={`scroller ${className}`} {...rest} />;
}
