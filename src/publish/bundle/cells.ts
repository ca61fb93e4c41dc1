import { parse } from 'csv-parse/sync';
import { count } from '../../support/text.js';
import type { ClaimedTable } from './tables.js';
import type { Verification } from './verification.js';

/** Columns are matched by name, so that a later release, which may have more, can still check this bundle. */
export function compareCells(
  name: string,
  claimedText: Buffer | undefined,
  { text: recomputedText, cells }: ClaimedTable,
  olderRules: boolean,
  result: Verification,
): void {
  if (cells !== undefined && claimedText?.equals(Buffer.from(recomputedText))) {
    result.cells += cells;
    return;
  }
  const [head = [], ...claimed]: string[][] = parse(claimedText ?? '');
  const recomputed: Record<string, string>[] = parse(recomputedText, { columns: true });
  const repeated = head.find((column, index) => head.indexOf(column) !== index);
  if (repeated !== undefined) result.problems.push(`${name} has the column ${repeated} twice`);
  if (claimed.length !== recomputed.length) {
    result.problems.push(`${name} has ${count(claimed.length, 'row')}, but the evidence gives ${recomputed.length}`);
    return;
  }
  let reworded = 0;
  for (const [index, row] of claimed.entries()) {
    for (const [place, column] of head.entries()) {
      const [cell, supported] = [row[place], recomputed[index]?.[column]];
      result.cells++;
      if (cell === supported) continue;
      if (olderRules && onlyExplains(column, cell, supported)) reworded++;
      else {
        result.problems.push(
          `${name}, row ${index + 2} (${row[0]}): ${column} is "${cell}", but the evidence gives ${supported === undefined ? 'no such column' : `"${supported}"`}`,
        );
      }
    }
  }
  if (reworded > 0)
    result.notes.push(
      `In ${count(reworded, 'cell')} of ${name}, today's rules explain the same outcome in another way.`,
    );
}

/** Today's rules may give another reason why nothing changed, and no longer show a failure's tag beside a pass. */
function onlyExplains(column: string, cell: string | undefined, supported: string | undefined): boolean {
  if (column === 'reason') return cell !== 'changed' && supported !== 'changed' && supported !== undefined;
  return column === 'tag' && supported === '';
}
