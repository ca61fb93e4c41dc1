import { INSTRUCTION } from '../../../audit/task.js';
import type { Leaning, RuleName, SuggestionEvidence } from '../../../review/suggestion.js';
import { groupBy, unique } from '../../../support/collections.js';
import { lineAt, sample } from '../../../support/text.js';
import { type Gap, gapsOf } from '../../needs/index.js';
import { type Observation, type Rule, remainderAfter } from '../../rule.js';

const LONGEST_QUOTE = 240;

const needsOf = (gaps: readonly Gap[]): string => sample(unique(gaps.map(({ needs }) => needs)));

/** One item for each need, at the first place that has it. */
function evidenceOf(gaps: readonly Gap[]): SuggestionEvidence[] {
  return [...groupBy(gaps, ({ needs }) => needs).values()].flatMap(([first]) => first?.evidence ?? []);
}

function insteadOf([first, ...others]: readonly Gap[]): string {
  if (!first?.instead) return '';
  const which = others.every(({ needs }) => needs === first.needs) ? 'The' : 'For the first, the';
  return ` ${which} submission ${first.instead}.`;
}

function unstated(name: RuleName, kind: Gap['kind'], leans: Leaning, say: (needs: string) => string): Rule {
  return {
    name,
    leans,
    outcomes: ['fail'],
    async check(view) {
      const all = await gapsOf(view);
      const gaps = all.filter((gap) => gap.kind === kind && !gap.stated);
      if (gaps.length === 0) return undefined;
      const tests = new Set(gaps.map(({ evidence }) => evidence.test));
      const isDeserved = all.some(({ stated }) => stated);
      // A name that is missing stops tests that the error does not mention.
      const remainder = kind === 'name' ? '' : remainderAfter(tests.size, view);
      const rest = isDeserved ? ' It also lacks something that is stated.' : remainder;
      const summary = `${say(needsOf(gaps))}${insteadOf(gaps)}${rest}`;
      const evidence = kind === 'name' ? evidenceOf(gaps) : gaps.map((gap) => gap.evidence);
      return { summary, evidence, leans: isDeserved ? 'none' : leans };
    },
  };
}

const open = (needs: string): string => `The tests need ${needs}, which the instruction does not settle.`;

export const unstatedWording = unstated(
  'unstated-wording',
  'wording',
  'defect',
  (words) => `A message must have ${words}, which the instruction does not prescribe.`,
);
export const unstatedName = unstated('unstated-name', 'name', 'ambiguity', open);
export const unstatedChoice = unstated('unstated-choice', 'choice', 'ambiguity', open);

export const statedRequirement: Rule = {
  name: 'stated-requirement',
  leans: 'none',
  outcomes: ['fail'],
  async check(view) {
    const all = (await gapsOf(view)).filter(({ stated }) => stated);
    const gaps = all.filter(({ kind }) => kind !== 'wording');
    const [first] = gaps;
    if (!first?.stated) return all[0] && statedWording(all, view.instruction ?? '');
    const lack = insteadOf(gaps) || ' The submission lacks that.';
    return {
      summary: `The tests need ${needsOf(gaps)}, as the instruction says: "${around(first.stated, first.needs)}"${lack}`,
      evidence: [
        ...evidenceOf(gaps),
        ...unique(gaps.map(({ stated }) => stated)).map((text) => ({ file: INSTRUCTION, text })),
      ],
    };
  },
};

/** Words that a suggestion quotes read as words in doubt, so this gives only their place. */
function statedWording(gaps: readonly Gap[], instruction: string): Observation {
  const lines = unique(gaps.map(({ stated = '' }) => lineAt(instruction, Math.max(0, instruction.indexOf(stated)))));
  return {
    summary: `The tests look for text that line ${lines[0]} of the instruction gives to the letter. The submission never writes it.`,
    evidence: [
      ...evidenceOf(gaps).map(({ file, line, test, actual }) => ({ file, line, test, text: `got ${actual}` })),
      ...lines.map((line) => ({ file: INSTRUCTION, line })),
    ],
  };
}

/** A long sentence is cut to where it names the need. */
function around(sentence: string, needs: string): string {
  if (sentence.length <= LONGEST_QUOTE) return sentence;
  const name = /[\w$]+(?=\(|$| to | as | of )/.exec(needs.slice(0, LONGEST_QUOTE))?.[0] ?? '';
  const from = Math.max(0, sentence.indexOf(name) - LONGEST_QUOTE / 8);
  return `${from > 0 ? '…' : ''}${sentence.slice(from, from + LONGEST_QUOTE / 2)}…`;
}
