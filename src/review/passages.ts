/** Offsets in a text: from the first character up to the one after the last. */
export type Span = [start: number, end: number];

/** A text about the failure, and how much its words count. */
export type Clue = [text: string, weight: number];

const MOST_PASSAGES = 3;

/** Words that say nothing of what a test is about. */
const FILLER = new Set(
  `the and for not with that this when then from are was must should does test spec expect expected assert equal
   true null nil none got want const let var func def self return await async new has have its into after before`.split(
    /\s+/,
  ),
);

/** What an auditor wrote of a fault outweighs any code. */
const ACCOUNT_WEIGHT = 4;

/** Finds the sentences of an instruction that share rare words with a failure. */
export class Passages {
  readonly #sentences: { span: Span; terms: Set<string> }[];
  readonly #frequency = new Map<string, number>();

  constructor(instruction: string) {
    const sentences = [
      ...instruction.matchAll(/\S.*?(?:(?<!\b(?:e\.g|i\.e|etc|vs))\.(?=\s)|[!?](?=\s+\p{Lu})|\s--(?=\s)|$)/gmu),
    ];
    this.#sentences = sentences
      .filter(([text]) => !/^#+ /.test(text))
      .map((match) => ({
        span: [match.index, match.index + match[0].length],
        terms: termsOf(match[0]),
      }));
    for (const { terms } of this.#sentences) {
      for (const term of terms) this.#frequency.set(term, (this.#frequency.get(term) ?? 0) + 1);
    }
  }

  /** The best first. Words count for less once a passage has met them, so that the next is about something else. */
  relatedTo(clues: readonly Clue[], account = ''): Span[] {
    const worth = new Map<string, number>();
    // Nearly every runner's message says "error", which tells something only where an auditor chose the word.
    const telling = clues.map(
      ([text, weight]): Clue => [text.slice(0, 4000).replace(/\berrors?\b|Error\b/g, ' '), weight],
    );
    for (const [text, weight] of [...telling, [account, ACCOUNT_WEIGHT] satisfies Clue]) {
      for (const term of termsOf(text)) {
        const rarity = Math.log(1 + this.#sentences.length / (this.#frequency.get(term) ?? Number.POSITIVE_INFINITY));
        worth.set(term, (worth.get(term) ?? 0) + weight * rarity);
      }
    }
    // A long sentence shares more words by chance.
    const scoreOf = (terms: Set<string>): number =>
      [...terms].reduce((sum, term) => sum + (worth.get(term) ?? 0), 0) / (terms.size + 8) ** 0.3;
    const chosen: Span[] = [];
    for (let least = 0; chosen.length < MOST_PASSAGES; ) {
      const [best] = this.#sentences
        .filter(({ span }) => !chosen.includes(span))
        .map((sentence) => ({ ...sentence, score: scoreOf(sentence.terms) }))
        .sort((a, b) => b.score - a.score);
      if (!best || best.score <= least) break;
      least ||= best.score * 0.3;
      chosen.push(best.span);
      for (const term of best.terms) worth.set(term, (worth.get(term) ?? 0) * 0.4);
    }
    return chosen;
  }
}

/** Each name whole and in its parts, without common endings, so that `isDisabled` meets "disables". */
function termsOf(text: string): Set<string> {
  const names = text.match(/[\p{L}\p{N}]+(?:[-_][\p{L}\p{N}]+)*/gu) ?? [];
  const words = names.flatMap((name) => [name.replace(/[-_]/g, ''), ...name.split(/[-_]|(?<=\p{Ll})(?=\p{Lu})/u)]);
  const telling = words.map((word) => word.toLowerCase()).filter((word) => word.length > 2 && !FILLER.has(word));
  return new Set(telling.map((word) => word.replace(/(?<=...)(ing|ed|es|e|s)$/, '')));
}
