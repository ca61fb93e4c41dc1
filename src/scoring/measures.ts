import { groupBy, unique } from '../support/collections.js';
import type { Attempt } from './attempts.js';

/** The numeric facts that are shown beside the scores. `toolErosion` and `verbosity` come from the fact `qualityTool`. */
export const MEASURES = ['costUsd', 'erosion', 'toolErosion', 'verbosity'] as const;
export type Measure = (typeof MEASURES)[number];

/** One measure along the parts of one attempt. */
export interface Trend {
  system: string;
  task: string;
  attempt: string;
  measure: Measure;
  /** A part with no value has null. */
  points: { part: string; value: number | null }[];
  /** The last value less the first. Null with fewer than two. */
  change: number | null;
}

/** One measure over all of a system's parts that have a value. */
export interface MeasureRow {
  system: string;
  measure: Measure;
  measured: number;
  /** With a value or not. */
  parts: number;
  total: number;
  mean: number;
  /** Attempts with at least two values. */
  trends: number;
  /** Those whose last value is above their first. */
  rising: number;
}

const valuesOf = (points: Trend['points']): number[] => points.flatMap(({ value }) => value ?? []);

export function trendsOf(attempts: readonly Attempt[]): Trend[] {
  return attempts.flatMap(({ id, task, system, parts }) =>
    MEASURES.flatMap((measure) => {
      const points = parts.map(({ trial, facts }) => {
        const value = facts[measure];
        return { part: trial.part ?? '', value: typeof value === 'number' ? value : null };
      });
      const [first, ...later] = valuesOf(points);
      if (first === undefined) return [];
      const last = later.at(-1);
      return { system, task, attempt: id, measure, points, change: last === undefined ? null : last - first };
    }),
  );
}

export function measureRows(attempts: readonly Attempt[]): MeasureRow[] {
  return [...groupBy(attempts, ({ system }) => system)].flatMap(([system, own]) => {
    const byMeasure = groupBy(trendsOf(own), ({ measure }) => measure);
    return MEASURES.flatMap((measure) => {
      const trends = byMeasure.get(measure);
      if (!trends) return [];
      const values = trends.flatMap(({ points }) => valuesOf(points));
      const total = values.reduce((sum, value) => sum + value, 0);
      const changes = trends.flatMap(({ change }) => change ?? []);
      return {
        system,
        measure,
        measured: values.length,
        parts: own.flatMap(({ parts }) => parts).length,
        total,
        mean: total / values.length,
        trends: changes.length,
        rising: changes.filter((change) => change > 0).length,
      };
    });
  });
}

/** The programs, with their versions, that measured the attempts. */
export function qualityTools(attempts: readonly Attempt[]): string[] {
  return unique(attempts.flatMap(({ parts }) => parts.flatMap(({ facts }) => facts.qualityTool ?? []))).map(String);
}
