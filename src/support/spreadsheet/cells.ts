import { oneLine, printable } from '../text.js';

/** Excel holds 32,767 characters in a cell. */
const CELL_CHARACTERS = 32_000;

// Apostrophes already there count as part of the match, so that guarding can be undone exactly.
const FORMULA = /^'*\s*[=+\-@＝＋－＠]/;

/** Untrusted text as any spreadsheet can hold it. Writing this and reading it back gives it unchanged. */
export function cellText(text: string): string {
  const storable = (part: string): string => part.replace(/[\p{Cs}\p{Noncharacter_Code_Point}\ufffd]/gu, '?');
  return tidy(storable(printable(text).slice(0, CELL_CHARACTERS)));
}

/** An apostrophe keeps a spreadsheet from taking the text for a formula. */
export function guard(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

export function unguard(text: string): string {
  return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
}

/** Without the invisible characters that editing leaves at its ends, and with one kind of line ending. */
export function tidy(text: string): string {
  const visible = /[^\s\u200b\u2060]/;
  let end = text.length;
  while (end > 0 && !visible.test(text.charAt(end - 1))) end--;
  return text.slice(Math.max(0, text.search(visible)), end).replace(/\r\n?/g, '\n');
}

/** For comparing what people type: letter case, Unicode form and kinds of space make no difference. */
export function folded(text: string): string {
  return oneLine(text.normalize('NFKC').toLowerCase());
}

/** Finds the name that a cell spells: exactly, or else loosely where that fits only one. */
export function nameFinder(names: Iterable<string>): (cell: string) => string | undefined {
  const exact = new Set(names);
  // A spreadsheet drops the leading zeros of what looks like a number.
  const keyOf = (text: string): string => folded(text).replace(/^0+(?=\d+$)/, '');
  const loose = new Map<string, string | undefined>();
  for (const name of exact) {
    const key = keyOf(cellText(name));
    loose.set(key, loose.has(key) ? undefined : name);
  }
  return (cell) => (exact.has(cell) ? cell : loose.get(keyOf(cell)));
}
