import fs from 'node:fs';
import { unlessMissing } from '../disk.js';
import { UserError } from '../errors.js';
import { limits } from '../limits.js';
import { sample } from '../text.js';
import { folded } from './cells.js';
import { readDelimited, withoutFence } from './delimited.js';
import { decodeSheet } from './encoding.js';
import { type Columns, likeliestHeader, MissingColumns, type Page, TITLE_ROWS } from './header.js';
import { isJson, readJsonLines } from './json-lines.js';
import { type Sheet, sheetBelow } from './rows.js';
import { readWorkbook } from './xlsx.js';

export interface SheetOptions {
  /** The workbook's sheet to read. By default, the only one that has the columns. */
  sheet?: string;
  /** Of a text file. Detected by default. */
  encoding?: string;
  /** How the user gives one of these options, for messages. */
  spell?(option: 'sheet' | 'encoding'): string;
}

/** Reads the wanted columns of a CSV, TSV, xlsx or JSON Lines file. Its content says which it is, not its name. */
export async function readSheet<Name extends string>(
  file: string,
  columns: Columns<Name>,
  options: SheetOptions = {},
): Promise<Sheet<Name>> {
  const { spell = (option) => `--${option} NAME` } = options;
  const { pages, assumed } = await pagesOf(file, columns, options.encoding);
  const chosen = pages.filter(({ name = '' }) => options.sheet === undefined || folded(name) === folded(options.sheet));
  if (chosen.length === 0) throw new UserError(`${file} has no sheet "${options.sheet}". Check the name.`);

  const headers = chosen
    .flatMap((page) => {
      const top = page.rows.slice(0, TITLE_ROWS).map((cells, index) => ({ page, cells, index }));
      return likeliestHeader(top, columns) ?? [];
    })
    .sort((a, b) => a.missing.length - b.missing.length);
  const [best] = headers;
  const wanted = `It needs a header row with the columns ${columns.required.join(', ')}.`;
  if (!best) throw new MissingColumns(`${file} is empty. ${wanted}`);
  if (best.missing.length > 0) {
    const seen = best.cells.filter(Boolean).map((title) => JSON.stringify(title.slice(0, 60)));
    throw new MissingColumns(`${file} has no column ${best.missing.join(' or ')}, only ${sample(seen, 12)}. ${wanted}`);
  }
  const fitting = headers.filter(({ missing }) => missing.length === 0).map(({ page }) => page.name);
  if (fitting.length > 1) {
    throw new UserError(`${file} has several such sheets (${fitting.join(', ')}). Choose one with ${spell('sheet')}.`);
  }

  const sheet = sheetBelow(best.page, best.index, columns, file);
  if (assumed) {
    sheet.warnings.push(
      `${file} is not UTF-8, and was read as ${assumed}. If that is wrong, pass ${spell('encoding')}.`,
    );
  }
  return sheet;
}

async function pagesOf<Name extends string>(
  file: string,
  columns: Columns<Name>,
  encoding?: string,
): Promise<{ pages: Page[]; assumed?: string }> {
  const stats = unlessMissing(() => fs.statSync(file));
  if (!stats || stats.isDirectory()) throw new UserError(`${file} is not a file. Check the path.`);
  if (stats.size > limits.fileBytes) throw new UserError(`${file} is over ${limits.fileBytes} bytes. Split it.`);
  const bytes = fs.readFileSync(file);
  const signature = bytes.subarray(0, 4).toString('hex');
  if (signature === '504b0304') return { pages: await readWorkbook(bytes, file) };
  if (signature === 'd0cf11e0') {
    throw new UserError(`${file} is an old .xls workbook, or has a password. Save it as plain xlsx or CSV.`);
  }
  const { text: whole, assumed } = decodeSheet(bytes, file, encoding);
  const text = withoutFence(whole);
  if (assumed && isJson(text)) throw new UserError(`${file} is not valid UTF-8, as JSON must be. Save it as UTF-8.`);
  return {
    pages: [isJson(text) ? readJsonLines(text, file) : readDelimited(text, file, columns)],
    assumed,
  };
}
