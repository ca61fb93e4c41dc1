import { stringify } from 'csv-stringify/sync';
import { cellText, guard } from './cells.js';
import { writeWorkbook } from './xlsx.js';

export const SHEET_FORMATS = ['csv', 'tsv', 'xlsx'] as const;
export type SheetFormat = (typeof SHEET_FORMATS)[number];

/** Cells may be untrusted. They are guarded in a workbook too, since it may be saved as CSV later. */
export async function writeSheet(rows: readonly string[][], format: SheetFormat): Promise<Buffer> {
  const cells = rows.map((row) => row.map((cell) => guard(cellText(cell))));
  if (format === 'xlsx') return writeWorkbook(cells);
  // A spreadsheet in another locale may split at any of these, which would start a new, unguarded cell.
  return Buffer.from(stringify(cells, { delimiter: format === 'csv' ? ',' : '\t', quoted_match: /[,;\t|]/ }));
}
