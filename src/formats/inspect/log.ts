import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../support/decode.js';
import { isFolder, readInside, walkFolders } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { arrayAt, isObject, type JsonObject, objectAt, pastRemarks, stringAt, valueAt } from '../../support/json.js';
import { limits } from '../../support/limits.js';
import { compareText } from '../../support/text.js';
import type { ReadContext } from '../format.js';
import { reportIfEmpty } from '../shared/empty-file.js';
import { parsePythonJson } from '../shared/python-json.js';
import { EvalZip } from './eval-zip.js';
import { optionsOf } from './options.js';
import { type Attachments, type Sample, sampleOf } from './sample.js';

/** One Inspect task run against one model. */
export interface InspectLog {
  file: string;
  /** Relative to the source. */
  location: string;
  /** The log without its samples. */
  header: JsonObject;
  samples: Sample[];
}

/** Adds a sample, or reports why it cannot. */
type Take = (place: string, read: () => Promise<[raw: unknown, attachments: Attachments]>) => Promise<void>;

const HEAD_BYTES = 4096;

const AS_WRITTEN = /^\s*\{\s*("(version|status)"\s*:[^,{]*,\s*)+"eval"\s*:\s*\{/;
/** A tool such as `jq` may have put the keys in another order. */
const FIRST_KEY =
  /^\s*\{\s*"(version|status|eval|plan|results|stats|error|invalidated|log_updates|tags|metadata|samples|reductions)"/;

function holdsEval(file: string): boolean {
  const text = fs.statSync(file).size > limits.fileBytes ? '' : decodeText(fs.readFileSync(file));
  if (!/"eval"\s*:\s*\{/.test(text)) return false;
  try {
    const log = parsePythonJson(text, file);
    return ['task', 'model'].every((key) => stringAt(log, 'eval', key));
  } catch {
    // A damaged log is reported when it is read.
    return text.includes('"task_version"');
  }
}

function isLog(file: string): boolean {
  if (/\.eval$/i.test(file)) return true;
  if (!/\.json$/i.test(file)) return false;
  const head = Buffer.alloc(HEAD_BYTES);
  const descriptor = fs.openSync(file, 'r');
  try {
    const text = pastRemarks(decodeText(head.subarray(0, fs.readSync(descriptor, head))));
    // Match only at the top level: Inspect's listing of a folder's logs has the same keys one level down.
    return AS_WRITTEN.test(text) || (FIRST_KEY.test(text) && holdsEval(file));
  } finally {
    fs.closeSync(descriptor);
  }
}

function* logFiles(root: string, report: ReadContext['report']): Generator<string> {
  if (!isFolder(root)) return yield* isLog(root) ? [root] : [];
  const skip = (place: string, error: unknown): void =>
    report({ level: 'skipped', reason: 'unreadable file or folder', place, detail: messageOf(error) });
  for (const { folder, entries } of walkFolders(root, skip)) {
    for (const entry of entries) {
      const [file, place] = [path.join(root, folder, entry.name), path.posix.join(folder, entry.name)];
      try {
        if (entry.isFile() && isLog(file)) yield file;
        else if (entry.isFile()) reportIfEmpty(report, file, place);
        else if (entry.isSymbolicLink() && /\.eval$/i.test(file))
          report({ level: 'skipped', reason: 'link, which is not followed', place });
      } catch (error) {
        skip(place, error);
      }
    }
  }
}

export function detect(root: string): boolean {
  return !logFiles(root, () => {}).next().done;
}

/** Logs are read one at a time. A source that is one unreadable log is refused, and one among many is skipped. */
export async function* readLogs(context: ReadContext): AsyncGenerator<InspectLog> {
  const { root, report } = context;
  const { patchField } = optionsOf(context);
  for (const file of logFiles(root, report)) {
    const location = path.relative(root, file).replaceAll(path.sep, '/');
    const samples = new Map<string, Sample>();
    const take: Take = async (member, read) => {
      try {
        const sample = await sampleOf(...(await read()), patchField);
        samples.set(`${sample.epoch} ${sample.id}`, sample);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        const detail = `${member}: ${error.message}`;
        report({ level: 'skipped', reason: 'sample that cannot be read', place: path.basename(file), detail });
      }
    };
    try {
      const header = await (/\.eval$/i.test(file) ? readEval(file, take) : readJson(file, take));
      if (!isObject(header) || !stringAt(header, 'eval', 'task'))
        throw new UserError(`${file} has no eval.task, so it is not a log of Inspect AI. Check the path.`);
      yield { file, location, header, samples: [...samples.values()].sort(byIdAndEpoch) };
    } catch (error) {
      if (!(error instanceof UserError) || file === root) throw error;
      report({ level: 'skipped', reason: 'log that cannot be read', place: location, detail: error.message });
    }
  }
}

function byIdAndEpoch(a: Sample, b: Sample): number {
  return compareText(a.id.padStart(20), b.id.padStart(20)) || a.epoch - b.epoch;
}

const withOwnAttachments = (raw: unknown): [unknown, Attachments] => [raw, (key) => valueAt(raw, 'attachments', key)];

async function readJson(file: string, take: Take): Promise<unknown> {
  const real = fs.realpathSync(file);
  const log = parsePythonJson(readInside(path.dirname(real), path.basename(real)) as Buffer, file);
  for (const [index, raw] of arrayAt(log, 'samples').entries())
    await take(`sample ${index + 1}`, async () => withOwnAttachments(raw));
  return { ...objectAt(log), samples: undefined, reductions: undefined };
}

async function readEval(file: string, take: Take): Promise<unknown> {
  const zip = await EvalZip.open(file);
  try {
    const header = (await zip.json('header.json')) ?? {
      ...objectAt(await zip.json('_journal/start.json')),
      status: 'started',
    };
    const names = zip.names();
    for (const name of names) {
      // A sample's id can contain slashes, so members are recognised by the end of their names.
      const folder = /^(samples\/.*_epoch_\d+\/)sample\.json$/s.exec(name)?.[1];
      if (folder) await take(name, () => readChunked(zip, names, folder));
      else if (/^samples\/.*_epoch_\d+\.json$/s.test(name))
        await take(name, async () => withOwnAttachments(await zip.json(name)));
    }
    return header;
  } finally {
    zip.close();
  }
}

/** A chunked sample's attachments are numbered, and each file of them is named for its first. */
async function readChunked(zip: EvalZip, names: readonly string[], folder: string): Promise<[unknown, Attachments]> {
  const raw = {
    metadata: await zip.json(`${folder}metadata.json`),
    ...objectAt(await zip.json(`${folder}sample.json`)),
  };
  const prefix = `${folder}attachments/`;
  const attachments = async (key: string): Promise<unknown> => {
    const starts = names
      .filter((name) => name.startsWith(prefix))
      .map((name) => Number.parseInt(name.slice(prefix.length), 10));
    const start = Math.max(...starts.filter((first) => first <= Number(key)));
    return arrayAt(await zip.json(`${prefix}${start}.json`))[Number(key) - start];
  };
  return [raw, attachments];
}
