import { flakyInArchive } from '../assessment/flaky.js';
import type { Control, GateInputs, Stage } from '../assessment/inputs.js';
import type { ReplayInputs } from '../assessment/replays.js';
import type { Receipt, Setting } from '../audit/run.js';
import { INSTRUCTION } from '../audit/task.js';
import { type AppliedFinding, applyFindings, touchFinder } from '../corrections/apply.js';
import { readControls } from '../corrections/controls.js';
import type { Finding } from '../corrections/finding.js';
import type { Entry } from '../formats/format.js';
import type { TagBook } from '../review/tag-book.js';
import { UserError } from '../support/errors.js';
import { changedPaths, type FileTree } from '../support/tree.js';
import { instructionFileOf } from '../tasks/instruction-file.js';
import type { LoadedTask } from '../tasks/loaded-task.js';
import { archivedLogOf } from './archived-logs.js';
import { evidenceOf, kindForCause } from './causes.js';
import { type Combination, combinationsOf, fittedAmong } from './combinations.js';
import { bearingOnRegrade, formerTrialsOf } from './former-trials.js';
import { gateTrialsOf, rawResultsOf } from './gate-trials.js';
import { testListReader } from './test-lists.js';
import { sourceFinder } from './test-sources.js';

export type PlannedCorrection = Combination & ({ gate: GateInputs } | { error: string });

