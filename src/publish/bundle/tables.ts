import { stringify } from 'csv-stringify/sync';
import type { Scores } from '../../scoring/score.js';
import type { ScoreState } from '../../scoring/state.js';
import { validOutcome } from '../../scoring/voids.js';
import { spreadsheetText } from '../escape.js';
import { scoresCsv } from '../score-table.js';

export interface ClaimedTable {
  text: string;
  /** Given for a long table, so that an equal one need not be parsed to count them. */
  cells?: number;
}

/** The tables that a bundle claims, by file name. `verify` makes them again and compares each cell. */
export function claimedTables(state: ScoreState, scores: Scores): Record<string, ClaimedTable> {
  const outcomes = state.population.flatMap(({ trial, standings }) =>
    Object.entries(standings).map(([metric, { archived, corrected, hypothetical, tag, reason, cause = 'steps' }]) => {
      const shown = (outcome: string): string => (trial.exclusion === undefined ? outcome : 'excluded');
      const voided = state.tags.voidOf(trial);
      return [
        ...[trial.id, metric, trial.task, trial.system, ...[archived, corrected, hypothetical].map(shown)],
        ...[tag ?? '', reason, reason === 'changed' ? cause : '', voided ?? '', shown(validOutcome(corrected, voided))],
      ];
    }),
  );
  const tasks = Object.entries(scores.tally).flatMap(([verdict, ids]) =>
    (ids as string[]).map((task) => [task, verdict]),
  );
  const csv = (columns: string[], rows: string[][]): ClaimedTable => ({
    text: stringify([columns, ...rows.map((row) => row.map(spreadsheetText))]),
    cells: columns.length * rows.length,
  });
  return {
    'scores.csv': { text: scoresCsv(scores) },
    'outcomes.csv': csv(
      [
        'trial',
        'metric',
        'task',
        'system',
        'archived',
        'corrected',
        'hypothetical_untested',
        'tag',
        'reason',
        'cause',
        'void',
        'valid',
      ],
      outcomes,
    ),
    'tasks.csv': csv(['task', 'tally'], tasks),
  };
}
