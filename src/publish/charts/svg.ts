import { printableLine } from '../../support/text.js';

/** One picture. Its markup has no ids, styles or scripts, so that several can stand in one page. */
export interface Chart {
  /** Its file's name, without the ending. */
  name: string;
  title: string;
  svg: string;
}

export const WIDTH = 880;
export const MARGIN = 16;

/** Told apart by lightness as well as hue, for grey print and colour-blind readers. */
export const colours = {
  ink: '#1c2430',
  muted: '#5b6573',
  rule: '#dde1e7',
  archived: '#6b7482',
  corrected: '#0b62b4',
  hypothetical: '#b26a00',
};

type Attributes = Record<string, string | number | undefined>;

/** Untrusted text for HTML or XML, in an element or a quoted attribute. */
export function markupText(text: string): string {
  return text
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}

export function coordinate(value: number): string {
  return String(Math.round(value * 10) / 10);
}

/** `content` is markup already. */
export function element(name: string, attributes: Attributes, content = ''): string {
  const given = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined
      ? []
      : ` ${key}="${typeof value === 'number' ? coordinate(value) : markupText(printableLine(value))}"`,
  );
  return `<${name}${given.join('')}${content === '' ? '/>' : `>${content}</${name}>`}`;
}

export interface TextStyle {
  size?: number;
  fill?: string;
  anchor?: 'middle' | 'end';
  bold?: boolean;
  /** Longer text loses its middle, since names often differ only at the end. It is whole in a tooltip. */
  width?: number;
}

/** The reader's font is unknown, so this errs on the wide side. */
export function widthOf(content: string, size = 12): number {
  const ems = (character: string): number =>
    character > '\u2e7f' || /[MWmw@%]/.test(character)
      ? 1
      : /[A-Z]/.test(character)
        ? 0.72
        : /[ijlrtf.,:() -]/.test(character)
          ? 0.35
          : 0.58;
  return [...content].reduce((width, character) => width + ems(character) * size, 0);
}

export function widest(labels: readonly string[], size: number, limit: number): number {
  return Math.min(limit, Math.ceil(labels.reduce((most, label) => Math.max(most, widthOf(label, size)), 0)));
}

function shortened(content: string, size: number, width: number): string {
  if (widthOf(content, size) <= width) return content;
  const characters = [...content];
  const cut = (kept: number): string => `${characters.slice(0, kept).join('')}…${characters.slice(-kept).join('')}`;
  let kept = Math.min(characters.length, 100);
  while (kept > 1 && widthOf(cut(kept), size) > width) kept--;
  return cut(kept);
}

/** `y` is the middle of the line. */
export function text(x: number, y: number, content: string, style: TextStyle = {}): string {
  const { size = 12, fill, anchor, bold, width = Infinity } = style;
  const whole = printableLine(content);
  const shown = shortened(whole, size, width);
  const tooltip = shown === whole ? '' : element('title', {}, markupText(whole));
  const attributes = { x, y: y + size * 0.35, 'font-size': size, fill, 'text-anchor': anchor };
  return element('text', { ...attributes, 'font-weight': bold ? 'bold' : undefined }, tooltip + markupText(shown));
}

export function line(x1: number, y1: number, x2: number, y2: number, stroke: string, more: Attributes = {}): string {
  return element('line', { x1, y1, x2, y2, stroke, ...more });
}

export interface Laid {
  parts: string[];
  /** The first free height below them. */
  bottom: number;
}

/** Marks with their meanings, from the left and wrapping as needed. */
export function legend(top: number, entries: [label: string, mark: (x: number, y: number) => string][]): Laid {
  let [x, y] = [MARGIN, top + 8];
  const parts = entries.flatMap(([label, mark]) => {
    const width = Math.min(widthOf(label, 11), WIDTH - 2 * MARGIN - 24);
    if (x > MARGIN && x + 24 + width > WIDTH - MARGIN) [x, y] = [MARGIN, y + 17];
    const drawn = [mark(x + 6, y), text(x + 18, y, label, { size: 11, width })];
    x += width + 36;
    return drawn;
  });
  return { parts, bottom: y + 14 };
}

/** Where a chart's content starts, under its title. */
export const TOP = 38;

/** `remarks` go at the foot, so that a picture that is copied alone keeps its caveats. */
export function chart(name: string, title: string, { parts, bottom }: Laid, remarks: string[], width = WIDTH): Chart {
  const height = Math.ceil(bottom + remarks.length * 15 + MARGIN);
  const room = width - 2 * MARGIN;
  const content = [
    element('title', {}, markupText(printableLine(title))),
    element('rect', { width, height, fill: '#fff' }),
    text(MARGIN, 20, title, { size: 14, bold: true, width: room * 0.93 }),
    ...parts,
    ...remarks.map((remark, index) =>
      text(MARGIN, bottom + 10 + index * 15, remark, { size: 11, fill: colours.muted, width: room }),
    ),
  ];
  const attributes = {
    xmlns: 'http://www.w3.org/2000/svg',
    viewBox: `0 0 ${width} ${height}`,
    width,
    height,
    role: 'img',
    'font-family': 'Helvetica, Arial, sans-serif',
    fill: colours.ink,
  };
  return { name, title, svg: `${element('svg', attributes, `\n${content.filter(Boolean).join('\n')}\n`)}\n` };
}

/** Splits a long list into sheets that each fit a printed page, and names their files. */
export function sheets<T>(
  items: readonly T[],
  perSheet: number,
  name: string,
  title: string,
): { items: T[]; name: string; title: string }[] {
  const length = Math.ceil(items.length / perSheet);
  const size = Math.ceil(items.length / length);
  return Array.from({ length }, (_unused, index) => ({
    items: items.slice(index * size, (index + 1) * size),
    name: index === 0 ? name : `${name}-${index + 1}`,
    title: length === 1 ? title : `${title} (${index + 1} of ${length})`,
  }));
}
