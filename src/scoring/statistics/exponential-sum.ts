/** `weight` times the sum of `count` independent standard exponential variables. */
export interface ExponentialTerm {
  weight: number;
  count: number;
}

/** The step of the integral, as a share of the width of its peak. Its error is about e^(-2π / STEP). */
const STEP = 0.3;
const NEGLIGIBLE = 1e-9;

/**
 * The chance that the sum of the terms is above zero. It inverts the sum's moment-generating function along the line
 * through the saddle point, where nothing cancels, so even a very small chance keeps its precision.
 */
export function chanceAboveZero(terms: readonly ExponentialTerm[]): number {
  const largest = terms.reduce((most, { weight }) => Math.max(most, weight), 0);
  if (largest === 0) return 0;
  if (terms.every(({ weight }) => weight >= 0)) return 1;
  const over = (part: (weight: number) => number): number =>
    terms.reduce((sum, { weight, count }) => sum + count * part(weight), 0);

  let [low, high] = [0, 1 / largest];
  while (high - low > 0.01 * Math.min(high, 1 / largest - low)) {
    const middle = (low + high) / 2;
    if (over((weight) => weight / (1 - weight * middle)) > 1 / middle) high = middle;
    else low = middle;
  }
  const saddle = (low + high) / 2;
  const tilted = (weight: number): number => weight / (1 - weight * saddle);
  const step = STEP / Math.sqrt(over((weight) => tilted(weight) ** 2) + saddle ** -2);

  let [integral, size] = [0.5, 1];
  // Nearly all of a ranking's time is spent here, so both sums are made in one plain loop.
  const [slopes, counts] = [terms.map(({ weight }) => tilted(weight)), terms.map(({ count }) => count)];
  for (let at = step; size > NEGLIGIBLE; at += step) {
    let decay = 0;
    let angle = 0;
    for (let term = 0; term < slopes.length; term++) {
      const height = (slopes[term] as number) * at;
      decay += (counts[term] as number) * Math.log1p(height * height);
      angle += (counts[term] as number) * Math.atan(height);
    }
    size = Math.exp(-decay / 2) / Math.hypot(1, at / saddle);
    integral += size * Math.cos(angle - Math.atan(at / saddle));
  }
  const peak = Math.exp(-over((weight) => Math.log1p(-weight * saddle))) / saddle;
  return Math.min(1, (peak * integral * step) / Math.PI);
}
