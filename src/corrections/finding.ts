import fs from 'node:fs';
import path from 'node:path';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { fileNameFor, idFromFileName, listFolder, readOwn } from '../support/disk.js';
import { UserError } from '../support/errors.js';
import { compareText, didYouMean, sample, wildcardMatcher } from '../support/text.js';
import { ALL_TASKS, type Finding, parseFinding } from './finding-format.js';

export * from './finding-format.js';
export * from './finding-writer.js';

/** Every finding, by task and then by id. One that cannot be read stops the command, since scores may depend on it. */
export function readFindings(audit: Pick<Audit, 'paths'> & Partial<Pick<Audit, 'catalog'>>): Finding[] {
  const findings = readFindingFiles(audit);
  const shared = findings.filter(({ tasks }) => tasks);
  const unaimed = findings.find(({ task, tasks }) => task === ALL_TASKS && !tasks && !audit.catalog?.task(task));
  if (unaimed) throw new UserError(`${unaimed.file}: a finding for many tasks needs "tasks", such as tasks = ["*"].`);
  if (shared.length === 0 || !audit.catalog) return findings;
  const known = unique(audit.catalog.summaries().map(({ task }) => task));
  const copies = shared.flatMap((finding) => {
    const matched = known.filter(wildcardMatcher(finding.tasks ?? []));
    const namesake = findings.find(({ task, id, tasks }) => !tasks && id === finding.id && matched.includes(task));
    if (namesake) throw new UserError(`${namesake.file} has the same name as ${finding.file}. Rename one of them.`);
    return matched.length > 0 ? matched.map((task) => ({ ...finding, task })) : [finding];
  });
  return [...findings.filter(({ tasks }) => !tasks), ...copies].sort(
    (a, b) => compareText(fileNameFor(a.task), fileNameFor(b.task)) || compareText(a.id, b.id),
  );
}

function readFindingFiles(audit: Pick<Audit, 'paths'>): Finding[] {
  const foldersIn = (folder: string): string[] =>
    listFolder(folder).flatMap((entry) => (entry.isFile() || entry.name.startsWith('.') ? [] : [entry.name]));
  const findings: Finding[] = [];
  const faults: string[] = [];
  for (const taskFolder of foldersIn(audit.paths.corrections)) {
    const folder = path.join(audit.paths.corrections, taskFolder);
    if (fs.existsSync(path.join(folder, 'finding.toml'))) {
      faults.push(`${path.join(folder, 'finding.toml')} belongs one folder deeper, in <task>/<finding>/. Move it.`);
    }
    for (const id of foldersIn(folder)) {
      const file = path.join(folder, id, 'finding.toml');
      try {
        const content = readOwn(file);
        if (content) findings.push(parseFinding(content, file, idFromFileName(taskFolder), id));
        else if (listFolder(path.dirname(file)).some((entry) => entry.isFile())) {
          faults.push(`${file} is missing. Add it, or remove its folder.`);
        }
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        faults.push(error.message);
      }
    }
  }
  if (faults.length > 0) throw new UserError(faults.join('\n'));
  return findings;
}

export function nameOf(finding: Pick<Finding, 'task' | 'id'>): string {
  return `${finding.task}/${finding.id}`;
}

/** The name of its folder, which all the copies of a finding for many tasks share. */
export function ownNameOf({ task, id, tasks }: Pick<Finding, 'task' | 'id' | 'tasks'>): string {
  return nameOf({ task: tasks ? ALL_TASKS : task, id });
}

/** By `task/id`, or by its id alone where only one finding has it. One for many tasks is given for the first of them. */
export function findFinding(audit: Audit, name: string, findings: readonly Finding[] = readFindings(audit)): Finding {
  const [found, ...copies] = findings.filter((one) => [nameOf(one), ownNameOf(one), one.id].includes(name));
  const others = copies.filter(({ file }) => file !== found?.file);
  if (!found) {
    const hint = didYouMean(
      name,
      findings.flatMap((finding) => [finding.id, nameOf(finding)]),
    );
    throw new UserError(`There is no finding "${name}".${hint} "rescore finding list" shows them.`);
  }
  if (others.length > 0)
    throw new UserError(`"${name}" could be ${sample(unique([found, ...others].map(ownNameOf)))}. Give the task too.`);
  return found;
}
