import { once } from '../../support/on-first-use.js';
import { namesOn } from './lexer.js';

/** Words in lower case, with names cut into theirs, so that `max_size`, `maxSize` and "max size" are equal. */
export function wordsIn(text: string): string[] {
  return (text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+|\d+/gu) ?? []).map((word) => word.toLowerCase());
}

const spaced = (text: string): string => ` ${wordsIn(text.replace(/\\[nrt]/g, ' ')).join(' ')} `;

const QUOTED = /```[^`]*```|`[^`]+`|"[^"\n]+"|“[^”\n]{1,500}”|(?<!\w)'[^'\n]+'(?!\w)/g;
const PRESCRIBING = /\b(?:contain|includ|mention|start|begin|end|say|read|word|phrase|text|substring|match)\w*\b.*/i;

/** What a solver could see: the instruction, and the repository as far as the task's patches show it. */
export class Visible {
  readonly instruction: string;
  readonly #sentences: () => string[];
  readonly #passages: () => string[];
  readonly #instructionWords: () => string;
  readonly #baseWords: () => string;
  readonly #baseNames: () => Set<string>;

  constructor(instruction: string, baseLines: () => readonly string[]) {
    this.instruction = instruction;
    this.#sentences = once(() => instruction.split(/(?<=[.!?])\s|\n/).map((sentence) => sentence.trim()));
    this.#passages = once(() => passagesOf(instruction));
    this.#instructionWords = once(() => spaced(instruction));
    this.#baseWords = once(() => spaced(baseLines().join('\n')));
    this.#baseNames = once(() => new Set(namesOn(baseLines().join('\n'))));
  }

  /** The instruction's sentences that spell a name exactly. */
  sentencesWith(name: string): string[] {
    return this.#sentences().filter((sentence) => spells(sentence, name));
  }

  /** Its paragraphs that do, each with the heading or lead-in above it. */
  passagesWith(name: string): string[] {
    return this.#passages().filter((passage) => spells(passage, name));
  }

  baseHas(name: string): boolean {
    return this.#baseNames().has(name);
  }

  /** Whether the instruction has these words in a row, however they are joined. */
  instructionSays(text: string): boolean {
    return this.#instructionWords().includes(spaced(text));
  }

  baseSays(text: string): boolean {
    return this.#baseWords().includes(spaced(text));
  }

  /**
   * The sentence that prescribes a wording: it has the whole phrase, quotes the word, or says that something contains
   * it. One word in prose is not enough: "invalid values log a warning" does not say what the warning says.
   */
  prescribing(wording: string): string | undefined {
    const words = spaced(wording).trimEnd();
    const has = (text: string | undefined): boolean => spaced(text ?? '').includes(words);
    if (words === '' || !this.#instructionWords().includes(words)) return undefined;
    const sentences = this.#sentences().filter(has);
    if (words.lastIndexOf(' ') > 0) return sentences[0] ?? wording;
    const quote = this.instruction.match(QUOTED)?.find(has);
    const asking = sentences.find(
      (sentence) => /\bmessages?\b/i.test(sentence) || has(PRESCRIBING.exec(sentence)?.[0]),
    );
    return asking ?? (quote && (sentences.find((sentence) => sentence.includes(quote)) ?? quote));
  }
}

const joinsAt = (text: string, at: number): boolean => /\w\w/.test((text[at - 1] ?? '') + (text[at] ?? ''));

/** Whether a text has a name or phrase, other than as a part of a longer word. */
export function spells(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0 && name !== ''; at = text.indexOf(name, at + 1))
    if (!joinsAt(text, at) && !joinsAt(text, at + name.length)) return true;
  return false;
}

function passagesOf(instruction: string): string[] {
  const paragraphs = instruction.split(/\n\r?\n/).map((paragraph) => paragraph.trim());
  return paragraphs.map((paragraph, index) => {
    const above = paragraphs[index - 1] ?? '';
    return above.endsWith(':') || !/[.\n]/.test(above) ? `${above}\n${paragraph}` : paragraph;
  });
}
