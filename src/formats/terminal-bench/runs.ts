import path from 'node:path';
import { isFolder, listFolder, readInside, walkFolders } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { arrayAt, stringAt, valueAt } from '../../support/json.js';
import type { ReadContext } from '../format.js';
import { parsePythonJson } from '../shared/python-json.js';

export const RESULTS = 'results.json';
const METADATA = 'run_metadata.json';
const TRIAL_FOLDERS = ['panes', 'sessions', 'agent-logs'];

/** One trial's record: its own `results.json`, or its row in the run's. */
export interface TrialRecord {
  name: string;
  task: string;
  location: string;
  result: unknown;
}

export interface TerminalBenchRun {
  folder: string;
  /** The run's own `results.json`. A run that was stopped may have none. */
  summary: unknown;
  metadata: unknown;
  /** Those that have a `results.json` of their own, by name. */
  own: Map<string, TrialRecord>;
}

/** The folder that paths are relative to, for a source that is a folder or one `results.json`. */
export function baseOf(root: string): string {
  return isFolder(root) ? root : path.dirname(root);
}

function isResults(content: Buffer | undefined): boolean {
  return !!content && ['"is_resolved"', '"trial_name"', '"task_id"'].every((key) => content.includes(key));
}

export function detect(root: string): boolean {
  if (!isFolder(root)) return /\.json$/i.test(root) && isResults(readInside(baseOf(root), path.basename(root)));
  for (const { folder, entries } of walkFolders(root, () => {})) {
    if (!entries.some((entry) => entry.name === RESULTS && entry.isFile())) continue;
    if (isResults(readInside(root, path.join(folder, RESULTS)))) return true;
  }
  return false;
}

function recordOf(result: unknown, location: (task: string, name: string) => string): TrialRecord | undefined {
  const [name, task] = [stringAt(result, 'trial_name'), stringAt(result, 'task_id')];
  const resolved = valueAt(result, 'is_resolved');
  const readable = name && task && (resolved === null || typeof resolved === 'boolean');
  return readable ? { name, task, location: location(task, name), result } : undefined;
}

/** Runs nest at any depth. A trial is at `<run>/<task>/<trial>/`. */
export function readRuns(root: string, report: ReadContext['report']): TerminalBenchRun[] {
  const base = baseOf(root);
  const skip = (reason: string, place: string, error?: unknown): void =>
    report({ level: 'skipped', reason, place: place || '.', detail: error ? messageOf(error) : undefined });
  const read = (file: string): unknown => {
    try {
      const content = readInside(base, file);
      return content && parsePythonJson(content, path.posix.basename(file));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return skip(`${path.posix.basename(file)} that cannot be read`, file, error);
    }
  };
  const runs = new Map<string, TerminalBenchRun>();
  const runAt = (folder: string): TerminalBenchRun => {
    const run = runs.get(folder) ?? {
      folder,
      summary: undefined,
      metadata: read(path.posix.join(folder, METADATA)),
      own: new Map(),
    };
    runs.set(folder, run);
    return run;
  };
  if (!isFolder(root)) return [{ ...runAt('.'), summary: read(path.basename(root)) }];

  for (const { folder, entries, prune } of walkFolders(root, (at, error) => skip('unreadable folder', at, error))) {
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    // The agent could write anywhere in a trial's folder, so that folder is never searched for more runs.
    if (has('task.yaml') || TRIAL_FOLDERS.some(has)) prune();
    const result = has(RESULTS) ? read(path.posix.join(folder, RESULTS)) : undefined;
    const trial = recordOf(result, () => folder || '.');
    if (trial) {
      prune();
      runAt(path.posix.dirname(path.posix.dirname(folder))).own.set(trial.name, trial);
    } else if (Array.isArray(valueAt(result, 'results'))) runAt(folder || '.').summary = result;
    else if (result !== undefined) skip(`${RESULTS} that is neither a run's nor a trial's`, folder);
  }
  return [...runs.values()];
}

/** The rows of a run's own `results.json`. */
export function rowsOf({ folder, summary }: TerminalBenchRun, report: ReadContext['report']): TrialRecord[] {
  return arrayAt(summary, 'results').flatMap((row, index) => {
    const record = recordOf(row, (task, name) => path.posix.join(folder, safe(task), safe(name)));
    const detail = `row ${index + 1} needs a trial_name, a task_id and an is_resolved of true, false or null`;
    if (!record) report({ level: 'skipped', reason: 'row that cannot be read', place: folder, detail });
    return record ?? [];
  });
}

function safe(name: string): string {
  return /^\.\.?$|[/\\\0]/.test(name) ? encodeURIComponent(name).replaceAll('.', '%2E') : name;
}

/** The folders of trials that were started, and that neither they nor their run recorded. */
export function unfinishedOf(base: string, run: TerminalBenchRun, recorded: ReadonlySet<string>): string[] {
  const foldersIn = (folder: string): string[] =>
    listFolder(path.join(base, folder)).flatMap((entry) =>
      entry.isDirectory() ? path.posix.join(folder, entry.name) : [],
    );
  return foldersIn(run.folder)
    .flatMap(foldersIn)
    .filter((folder) => /\.\d+-of-\d+(\.|$)/.test(path.posix.basename(folder)) && !recorded.has(folder));
}
