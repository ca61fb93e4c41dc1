import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { INSTRUCTION, type Task } from '../audit/task.js';
import type { Finding } from '../corrections/finding.js';
import { isFolder, isInside, readInside, toPosix } from '../support/disk.js';
import { changedPaths, type FileTree, fileOf, type TreeFile } from '../support/tree.js';
import type { LoadedTask } from '../tasks/loaded-task.js';

/** Files of the benchmark's own repository, before and after a change, by path from `folder`. */
export interface UpstreamChange {
  /** An absolute path. */
  folder: string;
  before: FileTree;
  after: FileTree;
}

/** An unfolded task with the sentences that these findings say its instruction lacks. */
export function clarified(files: FileTree, findings: readonly Finding[]): FileTree {
  const sentences = findings.flatMap(({ clarification }) => clarification?.trim() || []);
  const instruction = files.get(INSTRUCTION)?.content;
  if (sentences.length === 0 || !instruction) return files;
  const addition = `${instruction.at(-1) === 0x0a ? '' : '\n'}\n${sentences.join('\n\n')}\n`;
  return new Map(files).set(INSTRUCTION, fileOf(Buffer.concat([instruction, Buffer.from(addition)])));
}

/** What edited unfolded files mean for the benchmark's repository. Undefined where the format cannot write its tasks back. */
export function upstreamChange(loaded: LoadedTask, files: FileTree): UpstreamChange | undefined {
  const { task, format } = loaded;
  if (!isFolder(task.path) || format.ownRecord) return undefined;
  const ownFiles = (unfolded: FileTree): FileTree =>
    format.ownFiles?.(task, unfolded) ??
    new Map([...loaded.evaluator(loaded.fold(unfolded)), ...[...unfolded].filter(([name]) => name === INSTRUCTION)]);
  const [before, after] = [ownFiles(loaded.files), ownFiles(files)];
  // An evaluator may hold files that exist only for running, and a patch of those would apply to nothing.
  const isOnDisk = (name: string, file: TreeFile | undefined): boolean =>
    !file || !!readInside(task.path, name)?.equals(file.content);
  return changedPaths(before, after).every((name) => isOnDisk(name, before.get(name)))
    ? { folder: task.path, before, after }
    : undefined;
}

export interface Repository {
  root?: string;
  commit?: string;
}

/** Tells which repository holds a folder. */
export type RepositoryFinder = (folder: string) => Repository;

/** It asks git once for each folder. Tasks mostly share theirs, and asking takes longer than writing an issue. */
export function repositoryFinder(): RepositoryFinder {
  const known = new Map<string, Repository>();
  return (folder) => {
    const real = fs.realpathSync.native(folder);
    const asked = fs.existsSync(path.join(real, '.git')) ? real : path.dirname(real);
    const git = (what: string): string | undefined => {
      const { status, stdout } = spawnSync('git', ['-C', asked, 'rev-parse', what], { encoding: 'utf8' });
      return status === 0 ? stdout.trim() : undefined;
    };
    if (!known.has(asked)) known.set(asked, { root: git('--show-toplevel'), commit: git('HEAD') });
    return known.get(asked) as Repository;
  };
}

/** Where a task lies in the benchmark's repository, and at which commit if that can be told. */
export function placeInRepository(
  task: Task,
  folder: string,
  workspace: string,
  repositoryOf: RepositoryFinder,
): { path: string; commit?: string } {
  const { root, commit } = repositoryOf(folder);
  // A repository that holds the workspace is the auditor's, not the benchmark's.
  if (root && !isInside(root, fs.realpathSync(workspace)))
    return { path: toPosix(path.relative(root, fs.realpathSync(folder))), commit };
  const parent = path.basename(path.dirname(folder));
  return { path: folder === task.path ? `${parent}/${path.basename(folder)}` : path.basename(folder) };
}
