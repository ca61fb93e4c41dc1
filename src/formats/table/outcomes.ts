import type { Outcome } from '../../audit/trial.js';
import { UserError } from '../../support/errors.js';
import { folded } from '../../support/spreadsheet/cells.js';

export const OUTCOMES = ['pass', 'fail', 'excluded'] as const;

// Words such as "error" and "timeout" are left out: benchmarks differ on whether they fail a trial or exclude it.
const words: Record<Outcome, string> = {
  pass: 'pass passed success resolved solved correct ok yes y 1 ✓ ✔ ✅ true wahr vrai verdadero verdadeiro vero waar',
  fail: 'fail failed failure unresolved unsolved incorrect no n 0 ✗ ✘ ❌ false falsch faux falso onwaar',
  excluded: 'excluded',
};

const KNOWN = new Map(OUTCOMES.flatMap((outcome) => words[outcome].split(' ').map((word) => [word, outcome])));

export const outcomeOfWord = (cell: string): Outcome | undefined => KNOWN.get(keyOf(cell));

export const isOutcomeWord = (cell: string): boolean => KNOWN.has(keyOf(cell));

/** Reads outcome cells. The options `pass`, `fail` and `excluded` list a table's own words, separated by commas. */
export function outcomeParser(options: Record<string, string>): (cell: string) => Outcome {
  const given = new Map<string, Outcome>();
  for (const outcome of OUTCOMES) {
    for (const word of options[outcome]?.split(',').map(keyOf) ?? []) {
      const other = given.get(word) ?? outcome;
      if (other !== outcome) throw new UserError(`The options ${other} and ${outcome} both list "${word}". Keep one.`);
      given.set(word, outcome);
    }
  }
  return (cell) => {
    const outcome = given.get(keyOf(cell)) ?? KNOWN.get(keyOf(cell));
    if (outcome) return outcome;
    const fault = cell === '' ? 'Its outcome is empty.' : `The outcome "${cell}" is not known.`;
    throw new UserError(
      `${fault} Write pass, fail or excluded, or say which it is, as in --option "excluded=${folded(cell)}".`,
    );
  };
}

/** `1`, `1.0`, `1,00`, `1.0E+00` and `100%` are one value. */
function keyOf(cell: string): string {
  const word = folded(cell)
    .replaceAll('\ufe0f', '')
    .replace(/^(1)([.,]0+)?e[+-]?0+$|^(0)([.,]0+)?e[+-]?\d+$/, '$1$3');
  return /^(1([.,]0{1,2}|\.0+)?|100([.,]0+)? ?%)$/.test(word) ? '1' : /^0([.,]0+)?( ?%)?$/.test(word) ? '0' : word;
}
