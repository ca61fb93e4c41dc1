import { stripVTControlCharacters } from 'node:util';
import { closest, distance } from 'fastest-levenshtein';

/** Orders by code unit, so that output is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** A whole number. `toLocaleString` would make every command wait for the locale's data. */
export function withCommas(n: number): string {
  return String(n).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function count(n: number, singular: string, plural = `${singular}s`): string {
  return `${withCommas(n)} ${n === 1 ? singular : plural}`;
}

/** The first few items, and how many more there are. */
export function sample(items: readonly string[], shown = 3): string {
  const more = items.length - shown;
  return items.slice(0, shown).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** A sentence to append to an error, or nothing if no candidate is close. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return '';
  const best = closest(word, candidates);
  return distance(word, best) <= Math.max(2, word.length / 3) ? ` Did you mean "${best}"?` : '';
}

/** Untrusted text for a terminal: colours are dropped, and other control characters are spelled out. */
export function printable(text: string): string {
  if (!/[^ -~\n\t]/.test(text)) return text;
  return stripVTControlCharacters(text)
    .replaceAll('\r\n', '\n')
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, spellOut);
}

/** As `printable`, for a name or a cell that must stay on its line. */
export function printableLine(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  return printable(text).replace(/[\n\t]/g, spellOut);
}

function spellOut(character: string): string {
  return `\\u{${character.charCodeAt(0).toString(16)}}`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

/** Matches whole names against patterns in which only `*` is special. */
export function wildcardMatcher(patterns: readonly string[]): (name: string) => boolean {
  const either = patterns.map((pattern) => pattern.split('*').map(escapeRegExp).join('.*')).join('|');
  const matcher = new RegExp(`^(?:${either})$`, 's');
  return (name) => matcher.test(name);
}

/** Lines with their endings kept, so that joining them gives the text back. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+$/g) ?? [];
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** One character for each byte, so that files in any encoding pass through string edits unchanged. */
export function toByteString(content: Buffer | string): string {
  return (typeof content === 'string' ? Buffer.from(content) : content).toString('latin1');
}

export function fromByteString(text: string): Buffer {
  return Buffer.from(text, 'latin1');
}
