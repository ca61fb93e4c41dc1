import fs from 'node:fs';
import path from 'node:path';
import { RECEIPT_VERSION, type Receipt, type ResolvedEnvironment } from '../audit/run.js';
import { type Digest, digestOfValue, hexOf } from '../support/digest.js';
import { fileNameFor, idFromFileName, listFolder, writeAtomically } from '../support/disk.js';
import { checkVersion, UserError } from '../support/errors.js';
import { isObject, parseJson } from '../support/json.js';
import { noteRead } from '../support/reads.js';
import { compareText } from '../support/text.js';

/** Says what a task's environment turned out to be, so that scores can be derived where no engine is at hand. */
export interface EnvironmentRecord {
  version: number;
  id: Digest;
  /** Digest of what the task and `audit.toml` asked for. */
  requested: Digest;
  resolved: ResolvedEnvironment;
  /** The tree of existing files that the hidden tests change. */
  baseFiles?: Digest;
  /** Digest of the values of the auditor's variables. */
  values?: Digest;
  /** An experiment's record keeps the base files, and no score follows it. */
  experiment?: boolean;
  at: string;
}

type Unsealed<T> = Omit<T, 'version' | 'id'>;

/** The files under `runs/`. Each holds its own digest and is never changed. */
export class ReceiptStore {
  /** For a folder whose files have just been read, as a bundle's are. */
  contentAtHand: (file: string) => Buffer | undefined = () => undefined;
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Those that have been run, whether or not they are still ingested. */
  tasks(): string[] {
    return listFolder(this.#folder).flatMap((entry) => (entry.isDirectory() ? [idFromFileName(entry.name)] : []));
  }

  /** Oldest first. */
  receipts(task: string): Receipt[] {
    // An environment's record decides which receipts count, so one that cannot be read is as grave as a receipt.
    this.environments(task);
    return this.#readSealed<Receipt>(this.#folderOf(task)).sort((a, b) => compareText(a.startedAt, b.startedAt));
  }

  addReceipt(receipt: Unsealed<Receipt>): Receipt {
    return writeSealed<Receipt>(this.#folderOf(receipt.inputs.task), receipt, this.#folder);
  }

  pathOf(receipt: Receipt): string {
    return sealedPath(this.#folderOf(receipt.inputs.task), receipt.id);
  }

  pathOfEnvironment(task: string, record: EnvironmentRecord): string {
    return sealedPath(path.join(this.#folderOf(task), 'environments'), record.id);
  }

  /** Oldest first. */
  environments(task: string): EnvironmentRecord[] {
    const records = this.#readSealed<EnvironmentRecord>(path.join(this.#folderOf(task), 'environments'));
    return records.sort((a, b) => compareText(a.at, b.at));
  }

  addEnvironment(task: string, record: Unsealed<EnvironmentRecord>): EnvironmentRecord {
    return writeSealed<EnvironmentRecord>(path.join(this.#folderOf(task), 'environments'), record, this.#folder);
  }

  #readSealed<T>(folder: string): T[] {
    const names = listFolder(folder).filter(({ name }) => name.endsWith('.json') && !name.startsWith('.'));
    return names.map(({ name }) => {
      const file = folder + path.sep + name;
      noteRead(file);
      const record = parseJson(this.contentAtHand(file) ?? fs.readFileSync(file), file);
      const { id, ...fields } = isObject(record) ? record : { id: undefined };
      checkVersion(file, (fields as { version?: unknown }).version, RECEIPT_VERSION);
      // Passing over a damaged receipt could hide a contrary result.
      if (id !== digestOfValue(fields)) {
        throw new UserError(`${file} does not match its own digest, so it was changed after the run. Restore it.`);
      }
      return record as T;
    });
  }

  #folderOf(task: string): string {
    return path.join(this.#folder, fileNameFor(task));
  }
}

function sealedPath(folder: string, id: Digest): string {
  return path.join(folder, `${hexOf(id).slice(0, 24)}.json`);
}

function writeSealed<T>(folder: string, fields: Unsealed<T>, staging: string): T {
  const version = RECEIPT_VERSION;
  const record = { version, id: digestOfValue({ version, ...fields }), ...fields };
  const text = `${JSON.stringify(record, null, 1)}\n`;
  writeAtomically(sealedPath(folder, record.id), text, { staging });
  return JSON.parse(text);
}
