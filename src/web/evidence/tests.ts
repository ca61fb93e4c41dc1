import type { TestResult, Trial } from '../../audit/trial.js';
import { ranFirst } from '../../overview/trial-detail.js';
import { groupBy } from '../../support/collections.js';
import type { TestSource } from '../../syntax/locate-test.js';
import { gistOf } from '../../triage/explanation/complaints.js';
import { accountOf, type TestAccount } from '../../triage/explanation/test-account.js';
import { type Failure, oncePer, type TrialView } from '../../triage/rule.js';
import type { TaskReader } from '../../triage/views.js';

/** Where the editor opens. Its lines are those of the unfolded file. */
export type SourceView = TestSource & { failingLines: number[] };

export interface TestView extends Pick<TestResult, 'id' | 'status' | 'message'>, Omit<TestAccount, 'test'> {
  source?: SourceView;
  /** Whether an earlier test of the page says the same. */
  repeats: boolean;
}

export interface TestPage {
  tests: TestView[];
  /** How many fit the search. */
  total: number;
}

const PAGE_TESTS = 40;

/** A suite that fails by the thousand has one cause, and reading every message would take a second. */
export const MOST_READ = 1000;

/** The trial, with no more than `MOST_READ` of the tests that ran and failed. */
export const abridged: (trial: Trial) => Trial = oncePer((trial) => {
  let failed = 0;
  const failing = trial.failing?.filter(({ status }) => status !== 'failed' || ++failed <= MOST_READ);
  return failed > MOST_READ ? { ...trial, failing } : trial;
});

const failuresIn = ({ failures }: TrialView): Map<string, Failure> =>
  new Map(failures.map((failure) => [failure.test, failure]));

/** One page of a trial's failing tests. Only those on the page are looked into, since there may be tens of thousands. */
export async function testPage(reader: TaskReader, trial: Trial, { from = 0, search = '' } = {}): Promise<TestPage> {
  const wanted = search.toLowerCase();
  const first = await reader.view(abridged(trial));
  const known = failuresIn(first);
  const messageOf = ({ id, message }: TestResult): string => known.get(id)?.message ?? message ?? '';
  const fitting = failingOf(trial, first).filter(
    (test) => !wanted || `${test.id}\n${messageOf(test)}`.toLowerCase().includes(wanted),
  );
  const page = fitting.slice(from, from + PAGE_TESTS);
  const isRead = first.trial === trial || page.every(({ id, status }) => status !== 'failed' || known.has(id));
  const view = isRead ? first : await reader.view({ ...trial, failing: page });
  const failureOf = isRead ? known : failuresIn(view);
  const alike = [...groupBy(page, (test) => complaintOf(test, failureOf)).values()].map((tests) =>
    tests.map((test, index) => ({
      ...viewOf(test, failureOf.get(test.id), view, reader.trials()),
      repeats: index > 0,
    })),
  );
  // One test with each distinct message comes first, so that repeats of one cause do not hide another.
  const rank = ({ message, repeats }: TestView): number => (message ? 0 : 2) + Number(repeats);
  return { tests: alike.flat().sort((a, b) => rank(a) - rank(b)), total: fitting.length };
}

/** Those of the runners' reports, where the archive lists none. */
export function failingOf(trial: Trial, { failures }: TrialView): TestResult[] {
  return ranFirst(trial) ?? failures.map(({ test, message }) => ({ id: test, status: 'failed', message }));
}

function complaintOf({ id, status }: TestResult, failures: ReadonlyMap<string, Failure>): string {
  const failure = failures.get(id);
  return `${status} ${failure ? gistOf(failure) : ''}`;
}

/** The ids of all the failing tests that say what this one says, itself among them. */
export async function testsLike(reader: TaskReader, trial: Trial, id: string): Promise<string[]> {
  const failureOf = failuresIn(await reader.view(trial));
  const alike = [...groupBy(trial.failing ?? [], (test) => complaintOf(test, failureOf)).values()];
  return alike.map((tests) => tests.map((test) => test.id)).find((ids) => ids.includes(id)) ?? [];
}

function viewOf(
  { id, status }: TestResult,
  failure: Failure | undefined,
  view: TrialView,
  trials: readonly Trial[],
): Omit<TestView, 'repeats'> {
  const { account, site } = accountOf(failure ?? { test: id, message: '', values: [] }, view, trials);
  const { test: _, ...told } = account;
  const home = site.test ?? site.row ?? site.assertion;
  const failing = site.assertion?.call ?? site.assertion;
  return {
    ...{ id, status, ...told },
    message: failure?.message || undefined,
    source: home && { ...home, failingLines: failing?.file === home.file ? [failing.line] : [] },
    // The instruction does not explain why a test never ran, so a missing test gets no passages.
    passages: status === 'missing' ? [] : told.passages,
  };
}
