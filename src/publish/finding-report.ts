import type { ControlResult } from '../assessment/control-result.js';
import { controlName } from '../assessment/control-result.js';
import { selector } from '../audit/population.js';
import type { ResolvedEnvironment } from '../audit/run.js';
import type { TagRecord } from '../audit/tag.js';
import { outcomeOf, type TestResult, type Trial, type Verdict } from '../audit/trial.js';
import { applyFindings } from '../corrections/apply.js';
import { type Cause, type Finding, nameOf } from '../corrections/finding.js';
import { resultText } from '../overview/trial-detail.js';
import type { Correction } from '../planning/corrections.js';
import type { FindingState } from '../planning/finding-states.js';
import { testBehind } from '../scoring/hypotheticals.js';
import { type AuditState, correctionBehind } from '../scoring/state.js';
import { counts } from '../scoring/tally.js';
import type { Audit } from '../store/audit.js';
import { groupBy } from '../support/collections.js';
import type { Digest } from '../support/digest.js';
import { UserError } from '../support/errors.js';
import { compareText, count } from '../support/text.js';
import type { FileTree } from '../support/tree.js';
import { loadedTaskOf } from './loaded-task-of.js';
import { type ObservedValues, type Quote, quotesOf } from './quotes.js';
import { readableDiff } from './readable-diff.js';

/** How the outcomes of a finding with a cause were judged. */
export const CAUSE_TEXTS: Record<Cause, string> = {
  environment:
    'The archived runs were broken, and their unchanged submissions were rerun under the original evaluator.',
  harness:
    "The archived verdicts do not follow from the trials' own logs or answers, which were graded again by the benchmark's own rule.",
};

/** All that is published of one finding. Its text is untrusted. */
export interface FindingReport {
  finding: Finding;
  /** Its task, or how many it is verified for. */
  about: string;
  /** Those for which it counts. The quotations, the diff and the controls are of the first. */
  tasks: string[];
  state: FindingState;
  /** Whether it is in the tally and gets an issue. */
  counts: boolean;
  instruction?: Quote;
  assertion?: Quote;
  observed?: ObservedValues;
  /** Of the unfolded files. Empty for a finding without steps. */
  diff: string;
  /** The population's trials that it explains, and how many scored trials each system has on the task. */
  occurrences: { system: string; trials: string[]; of: number }[];
  controls: { name: string; state: ControlResult['state']; result: string; detail?: string; receipts: Digest[] }[];
  /** Outcomes in the population that changed because of it. */
  changed: { trial: string; system: string; metric: string; from: Verdict; to: Verdict; receipts: Digest[] }[];
  /** Those of its trials that pass a rerun which accepts both readings. */
  tested: { trial: string; metric: string; receipts: Digest[] }[];
  /** Whether its changes rest on regrading archived results. */
  regraded: boolean;
  environment?: ResolvedEnvironment;
}

/** A finding for many tasks gets one report, with the trials of every task for which it counts. */
export async function findingReportOf(audit: Audit, state: AuditState, finding: Finding): Promise<FindingReport> {
  const first = await reportForTask(audit, state, finding);
  if (!finding.tasks) return first;
  const counted = new Set(state.findingStates.filter(counts).map(nameOf));
  const others = state.findings
    .filter((copy) => copy.file === finding.file && copy !== finding && counted.has(nameOf(copy)))
    .map((copy) => ({ task: copy.task, ...trialsOf(audit, state, copy) }));
  const all = [{ ...first, task: finding.task }, ...others];
  const bySystem = groupBy(
    all.flatMap(({ occurrences }) => occurrences),
    ({ system }) => system,
  );
  return {
    ...first,
    about: count(all.length, 'task'),
    tasks: all.map(({ task }) => task),
    occurrences: [...bySystem]
      .sort(([a], [b]) => compareText(a, b))
      .map(([system, own]) => ({
        system,
        trials: own.flatMap(({ trials }) => trials),
        of: own.reduce((sum, { of }) => sum + of, 0),
      })),
    changed: all.flatMap(({ changed }) => changed),
    tested: all.flatMap(({ tested }) => tested),
  };
}

