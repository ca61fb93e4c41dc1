import { stringify } from 'csv-stringify/sync';
import { percent, points } from '../scoring/rates.js';
import type { Scores } from '../scoring/score.js';
import type { ScoreRow } from '../scoring/table.js';
import type { Tally } from '../scoring/tally.js';
import { type Grid, markdownTable, markdownText, spreadsheetText } from './escape.js';

/** A row under the names that CSV and JSON give it. Rates are percentages with two decimals. */
export function scoreRecord(row: ScoreRow): Record<string, string | number> {
  return {
    system: row.system,
    model: row.model,
    metric: row.metric,
    trials: row.trials,
    excluded: row.excluded,
    archived_passes: row.archivedPasses,
    corrected_passes: row.correctedPasses,
    hypothetical_passes: row.hypotheticalPasses,
    archived: percent(row.archivedPasses, row.trials),
    corrected: percent(row.correctedPasses, row.trials),
    change_pp: percent(row.correctedPasses - row.archivedPasses, row.trials),
    hypothetical: percent(row.hypotheticalPasses, row.trials),
    gained: row.gained,
    lost: row.lost,
    tested_hypothetical_passes: row.testedHypotheticalPasses,
    tested_hypothetical: percent(row.testedHypotheticalPasses, row.trials),
    excluded_as_failures: row.excludedAsFailures,
  };
}

const COLUMNS = Object.keys(scoreRecord({ trials: 0 } as ScoreRow));

export function scoresCsv({ rows, modelLabelled }: Pick<Scores, 'rows' | 'modelLabelled'>): string {
  const records = rows.map((row) => ({
    ...scoreRecord({
      ...row,
      system: spreadsheetText(row.system),
      model: spreadsheetText(row.model),
      metric: spreadsheetText(row.metric),
    }),
    model_labelled: String(modelLabelled),
  }));
  return stringify(records, { header: true, columns: [...COLUMNS, 'model_labelled'] });
}

/** The table for people, with counts beside rates. Columns that would say nothing are left out. */
export function scoreGrid(rows: readonly ScoreRow[]): Grid {
  const rate = (passes: number, row: ScoreRow): string =>
    row.trials === 0 ? '-' : `${percent(passes, row.trials)}% (${passes})`;
  const showMetric = rows.some(({ metric }) => metric !== 'pass');
  const columns: [string, (row: ScoreRow) => string, boolean?][] = [
    ['System', (row) => row.system],
    ['Metric', (row) => row.metric, showMetric],
    ['Scored', (row) => String(row.trials)],
    [
      'Excluded',
      (row) => (row.excludedAsFailures > 0 ? `${row.excludedAsFailures} as failures` : String(row.excluded)),
    ],
    ['Archived', (row) => rate(row.archivedPasses, row)],
    ['Corrected', (row) => rate(row.correctedPasses, row)],
    ['Change', (row) => `${points(row.gained - row.lost, row.trials)} (+${row.gained} -${row.lost})`],
    ['Hypothetical (untested)', (row) => rate(row.hypotheticalPasses, row)],
    [
      'Tested hypothetical',
      (row) => rate(row.testedHypotheticalPasses, row),
      rows.some((row) => row.testedHypotheticalPasses > row.correctedPasses),
    ],
  ];
  const shown = columns.filter(([, , show = true]) => show);
  return {
    head: shown.map(([title]) => title),
    rows: rows.map((row) => shown.map(([, cell]) => cell(row))),
    textColumns: showMetric ? 2 : 1,
  };
}

export function tallyText(tally: Tally): string {
  const { defectOnly, ambiguityOnly, both, noIssueFound, notYetReviewed } = tally;
  return (
    `Tasks: ${defectOnly.length} defect only, ${ambiguityOnly.length} ambiguity only, ${both.length} both, ` +
    `${noIssueFound.length} no issue found, ${notYetReviewed.length} not yet reviewed.`
  );
}

export function scoresMarkdown(scores: Scores): string {
  const waiting = [...new Set(scores.awaitingReview.map(({ trial }) => trial))];
  const notes = [
    ...scores.notes,
    ...(waiting.length > 0 ? [`Would change, and await review: ${waiting.join(', ')}.`] : []),
  ];
  const list = notes.map((note) => `- ${markdownText(note)}`).join('\n');
  return `${markdownTable(scoreGrid(scores.rows))}\n\n${tallyText(scores.tally)}\n\n${list}\n`;
}
