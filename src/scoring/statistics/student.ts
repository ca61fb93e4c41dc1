import { onFirstUse } from '../../support/on-first-use.js';

const jStat = onFirstUse<{
  /** The regularised incomplete beta function. */
  ibeta(x: number, a: number, b: number): number;
  studentt: { inv(p: number, degreesOfFreedom: number): number };
}>('jstat');

const criticalValues = new Map<number, number>();

/** How many standard errors a 95% interval reaches to each side. */
export function criticalValue(degreesOfFreedom: number): number {
  const value = criticalValues.get(degreesOfFreedom) ?? jStat().studentt.inv(0.975, degreesOfFreedom);
  criticalValues.set(degreesOfFreedom, value);
  return value;
}

/** Taken from the tail itself, since one minus the distribution function loses small values. */
export function twoSidedP(t: number, degreesOfFreedom: number): number {
  return jStat().ibeta(degreesOfFreedom / (degreesOfFreedom + t * t), degreesOfFreedom / 2, 0.5);
}
