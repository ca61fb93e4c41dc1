import { byDiff, byPhrases, type MessageReader, type Phrase, placeBy, placed } from './values.js';

const PHRASES: Phrase[] = [
  [/left != right.*\n\s*left: `?(?<actual>.*?)`?,?\n\s*right: `?(?<expected>.*?)(?:`.*)?$/m, 'other'],
  // By custom the expected value is on the right. Before Rust 1.73 both stood in backticks.
  [/^[ \t]*left: `(?<actual>.*)`,\n\s*right: `(?<expected>.*?)`(?:'|:|$)/m, 'equal'],
  [/^[ \t]*left: (?<actual>.*)\n\s*right: (?<expected>.*)/m, 'equal'],
  [/panic message: `?(?<actual>.*?)`?,?\n\s*expected substring: `?(?<expected>.*?)`?$/m, 'contain'],
  [/^[ \t]*assertion failed: /m, 'outcome', { expected: 'true', actual: 'false' }],
  [/called `Result::unwrap\(\)` on an `Err` value: (?<actual>.*)/, 'outcome', { expected: 'no error' }],
];

/** Rust's `assert_eq!` and its kin, and panics that print a diff. */
export const readRust: MessageReader = (message) => {
  const diff = /^( *)(?=\S).{0,80}\bdiff\b.{0,40}\bexpected\b.{0,40}\bactual\b.*\n/im.exec(message);
  const found = diff
    ? byDiff(message.slice(diff.index + diff[0].length).replace(new RegExp(`^${diff[1]}`, 'gm'), ''), '-')
    : byPhrases(message, PHRASES);
  return placed(found, placeBy(/ ([\w./-]{1,200}\.rs):(\d+)/, message));
};