/** Gathers what the rules need. `receipts` is kept, not copied, so that a rerun can add to it. */
export async function planCorrections(
  loaded: LoadedTask,
  findings: readonly Finding[],
  tags: TagBook,
  receipts: readonly Receipt[],
): Promise<PlannedCorrection[]> {
  const planned: PlannedCorrection[] = [];
  for (const combination of combinationsOf(loaded.task.id, findings)) {
    try {
      planned.push({ ...combination, gate: await gateInputsOf(loaded, combination, tags, receipts) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      planned.push({ ...combination, error: error.message });
    }
  }
  return planned;
}

/** `trials` are those of a gate of the same kind, where one is at hand. */
export async function replayInputsOf(
  loaded: LoadedTask,
  kind: Setting['kind'],
  tags: TagBook,
  receipts: readonly Receipt[],
  trials?: ReplayInputs['trials'],
): Promise<ReplayInputs> {
  const rawResults = kind === 'regrade' && !trials ? await rawResultsOf(loaded) : undefined;
  return {
    setting: loaded.setting(kind),
    original: loaded.original,
    trials: trials ?? gateTrialsOf(loaded.audit, loaded.trials, tags, rawResults && { rawResults, receipts }),
    receipts,
    archivedFlaky: flakyInArchive(loaded.trials),
    sourceOf: sourceFinder(loaded, [loaded.original], receipts),
  };
}

export async function gateInputsOf(
  loaded: LoadedTask,
  { own, applied: findings }: Pick<Combination, 'own' | 'applied'>,
  tags: TagBook,
  receipts: readonly Receipt[],
): Promise<GateInputs> {
  const { task, format, audit } = loaded;
  const applied = await applyFindings(loaded.files, findings, format.testList);
  const stages = stagesOf(loaded, applied);
  const written = findings.flatMap((finding) => readControls(finding, task, format));
  const formerTrials = formerTrialsOf(audit, loaded.trials, tags, receipts);
  const regraded = bearingOnRegrade(formerTrials);
  const regrades = written.length === 0 && regraded.every(({ rawResults }) => rawResults) && canRegrade(loaded, stages);
  const caused = own.find(({ cause }) => cause);
  const kind = caused ? kindForCause(loaded, caused) : regrades ? 'regrade' : 'run';
  return {
    ...(await replayInputsOf(loaded, kind, tags, receipts)),
    ...(caused &&
      evidenceOf(audit, caused, {
        archived: (trial) => archivedLogOf(audit, trial),
        stored: (digest) => audit.blobs.get(digest),
      })),
    controlSetting: loaded.setting('run'),
    stages,
    own: own.map(({ id }) => id),
    ineffective: await ineffectiveFindings(loaded, applied, own),
    fitted: fittedAmong(own),
    repeats: audit.settings.policy.repeats,
    controls: [
      ...standingControls(loaded, receipts),
      ...written.map((entry) => ({ ...entry, submission: loaded.hold(entry.submission) })),
    ].map((control) => ({ ...control, jobSettings: loaded.usualJobSettings() })),
    formerTrials: kind === 'regrade' ? regraded : formerTrials,
    renames: applied.flatMap(({ renames }) => renames),
    touching: touchFinder(applied, format.testList),
    sourceOf: sourceFinder(loaded, [loaded.original, ...stages.map(({ evaluator }) => evaluator)], receipts),
    testsOf: testListReader((digest) => audit.blobs.get(digest)),
  };
}

function stagesOf(loaded: LoadedTask, applied: readonly AppliedFinding[]): Stage[] {
  return (['loosen', 'tighten'] as const).flatMap((direction): Stage[] => {
    const own = applied.filter(({ finding }) => finding.direction === direction);
    const last = own.at(-1);
    if (!last) return [];
    try {
      return [{ direction, evaluator: loaded.fold(last.after), findings: own.map(({ finding }) => finding.id) }];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`${own.map(({ finding }) => finding.file).join(', ')}: ${error.message}`);
    }
  });
}

/** Each that changes nothing that grades, or all of `own` if together they change nothing. */
async function ineffectiveFindings(
  loaded: LoadedTask,
  applied: readonly AppliedFinding[],
  own: readonly Finding[],
): Promise<string[]> {
  const { format, files, trials } = loaded;
  const instructions = [INSTRUCTION, ...trials.map((trial) => instructionFileOf(loaded, trial))];
  const gradeAlike = (before: FileTree, after: FileTree): boolean =>
    changedPaths(before, after).every((name) => instructions.includes(name));

  const others = applied.map(({ finding }) => finding).filter((finding) => !own.includes(finding));
  // A finding that the others need in order to fit has an effect.
  const without = await applyFindings(files, others, format.testList).catch((error) => {
    if (!(error instanceof UserError)) throw error;
  });
  const cancelled = without && gradeAlike(without.at(-1)?.after ?? files, applied.at(-1)?.after ?? files);
  return applied
    .filter(({ finding, before, after }) => gradeAlike(before, after) || (cancelled && own.includes(finding)))
    .map(({ finding }) => finding.id);
}

/** The controls that every correction of a task meets. A reference that has left the task is taken from its receipts. */
function standingControls(loaded: LoadedTask, receipts: readonly Receipt[]): Control[] {
  const as =
    (role: Control['role']) =>
    ({ submission, part }: Entry): Control => ({ role, name: role, part, submission: loaded.hold(submission) });
  const former = receipts.flatMap(({ subject, inputs: { part } }): Control[] =>
    subject?.name === 'reference' && !subject.archived
      ? [{ role: 'reference', name: 'reference', part, submission: subject.submission }]
      : [],
  );
  const present = loaded.format.references(loaded.task).map(as('reference'));
  const references = present.length > 0 ? present : new Map(former.map((control) => [control.part, control])).values();
  return [...references, ...loaded.format.empties(loaded.task).map(as('empty'))];
}

/** Only if no trial would be left out by it, and a tightening has a reference to meet. */
function canRegrade(loaded: LoadedTask, stages: readonly Stage[]): boolean {
  const { format, task } = loaded;
  const scored = loaded.trials.filter((trial) => trial.submission && trial.exclusion === undefined);
  const original = loaded.evaluator(loaded.original);
  return (
    loaded.audit.settings.policy.regrade &&
    scored.length > 0 &&
    scored.every((trial) => trial.regradable) &&
    stages.every(
      ({ direction, evaluator }) =>
        format.regrader?.suffices(original, loaded.evaluator(evaluator)) &&
        (direction === 'loosen' || format.references(task).length > 0),
    )
  );
}
