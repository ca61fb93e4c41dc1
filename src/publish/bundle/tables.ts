import { stringify } from 'csv-stringify/sync';
import { scoresOf } from '../../scoring/score.js';
import type { AuditState } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { spreadsheetText } from '../escape.js';
import { scoresCsv } from '../score-table.js';

/** The tables that a bundle claims, by file name. `verify` makes them again and compares each cell. */
export function claimedTables(audit: Audit, state: AuditState): Record<string, string> {
  const scores = scoresOf(audit, state);
  const outcomes = state.population.flatMap(({ trial, standings }) =>
    Object.entries(standings).map(([metric, { archived, corrected, hypothetical, tag, reason }]) => {
      const shown =
        trial.exclusion === undefined ? [archived, corrected, hypothetical] : ['excluded', 'excluded', 'excluded'];
      return [trial.id, metric, trial.task, trial.system, ...shown, tag ?? '', reason];
    }),
  );
  const tasks = Object.entries(scores.tally).flatMap(([verdict, ids]) =>
    (ids as string[]).map((task) => [task, verdict]),
  );
  const csv = (columns: string[], rows: string[][]): string =>
    stringify([columns, ...rows.map((row) => row.map(spreadsheetText))]);
  return {
    'scores.csv': scoresCsv(scores),
    'outcomes.csv': csv(
      ['trial', 'metric', 'task', 'system', 'archived', 'corrected', 'hypothetical_untested', 'tag', 'reason'],
      outcomes,
    ),
    'tasks.csv': csv(['task', 'tally'], tasks),
  };
}
