import { CHANGE_CAUSES } from '../../../scoring/causes.js';
import type { HypotheticalPass } from '../../../scoring/hypotheticals.js';
import type { Scores, TrialChange } from '../../../scoring/score.js';
import type { ScoreRow } from '../../../scoring/table.js';
import { unique } from '../../../support/collections.js';
import { CAUSE_TITLES } from '../../cause-table.js';
import type { ReportData } from '../data.js';
import { type Block, type Blocks, type CellLinks, gridOf, heading, type Link, paragraph, table } from '../document.js';
import { CHANGES_ANCHOR, systemAnchor, trialPage } from '../evidence/places.js';
import { NONE } from '../format.js';

type Point = Pick<TrialChange, 'trial' | 'metric'>;

/** Every trial by which a column differs from the archive. */
export function changesSection(data: ReportData): Blocks {
  const { rows, changed, hypothetical } = data.scores;
  if (changed.length + hypothetical.length === 0) return [];
  return [
    heading(2, 'The trials behind the changes', CHANGES_ANCHOR),
    paragraph('Each has a page in evidence/, with its tags, the change to the tests, its receipts and their logs.'),
    unique(rows.map(({ system }) => system)).map((system) => {
      const moved = changed.filter((one) => one.system === system);
      const excused = hypothetical.filter((one) => one.system === system);
      return [
        moved.length > 0 && heading(3, `Changed for ${system}`, systemAnchor('changed', system)),
        changedTable(moved, data),
        excused.length > 0 && heading(3, `Hypothetical passes of ${system}`, systemAnchor('hypothetical', system)),
        hypotheticalTable(excused, data),
      ];
    }),
  ];
}

/** For a table with a row for each of these: each figure that is not the archive's leads to its trials. */
export function scoreLinks(rows: readonly ScoreRow[], { changed }: Scores): CellLinks {
  const toChanged = rows.map((row) =>
    row.gained + row.lost > 0 ? `#${systemAnchor('changed', row.system)}` : undefined,
  );
  const toHypothetical = (passes: (row: ScoreRow) => number): (string | undefined)[] =>
    rows.map((row, at) =>
      passes(row) > row.correctedPasses ? `#${systemAnchor('hypothetical', row.system)}` : toChanged[at],
    );
  const byCause = CHANGE_CAUSES.map((cause) => {
    const isOf = ({ system, metric }: ScoreRow): boolean =>
      changed.some((one) => one.system === system && one.metric === metric && (one.cause ?? 'steps') === cause);
    return [CAUSE_TITLES[cause], rows.map((row, at) => (isOf(row) ? toChanged[at] : undefined))];
  });
  return {
    ...Object.fromEntries(byCause),
    Corrected: toChanged,
    Change: toChanged,
    'Hypothetical (untested)': toHypothetical((row) => row.hypotheticalPasses),
    'Tested hypothetical': toHypothetical((row) => row.testedHypotheticalPasses),
  };
}

export function runLinksOf({ trial, metric }: Point, { trialLinks }: ReportData): Link[] {
  return trialLinks.get(trial)?.runs.find(([own]) => own === metric)?.[1] ?? [];
}

export function textOfLinks(links: readonly Link[]): string {
  return links.map(({ text }) => text).join('; ') || NONE;
}

function findingLinksOf({ trial }: Point, { trialLinks }: ReportData): Link[] {
  return trialLinks.get(trial)?.findings ?? [];
}

const nameOfPoint = ({ trial, metric }: Point): string => (metric === 'pass' ? trial : `${trial} (${metric})`);

function pointLinks(points: readonly Point[], data: ReportData): CellLinks {
  return {
    Trial: points.map(({ trial }) => trialPage(trial)),
    Finding: points.map((point) => findingLinksOf(point, data)),
    Receipts: points.map((point) => runLinksOf(point, data)),
  };
}

function changedTable(changes: readonly TrialChange[], data: ReportData): Block | undefined {
  const grid = gridOf(changes, [
    ['Trial', nameOfPoint],
    ['Outcome', ({ archived, corrected }) => `${archived} to ${corrected}`],
    ['Finding', (point) => textOfLinks(findingLinksOf(point, data))],
    ['Receipts', (point) => textOfLinks(runLinksOf(point, data))],
  ]);
  return table(grid, { links: pointLinks(changes, data), stacks: true });
}

function hypotheticalTable(passes: readonly HypotheticalPass[], data: ReportData): Block | undefined {
  const grid = gridOf(passes, [
    ['Trial', nameOfPoint],
    ['Note', ({ notes, reviewers }) => `${notes.join(' ') || 'No note.'} (${reviewers.join(', ')})`],
    ['Finding', (point) => textOfLinks(findingLinksOf(point, data))],
    ['Receipts', (point) => (point.tested ? textOfLinks(runLinksOf(point, data)) : 'untested')],
  ]);
  return table(grid, { links: pointLinks(passes, data), stacks: true });
}
