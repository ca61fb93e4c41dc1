import { groupBy } from '../../support/collections.js';
import { oncePer } from '../rule.js';
import type { LexedLine } from './lexer.js';
import type { Material } from './material.js';
import { spells, type Visible } from './visible.js';

/** Text that the reference writes in a string, and that a hidden test has in one too. */
export interface PhraseNeed {
  phrase: string;
  /** A `token` is too short to be a sentence: a key, a label or a piece of output. */
  kind: 'sentence' | 'token';
  use: LexedLine;
  written: LexedLine;
}

/** A stretch of a string between the places where it takes a value. */
interface Piece {
  text: string;
  words: string[];
  /** The words without their punctuation. */
  keys: string[];
  line: LexedLine;
}

/** Shorter runs are shared by chance. So are runs below `sure` that are a mere part of both strings. */
const WORDS = { least: 3, sure: 6 };
/** Where a message takes a value, or a pattern takes any text. */
const GAP = /%(?:\(\w+\))?[-+#.\d]*[a-z]|(?<!\\[a-z]{2,20})[$#]?\{[^{}]{0,80}\}|\.[*+]\??|\\[dsw][+*]|\n/;
/** Titles, a test's own complaints, and checks that some text is absent. */
const NO_DEMAND =
  /^\s*(describe|it|test|context|It|Describe|Context|When)\b[.\w]*\(|\b[tb]\.(Run|Errorf?|Fatalf?|Logf?|Skipf?)\(|\bnot in\b|\bassert not |\bor ""|\|\||NoError\(|\.fail\(|NotIn\(|NotContains|\.not\.|\breason=|^\s*(name|desc|description):|^\s*(import|from) |\brequire\(/;
const ASSERTION = /assert|\bexpect\b|\brequire\.|\bshould\b/i;
/** The reference takes the string from elsewhere, or lists it with others of a vocabulary. */
const READING = /[!=]== ?""|== ""|\bcase ""|\.get\(""|\[""\]|\bin [[({]""|"", "", ""|^\s*"",?$|^\s*"": /;
const KEY = /^-{0,2}[a-z]+([_-][a-z]+){2,}$/;
/** A test and a reference can hold the same query or program without the one checking the other's text. */
const PROGRAM = /^(SELECT|INSERT|UPDATE|DELETE|CREATE|return|def|from|import)$/;
const TEMPLATES = /\.(json|html|jinja2?|tpl)$/;

const keyOf = (word: string): string => word.replace(/[^\p{L}\p{N}]/gu, '');
const isPlain = (word: string): boolean => /^\W?\p{L}[\p{Ll}'-]*\W{0,3}$/u.test(word);

/** The pieces of the strings that have an added line. Strings that the language joins count as one. */
function piecesOf(lines: readonly LexedLine[]): Piece[] {
  const texts: { text: string; line: LexedLine }[] = [];
  lines.forEach((line, index) => {
    if (line.strings.length === 0) return;
    const before = lines[index - 1];
    const above = before?.file === line.file && before.line === line.line - 1 ? before.code : '';
    if (NO_DEMAND.test(line.code) || (above.endsWith('(') && NO_DEMAND.test(above))) return;
    const continues = /""( ?[+\\])?$/.test(above) && !NO_DEMAND.test(above) && /^\s*(\+ )?[a-z]?""/.test(line.code);
    // What follows the comma of an assert is its own complaint.
    const strings = /^\s*assert .*, f?""$/.test(line.code) ? line.strings.slice(0, -1) : line.strings;
    strings.forEach((text, place) => {
      const last = place === 0 && continues ? texts.at(-1) : undefined;
      if (last) last.text += text;
      else texts.push({ text, line });
      if (last && last.line.state !== 'added') last.line = line;
    });
  });
  return texts.flatMap(({ text, line }) =>
    (line.state === 'added' ? (/\br""/.test(line.code) ? text : text.replace(/\\[nrt]/g, '\n')).split(GAP) : []).map(
      (part) => {
        const bare = part.replaceAll('\\', '').trim();
        const words = bare.split(/\s+/).filter(keyOf);
        return { text: bare, words, keys: words.map(keyOf), line };
      },
    ),
  );
}

/** Whether or not the instruction gives them. */
export const phraseNeedsOf = oncePer(find);

const referencePieces = oncePer((material: Material) =>
  piecesOf(material.reference().filter(({ code, file }) => code !== '' || TEMPLATES.test(file))),
);

/** Whether a text could hold a needed phrase that is not in `own`. This spares reading the hidden tests. */
export function mayQuoteReference(text: string, own: () => string, material: Material): boolean {
  const letters = keyOf(text);
  return referencePieces(material).some(({ text: piece, keys }) =>
    keys.length < WORDS.least
      ? /\p{L}{4}/u.test(piece) && text.includes(piece) && !own().includes(piece)
      : keys.some(
          (_key, at) => at + WORDS.least <= keys.length && letters.includes(keys.slice(at, at + WORDS.least).join('')),
        ),
  );
}

function find(material: Material): PhraseNeed[] {
  const written = referencePieces(material);
  const used = written.length > 0 ? piecesOf(material.demanding()) : [];
  const sentences = sharedSentences(written, used);
  const tokens = sharedTokens(written, used).filter((token) => !sentences.some((one) => one.written === token.written));
  const needs = [...sentences, ...tokens];
  return [...new Map(needs.reverse().map((need) => [need.phrase, need])).values()].reverse();
}

function sharedSentences(written: readonly Piece[], used: readonly Piece[]): PhraseNeed[] {
  const startOf = (keys: string[], at: number): string => keys.slice(at, at + WORDS.least).join(' ');
  const starts = new Map<string, { piece: Piece; at: number }>();
  for (const piece of written.toReversed())
    for (let at = 0; at + WORDS.least <= piece.keys.length; at++) starts.set(startOf(piece.keys, at), { piece, at });
  return used.flatMap(({ keys, words, line }) => {
    const needs: PhraseNeed[] = [];
    for (let at = 0; at + WORDS.least <= keys.length; at++) {
      const start = starts.get(startOf(keys, at));
      if (!start) continue;
      let length = WORDS.least;
      while (at + length < keys.length && keys[at + length] === start.piece.keys[start.at + length]) length++;
      const run = words.slice(at, at + length);
      const isWhole = length === keys.length || length === start.piece.keys.length;
      const isProse = run.filter(isPlain).length >= Math.max(2, length / 2) && !PROGRAM.test(run[0] ?? '');
      if ((isWhole || length >= WORDS.sure) && isProse)
        needs.push({ phrase: run.join(' '), kind: 'sentence', use: line, written: start.piece.line });
      at += length - 1;
    }
    return needs;
  });
}

/**
 * Short strings are mostly standard vocabulary, or a test's input. One counts if the reference gives it out and the
 * tests have it only in assertions, or if it is a key of several words.
 */
function sharedTokens(written: readonly Piece[], used: readonly Piece[]): PhraseNeed[] {
  const short = written.filter(
    ({ keys, text, line }) =>
      keys.length < WORDS.least && /\p{L}{4}/u.test(text) && !/^\p{Ll}{1,6}$/u.test(text) && !READING.test(line.code),
  );
  const all = used.map(({ text }) => text).join('\n');
  return [...groupBy(short, ({ text }) => text)].flatMap(([phrase, [first]]): PhraseNeed[] => {
    const uses = spells(all, phrase) ? used.filter(({ text }) => spells(text, phrase) && !text.includes('|')) : [];
    const isMessage = ({ text }: Piece): boolean => text === phrase && /^\p{Lu}\p{Ll}+ \p{Ll}+$/u.test(text);
    const isDemanded = KEY.test(phrase) || uses.every((use) => ASSERTION.test(use.line.code) || isMessage(use));
    return first && uses[0] && isDemanded ? [{ phrase, kind: 'token', use: uses[0].line, written: first.line }] : [];
  });
}

/** Whether the solver could see every word of a phrase in its place. A message may join old text and given text. */
export function isSeen(phrase: string, visible: Visible): boolean {
  const words = phrase.split(' ');
  const size = Math.min(words.length, WORDS.least);
  let [covered, unseen] = [0, 0];
  words.forEach((_, at) => {
    const stretch = words.slice(at, at + size).join(' ');
    if (at + size <= words.length && (visible.instructionSays(stretch) || visible.baseSays(stretch)))
      covered = at + size;
    if (at >= covered) unseen++;
  });
  return unseen === 0;
}