async function reportForTask(audit: Audit, state: AuditState, finding: Finding): Promise<FindingReport> {
  const findingState = state.findingStates.find(
    ({ task, id }) => task === finding.task && id === finding.id,
  ) as FindingState;
  const correction = state.correctionsOf(finding.task).find(({ own }) => own.includes(finding));
  const { explained, occurrences, changed, tested } = trialsOf(audit, state, finding);
  const failed = groupBy(
    explained.flatMap((trial) => trial.failing ?? []),
    ({ id }) => id,
  );
  const commonest = [...failed.values()].sort((a, b) => b.length - a.length).flatMap((results) => results.slice(0, 1));
  // A trial with two causes also has tags, quotations and failing tests that are another finding's.
  const tags = explained.flatMap((trial) =>
    state.tags.counted(trial).filter((tag) => (state.tags.findingOf(trial, tag) ?? finding.id) === finding.id),
  );
  const tests = ownTests(state, finding, tags, commonest.slice(0, 50));
  const files = finding.cause ? undefined : await filesAround(audit, state, finding, correction);

  return {
    finding,
    about: finding.task,
    tasks: [finding.task],
    state: findingState,
    counts: counts(findingState),
    ...(files && quotesOf({ finding, ...files, tags, tests })),
    diff: files ? readableDiff(finding, files.before, files.after) : '',
    occurrences,
    controls: controlsOf(finding, correction),
    changed,
    tested,
    regraded: correction?.regraded ?? false,
    environment: correction?.environment,
  };
}

/** Those that its steps touch or its tags name or, if there are none, those that no other finding touches. */
function ownTests(state: AuditState, finding: Finding, tags: readonly TagRecord[], tests: TestResult[]): TestResult[] {
  const gates = state.correctionsOf(finding.task).flatMap(({ purpose, gate }) => (purpose !== 'draft' && gate) || []);
  const touching = new Map(tests.map(({ id }) => [id, gates.flatMap((gate) => gate.touching(id))]));
  const named = new Set(tags.flatMap((tag) => (tag.tag === finding.kind && tag.tests) || []));
  const own = tests.filter(({ id }) => named.has(id) || touching.get(id)?.includes(finding.id));
  return own.length > 0 ? own : tests.filter(({ id }) => touching.get(id)?.length === 0);
}

function trialsOf(
  audit: Audit,
  state: AuditState,
  finding: Finding,
): Pick<FindingReport, 'occurrences' | 'changed' | 'tested'> & { explained: Trial[] } {
  const correction = state.correctionsOf(finding.task).find(({ own }) => own.includes(finding));
  const scored = (correction?.loaded?.trials ?? audit.catalog.trialsOfTask(finding.task))
    .filter(selector(audit.settings.population))
    .filter((trial) => outcomeOf(trial) !== 'excluded');
  const explained = scored.filter((trial) => explains(state, finding, correction, trial));
  return {
    explained,
    occurrences: [...groupBy(scored, ({ system }) => system)]
      .sort(([a], [b]) => compareText(a, b))
      .map(([system, own]) => ({
        system,
        trials: own.filter((trial) => explained.includes(trial)).map(({ id }) => id),
        of: own.length,
      })),
    tested: explained.flatMap((trial) =>
      Object.keys(trial.verdicts).flatMap((metric) => {
        const test = testBehind(state, trial, metric);
        if (!test || test.correction !== correction) return [];
        return { trial: trial.id, metric, receipts: test.comparison.receipts.map(({ id }) => id) };
      }),
    ),
    changed: explained.flatMap((trial) =>
      Object.entries(state.scored(trial).standings)
        .filter(
          ([, standing]) => standing.reason === 'changed' && correctionBehind(state, trial, standing) === correction,
        )
        .map(([metric, { archived, corrected }]) => {
          const receipts =
            correction?.trials.find((one) => one.trial === trial.id && one.metric === metric)?.receipts ?? [];
          return {
            trial: trial.id,
            system: trial.system,
            metric,
            from: archived,
            to: corrected,
            receipts: receipts.map(({ id }) => id),
          };
        }),
    ),
  };
}

