import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { TAG_VERSION, type TagRecord, tagRecordSchema } from '../audit/tag.js';
import { fileNameFor, listFolder, unlessMissing } from '../support/disk.js';
import { checkVersion, UserError } from '../support/errors.js';
import { valueAt } from '../support/json.js';
import { schemaCheck } from '../support/schema.js';
import { decodeText } from '../support/text.js';

export type NewTagRecord = Omit<TagRecord, 'version' | 'id' | 'at' | 'reviewer' | 'kind'>;
export type Reviewer = Pick<TagRecord, 'reviewer' | 'kind'>;

export interface TagLog {
  /** Oldest first, undone ones included. */
  records: TagRecord[];
  warnings: string[];
}

const checkRecord = schemaCheck<TagRecord>(tagRecordSchema);

export function readTagLog(folder: string): TagLog {
  const files = listFolder(folder).filter(({ name }) => name.endsWith('.jsonl') && !name.startsWith('.'));
  const logs = files.map(({ name }) => readTagFile(path.join(folder, name)));
  // A merge may repeat lines and reorder them.
  const records = new Map(logs.flatMap((log) => log.records).map((record) => [record.id, record]));
  return {
    records: [...records.values()].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)),
    warnings: logs.flatMap((log) => log.warnings),
  };
}

function readTagFile(file: string): TagLog {
  const log: TagLog = { records: [], warnings: [] };
  const lines = decodeText(unlessMissing(() => fs.readFileSync(file)) ?? Buffer.alloc(0)).split('\n');
  lines.forEach((line, index) => {
    const place = `${file}:${index + 1}`;
    if (line.trim() === '') return;
    let parsed: unknown;
    try {
      parsed = JSON.parse(line);
    } catch {
      // A write that was cut short was never acknowledged. Any other damage could hide a judgement.
      const start = '{"version":';
      const cutShort = (line.startsWith(start) || start.startsWith(line)) && !/\}\s*$/.test(line);
      if (!cutShort) throw new UserError(`${place} is not valid JSON. Mend that line, or delete it.`);
      log.warnings.push(`${place} was cut short while it was written, and does not count. Delete that line.`);
      return;
    }
    checkVersion(place, valueAt(parsed, 'version'), TAG_VERSION);
    const record = checkRecord(parsed, place);
    if (!record.tag === !record.undoes) throw new UserError(`${place} needs either "tag" or "undoes". Mend that line.`);
    log.records.push(record);
  });
  return log;
}

/** The records are on disk when this returns. */
export function appendTagRecords(folder: string, by: Reviewer, entries: readonly NewTagRecord[]): TagRecord[] {
  const file = path.join(folder, `${fileNameFor(by.reviewer)}.jsonl`);
  const earlier = readTagFile(file).records.filter((record) => record.reviewer === by.reviewer);
  const otherKind = earlier.find((record) => record.kind !== by.kind)?.kind;
  if (otherKind) {
    throw new UserError(
      `${file}: ${by.reviewer} is a reviewer of kind ${otherKind}. Pass --reviewer-kind ${otherKind}, or use another name.`,
    );
  }
  // "Latest" must hold even if the clock was set back.
  const at = new Date(
    earlier.reduce((time, record) => Math.max(time, Date.parse(record.at) + 1), Date.now()),
  ).toISOString();
  const records = entries.map((entry) => {
    const record = { version: TAG_VERSION, id: randomBytes(8).toString('hex'), at, ...by, ...entry };
    return checkRecord(JSON.parse(JSON.stringify(record)), 'The tag');
  });

  fs.mkdirSync(folder, { recursive: true });
  const last = unlessMissing(() => fs.readFileSync(file))?.at(-1);
  const lines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
  fs.appendFileSync(file, last === undefined || last === 0x0a ? lines : `\n${lines}`, { flush: true });
  return records;
}
