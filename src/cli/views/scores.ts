import { attemptRecord, attemptTables } from '../../publish/attempt-tables.js';
import { scoreGrid, scoreRecord, tallyText } from '../../publish/score-table.js';
import type { Scores, TrialChange } from '../../scoring/score.js';
import { printableLine } from '../../support/text.js';
import { heading, indent, table, textTable } from '../output.js';
import { findingRemarks } from './findings.js';

/** Rates become numbers, and each list of the tally gets its count. */
export function scoresJson({ rows, tally, ...rest }: Scores): object {
  const text = ['system', 'model', 'metric'];
  const numeric = ([key, value]: [string, string | number]): [string, unknown] => [
    key,
    text.includes(key) ? value : value === '' ? null : Number(value),
  ];
  return {
    rows: rows.map((row) =>
      Object.fromEntries(Object.entries({ ...scoreRecord(row), ...attemptRecord(row, rest) }).map(numeric)),
    ),
    tally: Object.fromEntries(Object.entries(tally).map(([key, tasks]) => [key, tasks.length])),
    tasks: tally,
    ...rest,
  };
}

export function scoresView(scores: Scores, { everyTrial = false, withTrends = false } = {}): string[] {
  const list = (title: string, changes: TrialChange[], hint: string): string[] => {
    if (changes.length === 0) return [];
    const shown = everyTrial ? changes : changes.slice(0, 12);
    const rows = shown.map(({ trial, metric, archived, corrected, tag, reason }) => [
      metric === 'pass' ? trial : `${trial} (${metric})`,
      archived === corrected ? archived : `${archived} -> ${corrected}`,
      tag ?? '-',
      reason.replaceAll('-', ' '),
    ]);
    const more =
      shown.length < changes.length ? [`  and ${changes.length - shown.length} more (--trials lists them)`] : [];
    return [
      `${heading(`${title} (${changes.length})`)}  ${hint}`,
      indent(textTable(['Trial', 'Outcome', 'Tag', 'Reason'], rows)),
      ...more,
    ];
  };
  const unsettled = scores.findings.filter(
    ({ status, state }) => status === 'accepted' && (state === 'rejected' || state === 'unverified'),
  );
  return [
    table(scoreGrid(scores.rows)),
    ...attemptTables(scores, { withTrends }).flatMap(({ title, grid }) => [heading(title), indent(table(grid))]),
    ...(scores.trends.length > 0 && !withTrends ? ['  --trends shows them along each problem'] : []),
    '',
    tallyText(scores.tally),
    ...list('Changed', scores.changed, 'rescore show TRIAL --why'),
    ...list('Awaiting review', scores.awaitingReview, 'rescore tag --awaiting --as defect'),
    ...list('Kept as archived', scores.kept, 'rescore show TRIAL --why'),
    ...findingRemarks(unsettled),
    heading('Notes'),
    ...scores.notes.map((note) => `  ${printableLine(note)}`),
  ];
}