/** A tag that names a finding settles it. Otherwise a trial goes to the only finding that fits, or to those that touch its tests. */
function explains(state: AuditState, finding: Finding, correction: Correction | undefined, trial: Trial): boolean {
  const standings = Object.values(state.scored(trial).standings);
  const byCause = standings.find(({ reason, cause }) => reason === 'changed' && cause);
  if (finding.cause && standings.some((one) => one.reason === 'changed' && one.finding === finding.id)) return true;
  const judgement = state.tags.judgement(trial);
  const byMetric = Object.keys(trial.verdicts).map((metric) => state.tags.judgement(trial, metric));
  const tags = state.tags
    .counted(trial)
    .filter(({ tag, tests }) => tag === finding.kind && (tests || tag === judgement || byMetric.includes(tag)));
  if (tags.length === 0 || judgement === 'disputed') return false;
  const named = tags.flatMap((tag) => state.tags.findingOf(trial, tag) ?? []);
  if (named.length > 0) return named.includes(finding.id);
  if (finding.cause || (byCause && !standings.some(({ reason, cause }) => reason === 'changed' && !cause)))
    return false;

  const direction = outcomeOf(trial) === 'pass' ? 'tighten' : 'loosen';
  const fitting = state.findings.filter(
    (other) =>
      other.task === finding.task &&
      !other.cause &&
      other.kind === finding.kind &&
      other.status === finding.status &&
      other.direction === direction,
  );
  // A tag whose finding is gone was not meant for the one that is left, unless that changes the trial.
  if (fitting.length < 2 && !tags.some((tag) => tag.finding)) return fitting.includes(finding);
  const changes = correction?.trials.filter((one) => one.trial === trial.id && one.state === 'would-change') ?? [];
  const touching = changes
    .flatMap(({ tests }) => tests.slice(0, 50))
    .flatMap((test) => correction?.gate?.touching(test) ?? []);
  return touching.length > 0 ? touching.includes(finding.id) : changes.length > 0 && fitting.includes(finding);
}

/** The task before and after the finding: alone if it fits alone, and otherwise after those that it builds on. */
async function filesAround(
  audit: Audit,
  state: AuditState,
  finding: Finding,
  correction: Correction | undefined,
): Promise<{ before: FileTree; after: FileTree } | undefined> {
  const orNothing = (error: unknown): undefined => {
    if (!(error instanceof UserError)) throw error;
  };
  const loaded = await loadedTaskOf(audit, state, finding.task).catch(orNothing);
  if (!loaded) return undefined;
  for (const findings of [[finding], correction?.applied ?? []]) {
    const applied = await applyFindings(loaded.files, findings, loaded.format.testList).catch(orNothing);
    const own = applied?.find((one) => one.finding === finding);
    if (own) return { before: own.before, after: own.after };
  }
  return { before: loaded.files, after: loaded.files };
}

function controlsOf(finding: Finding, correction: Correction | undefined): FindingReport['controls'] {
  const stage = finding.cause ? 0 : correction?.gate?.stages.findIndex(({ findings }) => findings.includes(finding.id));
  return (correction?.controls ?? [])
    .filter((result) => result.stage === stage && (result.control.finding ?? finding.id) === finding.id)
    .map(({ control, state, detail, receipts }) => {
      const evaluator = correction?.gate?.stages[stage ?? 0]?.evaluator ?? correction?.gate?.original;
      const last = receipts.findLast(({ inputs }) => inputs.evaluator === evaluator);
      const name = control.finding ? control.name : controlName(control);
      return {
        name,
        state,
        result: last ? resultText(last) : 'not run',
        detail,
        receipts: receipts.map(({ id }) => id),
      };
    });
}
