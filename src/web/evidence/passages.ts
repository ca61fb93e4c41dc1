/** Offsets in a text: from the first character up to the one after the last. */
export type Span = [start: number, end: number];

const MOST_PASSAGES = 3;

/** Words that say nothing of what a test is about. */
const FILLER = new Set(
  `the and for not with that this when then from are was must should does test spec expect expected assert equal error
   true null nil none got want const let var func def self return await async new has have its into after before`.split(
    /\s+/,
  ),
);

/** Finds the sentences of an instruction that share rare words with a failure. */
export class Passages {
  readonly #sentences: { span: Span; terms: Set<string> }[];
  readonly #frequency = new Map<string, number>();

  constructor(instruction: string) {
    this.#sentences = [...instruction.matchAll(/\S.*?(?:[.!?](?=\s+[^\sa-z])|$)/gm)].map((match) => ({
      span: [match.index, match.index + match[0].length],
      terms: termsOf(match[0]),
    }));
    for (const { terms } of this.#sentences) {
      for (const term of terms) this.#frequency.set(term, (this.#frequency.get(term) ?? 0) + 1);
    }
  }

  /** The best first. Each clue is a text and how much its words count. */
  relatedTo(clues: [text: string, weight: number][]): Span[] {
    const weights = new Map<string, number>();
    for (const [text, weight] of clues) {
      for (const term of termsOf(text.slice(0, 4000))) weights.set(term, (weights.get(term) ?? 0) + weight);
    }
    const worth = (term: string): number =>
      (weights.get(term) ?? 0) * Math.log(1 + this.#sentences.length / (this.#frequency.get(term) ?? 1));
    const scored = this.#sentences
      // A long sentence shares more words by chance.
      .map(({ span, terms }) => ({
        span,
        score: [...terms].reduce((sum, term) => sum + worth(term), 0) / (terms.size + 8) ** 0.3,
      }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    const best = scored[0]?.score ?? 0;
    return scored.slice(0, MOST_PASSAGES).flatMap(({ span, score }) => (score >= best * 0.55 ? [span] : []));
  }
}

/** Each name whole and in its parts, without common endings, so that `isDisabled` meets "disables". */
function termsOf(text: string): Set<string> {
  const names = text.match(/[\p{L}\p{N}]+(?:[-_][\p{L}\p{N}]+)*/gu) ?? [];
  const words = names.flatMap((name) => [name.replace(/[-_]/g, ''), ...name.split(/[-_]|(?<=\p{Ll})(?=\p{Lu})/u)]);
  const telling = words.map((word) => word.toLowerCase()).filter((word) => word.length > 2 && !FILLER.has(word));
  return new Set(telling.map((word) => word.replace(/(?<=...)(ing|ed|es|e|s)$/, '')));
}
