import fs from 'node:fs';
import path from 'node:path';
import { decodeExactly, decodeText } from '../../support/decode.js';
import { readInside } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { isObject, type JsonObject, jsonIn, pastRemarks } from '../../support/json.js';
import { parseJsonLines } from '../../support/json-lines.js';
import { isLfsFile, LFS_ADVICE } from '../../support/lfs.js';
import { holdsRecords, readRecordRows } from '../../support/spreadsheet/records.js';
import { parsePythonJson } from '../shared/python-json.js';
import { INSTANCE_ID } from './instance-id.js';

/** `graded` predictions each say whether they resolved their instance. */
export type FileKind = 'rows' | 'predictions' | 'graded' | 'summary';

export const PRO_RESULTS = 'eval_results.json';

const HEAD_BYTES = 1024 * 1024;
const CSV_HEAD = 8192;
const ROW_COLUMNS = ['base_commit', 'FAIL_TO_PASS'];
const KNOWN_COLUMNS = [
  ...ROW_COLUMNS,
  'PASS_TO_PASS',
  'fail_to_pass',
  'pass_to_pass',
  'repo',
  'version',
  'patch',
  'test_patch',
  'problem_statement',
  'eval_script',
  'eval_type',
  'log_parser',
  'image',
  'selected_test_files_to_run',
  'dockerhub_tag',
  'difficulty',
  'repo_language',
  'requirements',
  'interface',
];
const FIRST_VALUE = new RegExp(String.raw`^\s*(?:\[\s*)?\{\s*"(${INSTANCE_ID})"\s*:\s*(\{|true|false)`);

/** Tells the harness's files by their keys, from the start of the file, which may be huge or cut short. */
export async function kindOf(file: string, bytes = HEAD_BYTES): Promise<FileKind | undefined> {
  const isListing = (column: string): boolean => /^"?(FAIL_TO_PASS|fail_to_pass)"?$/.test(column);
  if (/\.parquet$/i.test(file)) return (await parquetColumns(file)).some(isListing) ? 'rows' : undefined;
  if (!/\.(jsonl?|csv)$/i.test(file)) return undefined;
  const handle = await fs.promises.open(file);
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(bytes)).finally(() => handle.close());
  const head = decodeText(buffer.subarray(0, bytesRead));
  if (/\.csv$/i.test(file)) return holdsRecords(head.slice(0, CSV_HEAD), ROW_COLUMNS) ? 'rows' : undefined;
  const has = (key: string, value = ''): boolean => new RegExp(`"${key}"\\s*:\\s*${value}`).test(head);
  if (has('total_instances') && has('resolved_instances')) return 'summary';
  if (has('resolved_ids') && has('(submitted|completed)_ids')) return 'summary';
  if (has('no_generation') && has('(resolved|generated)')) return 'summary';
  // Inspect's logs of SWE-bench quote rows and patches.
  if (has('eval')) return undefined;
  if (has('instance_id') && has('model_patch')) return has('resolved', '(true|false)') ? 'graded' : 'predictions';
  const [, id, value] = FIRST_VALUE.exec(pastRemarks(head)) ?? [];
  const isReports = value === '{' || (has('instance_id') && has('patch_successfully_applied'));
  if (isReports && has('resolved', '(true|false)')) return 'summary';
  if (id && value !== '{' && (id.startsWith('instance_') || path.basename(file) === PRO_RESULTS)) return 'summary';
  return has('instance_id') && (has('(FAIL_TO_PASS|fail_to_pass)') || has('test_patch')) ? 'rows' : undefined;
}

async function parquetColumns(file: string): Promise<string[]> {
  const { asyncBufferFromFile, parquetMetadataAsync } = await import('hyparquet');
  const metadata = await parquetMetadataAsync(await asyncBufferFromFile(file)).catch(() => undefined);
  return metadata?.schema.map(({ name }) => name) ?? [];
}

export function readWhole(file: string): Buffer {
  const content =
    fs.existsSync(file) && readInside(path.dirname(fs.realpathSync(file)), path.basename(fs.realpathSync(file)));
  if (!content) throw new UserError(`${file} is missing. Check the path.`);
  return content;
}

/** The records of a Parquet or CSV file, of JSON lines, of a JSON array, or of a JSON object keyed by instance. */
export async function readRecords(file: string): Promise<JsonObject[]> {
  const read = /\.parquet$/i.test(file) ? readParquet : /\.csv$/i.test(file) ? readCsv : readJsonRecords;
  const values = await read(file);
  return values.map((value, index) => {
    if (isObject(value) && typeof value.instance_id === 'string' && value.instance_id !== '') return value;
    throw new UserError(`${file}: record ${index + 1} has no instance_id. Mend or remove it.`);
  });
}

async function readParquet(file: string): Promise<unknown[]> {
  const { asyncBufferFromFile, parquetReadObjects } = await import('hyparquet');
  const { compressors } = await import('hyparquet-compressors');
  try {
    return await parquetReadObjects({ file: await asyncBufferFromFile(file), compressors });
  } catch (error) {
    if (isLfsFile(file)) throw new UserError(`${file} ${LFS_ADVICE}`);
    throw new UserError(`${file} cannot be read as Parquet: ${messageOf(error)}. Download it again.`);
  }
}

function readCsv(file: string): unknown[] {
  return readRecordRows(decodeExactly(readWhole(file), file), file, ['instance_id'], KNOWN_COLUMNS);
}

function readJsonRecords(file: string): unknown[] {
  const values = readJsonValues(readWhole(file), file);
  const [only] = values;
  if (values.length > 1 || !isObject(only) || 'instance_id' in only) return values;
  return Object.entries(only).map(([id, value]) => (isObject(value) ? { instance_id: id, ...value } : value));
}

/** A JSON array's items, JSON lines, or a lone value. Tools write lines under either ending, so the content decides. */
export function readJsonValues(content: Buffer, file: string): unknown[] {
  const text = decodeExactly(content, file);
  const isLines =
    /^\s*\{.*\}[ \t]*[\r\n]\s*[^\s,}\]]/.test(text) || (/\.jsonl$/i.test(file) && jsonIn(text) === undefined);
  if (isLines) return parseJsonLines(text, file, parsePythonJson).map(({ value }) => value);
  const whole = parsePythonJson(text, file);
  return Array.isArray(whole) ? whole : [whole];
}
