import type { Receipt } from '../audit/run.js';
import type { Entry } from '../benchmarks/benchmark.js';
import { applyFindings, touchFinder } from '../corrections/apply.js';
import { readControls } from '../corrections/controls.js';
import type { Finding } from '../corrections/finding.js';
import type { TagBook } from '../review/tag-book.js';
import { UserError } from '../support/errors.js';
import type { Bench } from './bench.js';
import type { Case, Control, Stage } from './rules/case.js';
import { flakyInArchive } from './rules/flaky.js';

/** Findings that are applied together. */
export interface Combination {
  task: string;
  /** Only `defects` can change the corrected score. */
  purpose: 'defects' | 'ambiguities' | 'draft';
  /** The findings whose state this decides. */
  own: Finding[];
  /** Those and the ones that they are tried on top of, in the order of applying. */
  applied: Finding[];
}

export type PlannedCorrection = Combination & ({ case: Case } | { error: string });

/** A task's accepted defects together; its accepted ambiguities on top of those; and each draft as if it were accepted. */
export function combinationsOf(task: string, findings: readonly Finding[]): Combination[] {
  const withSteps = findings.filter((finding) => finding.steps.length > 0);
  const accepted = (kind: Finding['kind']): Finding[] =>
    withSteps.filter((finding) => finding.status === 'accepted' && finding.kind === kind);
  const [defects, ambiguities] = [accepted('defect'), accepted('ambiguity')];
  const combine = (purpose: Combination['purpose'], own: Finding[], below: Finding[]): Combination => {
    const rank = ({ direction, kind }: Finding): number =>
      (direction === 'tighten' ? 2 : 0) + (kind === 'ambiguity' ? 1 : 0);
    const applied = withSteps.filter((finding) => own.includes(finding) || below.includes(finding));
    return { task, purpose, own, applied: applied.sort((a, b) => rank(a) - rank(b)) };
  };
  const drafts = withSteps.filter((finding) => finding.status === 'draft');
  return [
    combine('defects', defects, []),
    combine('ambiguities', ambiguities, defects),
    ...drafts.map((draft) =>
      combine('draft', [draft], draft.kind === 'defect' ? defects : [...defects, ...ambiguities]),
    ),
  ].filter(({ own }) => own.length > 0);
}

/** Gathers what the rules need. `receipts` is kept, not copied, so that a rerun can add to it. */
export async function planCorrections(
  bench: Bench,
  findings: readonly Finding[],
  tags: TagBook,
  receipts: readonly Receipt[],
): Promise<PlannedCorrection[]> {
  const planned: PlannedCorrection[] = [];
  for (const combination of combinationsOf(bench.task.id, findings)) {
    try {
      planned.push({ ...combination, case: await caseOf(bench, combination.applied, tags, receipts) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      planned.push({ ...combination, error: error.message });
    }
  }
  return planned;
}

/** The case for applying these findings, loosenings first. */
export async function caseOf(
  bench: Bench,
  findings: readonly Finding[],
  tags: TagBook,
  receipts: readonly Receipt[],
): Promise<Case> {
  const { task, format, audit } = bench;
  const applied = await applyFindings(bench.files, findings, format.testList);
  const stages = (['loosen', 'tighten'] as const).flatMap((direction): Stage[] => {
    const own = applied.filter(({ finding }) => finding.direction === direction);
    const last = own.at(-1);
    if (!last) return [];
    try {
      return [{ direction, evaluator: bench.fold(last.after), findings: own.map(({ finding }) => finding.id) }];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`${own.map(({ finding }) => finding.file).join(', ')}: ${error.message}`);
    }
  });

  const written = findings.flatMap((finding) => readControls(finding, task, format));
  const regrade = written.length === 0 && canRegrade(bench, stages);
  return {
    setting: bench.setting(regrade ? 'regrade' : 'run'),
    original: bench.original,
    stages,
    repeats: audit.settings.policy.repeats,
    controls: regrade
      ? []
      : [
          ...standingControls(bench),
          ...written.map((entry) => ({ ...entry, submission: bench.hold(entry.submission) })),
        ],
    trials: bench.caseTrials(tags),
    receipts,
    archivedFlaky: flakyInArchive(bench.trials),
    renames: applied.flatMap(({ renames }) => renames),
    touching: touchFinder(applied, format.testList),
  };
}

/** The controls that every correction of a task meets. */
export function standingControls(bench: Bench): Control[] {
  const as =
    (role: Control['role']) =>
    ({ submission, part }: Entry): Control => ({ role, name: role, part, submission: bench.hold(submission) });
  return [
    ...bench.format.references(bench.task).map(as('reference')),
    ...bench.format.empties(bench.task).map(as('empty')),
  ];
}

/** Only if no trial would be left out by it: every scored submission must have its raw results. */
function canRegrade(bench: Bench, stages: readonly Stage[]): boolean {
  const { regrader } = bench.format;
  const scored = bench.trials.filter((trial) => trial.submission && trial.exclusion === undefined);
  return (
    bench.audit.settings.policy.regrade &&
    scored.length > 0 &&
    scored.every((trial) => trial.regradable) &&
    stages.every(({ evaluator }) => regrader?.suffices(bench.evaluator(bench.original), bench.evaluator(evaluator)))
  );
}
