import path from 'node:path';
import type { ReadContext } from '../format.js';
import { UNSURE_OUTCOMES } from '../shared/unsure-outcomes.js';
import { readTable, type TableField, tableOf } from './locate.js';
import { outcomeDoubts, poolingDoubts } from './unread-columns.js';

export const FIELDS: readonly TableField[] = ['trial', 'task', 'system', 'model', 'outcome', 'submission', 'log'];

/** One trial as text, from a table or a mapping. */
export interface SourceRow {
  /** The folder that its paths may not leave. */
  base: string;
  /** From `base`. Paths in the cells start at this file's folder. */
  file: string;
  /** Its row or entry, unless it is the whole file. */
  key?: string;
  cells: Record<TableField, string>;
  /** The submission itself, where the record holds it. */
  text?: string;
}

export async function tableRows(context: ReadContext): Promise<{ table: string; rows: SourceRow[] }> {
  const table = await tableOf(context);
  const sheet = await readTable(table, context.options);
  const [base, file] = [path.dirname(table), path.basename(table)];
  const warn = (detail: string, isGrave = false): void =>
    context.report({
      level: 'warning',
      reason: isGrave ? UNSURE_OUTCOMES : 'doubt about a table',
      place: file,
      detail,
    });
  for (const detail of sheet.warnings) warn(detail);
  if (!('outcome_column' in context.options))
    for (const { detail, isGrave } of outcomeDoubts(sheet, table)) warn(detail, isGrave);
  for (const detail of poolingDoubts(sheet, table)) warn(detail);
  return { table, rows: sheet.rows.map(({ row, cells }) => ({ base, file, key: String(row), cells })) };
}
