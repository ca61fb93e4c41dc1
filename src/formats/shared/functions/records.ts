import fs from 'node:fs';
import path from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { decodeExactly, decodeText } from '../../../support/decode.js';
import { readInside } from '../../../support/disk.js';
import { messageOf, UserError } from '../../../support/errors.js';
import { linesIn } from '../../../support/json-lines.js';
import { limits } from '../../../support/limits.js';
import { Recent } from '../../../support/recent.js';
import { fromByteString, toByteString } from '../../../support/text.js';
import { parsePythonJson } from '../python-json.js';
import { spansIn } from './json-text.js';

const HEAD_BYTES = 64 * 1024;
const CHUNK_BYTES = 4 * 1024 * 1024;

/** One line of a JSON Lines file, or one item of a JSON list. */
export interface RecordText {
  /** From 1. */
  row: number;
  offset: number;
  text: Buffer;
}

const isGzip = (file: string): boolean => /\.gz$/i.test(file);
const isUtf16 = (bytes: Buffer): boolean => ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));

function bytesAt(file: string, offset: number, length: number): Buffer {
  const descriptor = fs.openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, offset));
  } finally {
    fs.closeSync(descriptor);
  }
}

function gunzipped(bytes: Buffer, file: string, finishFlush?: number): Buffer {
  try {
    return gunzipSync(bytes, { finishFlush, maxOutputLength: limits.fileBytes });
  } catch (error) {
    throw new UserError(`${file} cannot be unpacked: ${messageOf(error)}.`);
  }
}

export function headText(file: string): string {
  const start = bytesAt(file, 0, HEAD_BYTES);
  return decodeText(isGzip(file) ? gunzipped(start, file, constants.Z_SYNC_FLUSH).subarray(0, HEAD_BYTES) : start);
}

const wholeFiles = new Recent<Buffer>(2);

/** A file as UTF-8, unpacked if it is gzip. */
export function wholeFile(file: string): Buffer {
  const stats = fs.statSync(file);
  return wholeFiles.get(`${file} ${stats.size} ${stats.ctimeMs}`, () => {
    const stored = readInside(path.dirname(file), path.basename(file)) ?? Buffer.alloc(0);
    const content = isGzip(file) ? gunzipped(stored, file) : stored;
    return isUtf16(content) ? Buffer.from(decodeExactly(content, file)) : content;
  });
}

/** Other files are read a part at a time, since LiveCodeBench's problems take gigabytes. */
function partReader(file: string): (offset: number, length: number) => Buffer {
  if (!isGzip(file) && !isUtf16(bytesAt(file, 0, 2))) return (offset, length) => bytesAt(file, offset, length);
  const content = wholeFile(file);
  return (offset, length) => content.subarray(offset, offset + length);
}

export function recordAt(file: string, offset: number, length: number): Buffer {
  return partReader(file)(offset, length);
}

export function* recordTexts(file: string): Generator<RecordText> {
  if (!/^\s*\[/.test(headText(file))) return yield* linesOf(file);
  const content = wholeFile(file);
  // A list that is cut short must not read as a shorter one.
  parsePythonJson(content, file);
  for (const [index, { start, end }] of spansIn(content).entries()) {
    yield { row: index + 1, offset: start, text: content.subarray(start, end) };
  }
}

/** As byte strings, so that a line's offset is its place in the file. */
function* partsOf(file: string): Generator<string> {
  const read = partReader(file);
  for (let position = 0; ; position += CHUNK_BYTES) {
    const part = read(position, CHUNK_BYTES);
    if (part.length === 0) return;
    yield toByteString(part);
  }
}

function* linesOf(file: string): Generator<RecordText> {
  for (const { row, offset, line } of linesIn(partsOf(file), file)) yield { row, offset, text: fromByteString(line) };
}
