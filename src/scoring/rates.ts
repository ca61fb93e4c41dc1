/** A share of whole counts as a percentage with two decimals, halves rounded away from zero. Empty if `of` is 0. */
export function percent(part: number, of: number): string {
  if (of === 0) return '';
  // In integers, since a float can land just below a half.
  const hundredths = (BigInt(Math.abs(part)) * 20_000n + BigInt(of)) / (2n * BigInt(of));
  const digits = hundredths.toString().padStart(3, '0');
  return `${Math.sign(part) === -1 && hundredths > 0n ? '-' : ''}${digits.slice(0, -2)}.${digits.slice(-2)}`;
}

/** As `percent`, with a sign on a gain too. */
export function points(change: number, of: number): string {
  return `${change > 0 && of > 0 ? '+' : ''}${percent(change, of)}`;
}
