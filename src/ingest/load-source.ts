import type { Source } from '../audit/settings.js';
import type { Task } from '../audit/task.js';
import { failingTests, type Trial } from '../audit/trial.js';
import type { ArchivedTrial, Format, ReadContext } from '../formats/format.js';
import { UNSURE_OUTCOMES } from '../formats/shared/unsure-outcomes.js';
import type { Audit } from '../store/audit.js';
import type { IngestedSource, Problem } from '../store/catalog.js';
import { unique } from '../support/collections.js';
import { isInside } from '../support/disk.js';
import { UserError } from '../support/errors.js';
import { recordCheck } from './changes.js';
import { openSource } from './context.js';
import { doubtAboutPatch } from './patch-doubts.js';
import { materialise } from './places.js';
import { signatureOf } from './signature.js';
import { skipUnchanged } from './unchanged.js';

type OnProblem = (problem: Problem) => void;

/** Reads one source into the index, in place of what it held before. Call it inside a transaction. */
export async function loadSource(audit: Audit, source: Source, position: number): Promise<IngestedSource> {
  const { catalog } = audit;
  const problems: Problem[] = [];
  // Ingest records the format once it has taken a source.
  const wasTaken = audit.settings.sources.some((one) => one.format && signatureOf(one) === signatureOf(source));
  const report: OnProblem = (problem) => {
    if (problem.reason === UNSURE_OUTCOMES && !wasTaken) throw new UserError(problem.detail);
    problems.push(problem);
  };
  recordCheck(audit, source);
  const { format, context: opened } = await openSource(audit.paths, source, report);
  const context = { ...opened, memoOf: skipUnchanged(catalog.memos) };
  const record = {
    name: source.name,
    position,
    signature: signatureOf(source),
    format: format.name,
    root: format.publisher ? context.downloads : context.root,
    problems,
  };

  catalog.removeSource(source.name);
  catalog.putSource(record);
  const taskIds = new Set<string>();
  const tasksRoot = source.tasks ? await materialise(audit.paths, source.tasks, report) : context.root;
  // Sources often share their tasks, whose problems are reported only once.
  const told = audit.catalog.tasks().some((task) => isInside(tasksRoot, task.path));
  const knownTask = (id: string) => catalog.task(id);
  const tasksContext = { ...context, root: tasksRoot, knownTask, report: told ? () => {} : report };
  for await (const task of tasksOf(format, tasksContext, source)) {
    if (taskIds.has(task.id)) report({ level: 'skipped', reason: 'second task of one name', place: task.path });
    else catalog.addTask(source.name, task);
    const earlier = catalog.task(task.id);
    if (earlier && earlier.requiredTests !== task.requiredTests) {
      report({
        level: 'warning',
        reason: 'task that differs from the one in use',
        place: task.path,
        detail: earlier.path,
      });
    }
    taskIds.add(task.id);
  }
  if (source.tasks && taskIds.size === 0) {
    const cause = problems.at(-1)?.detail ?? 'Check the path.';
    throw new UserError(`${source.tasks} holds no tasks in the ${format.name} format. ${cause}`);
  }

  for await (const trial of format.readTrials({ ...context, tasksRoot, knownTask }, catalog.tasks()))
    addTrial(audit, source, format, trial, report);
  catalog.putSource(record);
  return record;
}

/** A table's rows may be trials of any benchmark, so its `tasks` may be in any format. */
async function* tasksOf(format: Format, context: ReadContext, source: Source): AsyncGenerator<Task> {
  const all = format.name === 'table' && source.tasks ? (await import('../formats/index.js')).formats : [];
  for (const reader of unique([format, ...all])) {
    const problems: Problem[] = [];
    const asked =
      reader === format ? context : { root: context.root, options: {}, report: problems.push.bind(problems) };
    let found = false;
    try {
      for await (const task of reader.readTasks(asked)) {
        found = true;
        yield task;
      }
    } catch (error) {
      if (reader === format || found || !(error instanceof UserError)) throw error;
    }
    if (!found) continue;
    for (const problem of problems) context.report(problem);
    return;
  }
}

function addTrial(audit: Audit, source: Source, format: Format, archived: ArchivedTrial, report: OnProblem): void {
  const { name, fingerprint, tests, ...rest } = archived;
  const submission = rest.submission && audit.blobs.putSubmission(rest.submission, { flush: false });
  const copy = (fingerprint ? audit.catalog.copiesOf(name, fingerprint) : []).find(
    (other) => !other.submission || !submission || other.submission.digest === submission.digest,
  );
  if (copy) {
    report({
      level: 'skipped',
      reason: 'copy of another trial',
      place: rest.location,
      detail: `${copy.id} in ${copy.source}`,
    });
    return;
  }
  const doubt = rest.submission?.kind === 'patch' && doubtAboutPatch(rest.submission.content);
  if (doubt) report({ level: 'warning', place: name, ...doubt });
  const trial: Trial = Object.assign(rest, {
    id: name,
    source: source.name,
    format: format.name,
    submission,
    failing: tests ? failingTests(tests) : rest.failing,
    testCount: tests ? tests.length : rest.testCount,
  });
  const garbled = trial.failing?.find((test) => test.id.includes('\ufffd'))?.id;
  if (garbled) report({ level: 'warning', reason: 'test whose name is not valid UTF-8', place: name, detail: garbled });
  // The first trial with a name keeps it as its id, so that adding a source never moves a tag to another trial.
  const ids = [name, `${name}@${source.name}`, `${name}@${source.name}/${rest.location}`];
  const id = ids.find((candidate) =>
    audit.catalog.addTrial(Object.assign(trial, { id: candidate }), name, fingerprint),
  );
  if (id === undefined) report({ level: 'skipped', reason: 'trial that cannot be told from another', place: name });
  else if (id !== name) report({ level: 'warning', reason: 'trial whose name was taken, and is qualified', place: id });
}
