import type { Options } from 'csv-parse/sync';
import { UserError } from '../errors.js';
import { onFirstUse } from '../on-first-use.js';
import { type Columns, likeliestHeader, type Page, TITLE_ROWS } from './header.js';

const SEPARATORS = [',', ';', '\t', '|'];
const lenient: Options = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true, trim: true };

const csv = onFirstUse<typeof import('csv-parse/sync')>('csv-parse/sync');

/**
 * Picks the separator with which some line splits into the wanted titles, so the content of cells cannot affect the
 * choice.
 */
function headerIn<Name extends string>(text: string, columns: Columns<Name>) {
  const lines = text.split(/(?<=\n|\r(?!\n))/, TITLE_ROWS);
  const readings = lines.flatMap((line, index) =>
    SEPARATORS.map((delimiter) => ({ index, line, delimiter, cells: parseRelaxed(line, { delimiter })?.[0] ?? [] })),
  );
  const header = likeliestHeader(readings, columns);
  return header && { ...header, above: lines.slice(0, header.index) };
}

/** Whether the start of a file has a header with the required columns. */
export function hasColumns<Name extends string>(start: string, columns: Columns<Name>): boolean {
  return headerIn(start, columns)?.missing.length === 0;
}

/** `exact` keeps the spaces at a cell's ends, unless the header shows that one follows every separator. */
export function readDelimited<Name extends string>(
  text: string,
  file: string,
  columns: Columns<Name>,
  { exact = false } = {},
): Page {
  const header = headerIn(text, columns);
  if (!header) return { rows: [] };
  if (header.missing.length > 0) return { rows: [header.cells] };
  const { above, delimiter, line } = header;
  const isPadded = line.split(delimiter).every((title, index) => index === 0 || title.startsWith(' '));
  const options = { ...lenient, delimiter, trim: !exact, ltrim: !exact || isPadded };
  const body = parseBody(text.slice(above.join('').length), options, file, above.length);
  return { rows: [...above.map(() => []), ...body] };
}

/** Text pasted from a chat or a page keeps its code fence. */
export function withoutFence(text: string): string {
  return /^\s*```/.test(text) ? text.replace(/```.*/, '').trimEnd().replace(/```$/, '') : text;
}

function parseBody(text: string, options: Options, file: string, rowsAbove: number): string[][] {
  try {
    return csv().parse(text, options);
  } catch (error) {
    if (!(error instanceof csv().CsvError)) throw error;
    // Typed cells hold stray quotation marks. They are harmless unless one has swallowed the rows after it.
    const rows = parseRelaxed(text, options);
    if (rows?.every((cells) => cells.every((cell) => !/[\r\n]/.test(cell)))) return rows;
    throw new UserError(
      `${file}, row ${rowsAbove + Number(error.records) + 1}: a quotation mark is unpaired or out of place. ` +
        'Put the whole cell in quotation marks, and double those inside it.',
    );
  }
}

function parseRelaxed(text: string, options: Options): string[][] | undefined {
  try {
    return csv().parse(text, { ...lenient, ltrim: true, ...options, trim: false, relax_quotes: true });
  } catch (error) {
    if (error instanceof csv().CsvError) return undefined;
    throw error;
  }
}
