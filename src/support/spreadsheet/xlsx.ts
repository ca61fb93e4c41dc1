import { finished } from 'node:stream/promises';
import { messageOf, UserError } from '../errors.js';
import { limits } from '../limits.js';
import type { Page } from './header.js';

/** Every sheet of a workbook. A formula gives the value that was saved with it, and is never evaluated. */
export async function readWorkbook(bytes: Buffer, file: string): Promise<Page[]> {
  const { default: readXlsx } = await import('read-excel-file/node');
  try {
    await checkUnpackedSize(bytes);
    const sheets = await readXlsx(bytes, { trim: false });
    return sheets.map(({ sheet, data }) => ({ name: sheet, rows: data.map((cells) => cells.map(textOf)) }));
  } catch (error) {
    throw new UserError(
      `${file} cannot be read as an xlsx workbook: ${messageOf(error)}. Save it again as xlsx or CSV.`,
    );
  }
}

async function checkUnpackedSize(bytes: Buffer): Promise<void> {
  const { default: yauzl } = await import('yauzl');
  let size = 0;
  const zip = await yauzl.fromBufferPromise(bytes);
  for await (const entry of zip.eachEntry()) {
    size += entry.uncompressedSize;
    if (size > limits.fileBytes) throw new Error(`it unpacks to more than ${limits.fileBytes} bytes`);
    // The stream fails on a member that is larger than it says.
    await finished((await zip.openReadStreamPromise(entry)).resume());
  }
}

function textOf(value: unknown): string {
  return value instanceof Date ? value.toISOString().replace('T00:00:00.000Z', '') : String(value ?? '');
}

/** Every cell is stored and formatted as text, so that it stays text when it is edited too. */
export async function writeWorkbook(rows: readonly string[][]): Promise<Buffer> {
  const { default: writeXlsx } = await import('write-excel-file/node');
  const data = rows.map((cells, row) =>
    cells.map((cell) => ({
      type: String,
      // In a workbook, _x0041_ stands for "A".
      value: cell.replace(/_(?=x[\da-f]{4}_)/gi, '_x005F_'),
      format: '@',
      fontWeight: row === 0 ? ('bold' as const) : undefined,
    })),
  );
  const columns = (rows[0] ?? []).map((_title, column) => ({
    width: Math.min(60, 2 + rows.reduce((width, cells) => Math.max(width, cells[column]?.length ?? 0), 10)),
  }));
  return writeXlsx(data, { columns, stickyRowsCount: 1 }).toBuffer();
}
