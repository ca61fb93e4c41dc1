import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { RECORD_VERSIONS, type TagRecord, tagRecordSchema } from '../audit/tag.js';
import { withLockSync } from '../store/lock.js';
import { decodeText } from '../support/decode.js';
import { fileNameFor, flushFolder, listFolder, readOwn, unlessMissing } from '../support/disk.js';
import { checkVersion, UserError } from '../support/errors.js';
import { jsonIn, valueAt } from '../support/json.js';
import { parseJsonLines } from '../support/json-lines.js';
import { onFirstUse } from '../support/on-first-use.js';
import { Recent } from '../support/recent.js';
import { schemaCheck } from '../support/schema.js';
import { compareText } from '../support/text.js';

export type NewTagRecord = Omit<TagRecord, 'version' | 'id' | 'at' | 'reviewer' | 'kind'>;
export type Reviewer = Pick<TagRecord, 'reviewer' | 'kind'>;

export interface TagLog {
  /** Oldest first, undone ones included. */
  records: TagRecord[];
  warnings: string[];
}

const NEWLINE = 0x0a;
const streamingJson = onFirstUse<typeof import('@streamparser/json')>('@streamparser/json');
const checkRecord = schemaCheck<TagRecord>(tagRecordSchema);

/** By file, then by a line's text. The review page reads the whole log again after every tag. */
const checkedLines = new Recent<Map<string, TagRecord>>(16);

/** A merge may repeat lines and reorder them, so neither makes a difference. */
export function readTagLog(folder: string): TagLog {
  const files = listFolder(folder).filter(({ name }) => name.endsWith('.jsonl') && !name.startsWith('.'));
  const logs = files.map(({ name }) => path.join(folder, name)).map((file) => parseTagFile(contentOf(file), file));
  const byId = new Map<string, { record: TagRecord; time: number }>();
  for (const record of logs.flatMap((log) => log.records)) {
    const twin = byId.get(record.id)?.record;
    if (twin && !isDeepStrictEqual(twin, record)) {
      throw new UserError(
        `${folder} has two different tags with the id ${record.id}. Delete one, or give it a new id.`,
      );
    }
    byId.set(record.id, { record, time: Date.parse(record.at) });
  }
  const ordered = [...byId.values()].sort(
    (a, b) => a.time - b.time || compareText(a.record.trial, b.record.trial) || compareText(a.record.id, b.record.id),
  );
  return { records: ordered.map(({ record }) => record), warnings: logs.flatMap((log) => log.warnings) };
}

function contentOf(file: string): Buffer {
  return readOwn(file) ?? Buffer.alloc(0);
}

export function parseTagFile(content: Buffer, file: string): TagLog {
  const log: TagLog = { records: [], warnings: [] };
  const checked = checkedLines.get(file, () => new Map());
  const isLossy = !isUtf8(content);
  parseJsonLines(decodeText(content), file, (line, place) => {
    const record = checked.get(line) ?? recordIn(line, place);
    if (record) {
      checked.set(line, record);
      log.records.push(record);
      // The file is not refused whole, since a write that was cut short may end within a letter.
      if (isLossy && line.includes('\ufffd'))
        log.warnings.push(`${place} is not valid UTF-8, so some of its letters are lost. Save the file as UTF-8.`);
    } else log.warnings.push(`${place} was cut short while it was written, and does not count. Delete that line.`);
  });
  return log;
}

/** Nothing for a write that was cut short, which was never acknowledged. Any other damage could hide a judgement. */
function recordIn(line: string, place: string): TagRecord | undefined {
  const parsed = jsonIn(line);
  if (parsed === undefined) {
    if (isCutShort(line)) return undefined;
    throw new UserError(`${place} is not valid JSON. Mend that line, or delete it.`);
  }
  checkVersion(place, valueAt(parsed, 'version'), RECORD_VERSIONS.void);
  const record = checkRecord(parsed, place);
  if ([record.tag, record.void, record.undoes].filter(Boolean).length !== 1)
    throw new UserError(`${place} needs exactly one of "tag", "void" and "undoes". Mend that line.`);
  if (record.void && record.tests)
    throw new UserError(`${place}: a void is about a whole trial, so it has no "tests". Mend that line.`);
  if (Number.isNaN(Date.parse(record.at))) throw new UserError(`${place}: ${record.at} is not a time. Mend that line.`);
  // Every later reading of this line gets the same object.
  for (const part of [record.tests, ...(record.quotes ?? []), record.quotes]) Object.freeze(part);
  return Object.freeze(record);
}

/** Whether a line is a record's beginning, with nothing wrong but its end. */
function isCutShort(line: string): boolean {
  const start = '{"version":';
  if (!line.startsWith(start)) return line !== '' && start.startsWith(line);
  const parser = new (streamingJson().JSONParser)();
  parser.onValue = () => {};
  try {
    parser.write(line);
    return !parser.isEnded;
  } catch {
    return false;
  }
}

/** The records are on disk when this returns. If it throws, none of them is. */
export function appendTagRecords(folder: string, by: Reviewer, entries: readonly NewTagRecord[]): TagRecord[] {
  const file = path.join(folder, `${fileNameFor(by.reviewer)}.jsonl`);
  return withLockSync(path.join(folder, '..', 'cache', 'tags.lock'), () => {
    const content = contentOf(file);
    const earlier = parseTagFile(content, file).records.filter((record) => record.reviewer === by.reviewer);
    const otherKind = earlier.find((record) => record.kind !== by.kind)?.kind;
    if (otherKind) {
      throw new UserError(
        `${file}: ${by.reviewer} is a reviewer of kind ${otherKind}. Use another name with --reviewer, or pass --reviewer-kind ${otherKind} if that is what you are.`,
      );
    }
    if (content.includes(0)) throw new UserError(`${file} was saved as UTF-16. Save it as UTF-8, then tag again.`);

    // "Latest" must hold even if the clock was set back, and for a trial that is given twice.
    const now = earlier.reduce((time, record) => Math.max(time, Date.parse(record.at) + 1), Date.now());
    const nextTimes = new Map<string, number>();
    // What follows a ruling must be read as later, though its author's clock was ahead of this one.
    for (const { ruling, trial, at } of readTagLog(folder).records)
      if (ruling) nextTimes.set(trial, Math.max(now, Date.parse(at) + 1));
    const records = entries.map((entry) => {
      const time = nextTimes.get(entry.trial) ?? now;
      nextTimes.set(entry.trial, time + 1);
      const version = RECORD_VERSIONS[entry.void ? 'void' : 'tag'];
      const head = { version, id: randomBytes(8).toString('hex'), at: new Date(time).toISOString() };
      return checkRecord(JSON.parse(JSON.stringify({ ...head, ...by, ...entry })), 'The tag');
    });
    appendLines(file, content, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    return records;
  });
}

/** Writes over a last line that a killed command left unfinished. */
function appendLines(file: string, content: Buffer, lines: string): void {
  const lastLine = content.lastIndexOf(NEWLINE) + 1;
  const kept = isCutShort(content.subarray(lastLine).toString()) ? lastLine : content.length;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (kept < content.length) fs.truncateSync(file, kept);
  try {
    fs.appendFileSync(file, kept > lastLine ? `\n${lines}` : lines, { flush: true });
  } catch (error) {
    unlessMissing(() => fs.truncateSync(file, kept));
    throw error;
  }
  if (kept === 0) flushFolder(path.dirname(file));
}
