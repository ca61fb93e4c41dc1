/** Cohen's kappa of two readers' labels. Null where it is undefined: no items, or one label throughout. */
export function cohensKappa<Label>(pairs: readonly (readonly [Label, Label])[]): number | null {
  const [first, second] = [tally(pairs.map(([a]) => a)), tally(pairs.map(([, b]) => b))];
  // Both terms are scaled by n², so that they stay whole numbers.
  const observed = pairs.filter(([a, b]) => a === b).length * pairs.length;
  const expected = sum([...first].map(([label, times]) => times * (second.get(label) ?? 0)));
  const whole = pairs.length ** 2;
  return expected === whole ? null : (observed - expected) / (whole - expected);
}

/**
 * Krippendorff's alpha for nominal labels. Each unit lists the labels that it got, so readers may skip any. Null where
 * it is undefined: no unit was read twice, or there is one label throughout.
 */
export function krippendorffsAlpha<Label>(units: readonly (readonly Label[])[]): number | null {
  const pairable = units.filter((labels) => labels.length > 1);
  const pooled = pairable.flat();
  const observed = sum(pairable.map((labels) => unequalPairs(labels) / (labels.length - 1)));
  const expected = unequalPairs(pooled);
  return expected === 0 ? null : 1 - ((pooled.length - 1) * observed) / expected;
}

function unequalPairs<Label>(labels: readonly Label[]): number {
  return labels.length ** 2 - sum([...tally(labels).values()].map((times) => times ** 2));
}

function tally<Label>(labels: readonly Label[]): Map<Label, number> {
  const times = new Map<Label, number>();
  for (const label of labels) times.set(label, (times.get(label) ?? 0) + 1);
  return times;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
