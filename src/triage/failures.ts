import type { TestResult } from '../audit/trial.js';
import { withMessages } from '../formats/swe-bench/messages.js';
import { unique } from '../support/collections.js';
import { once } from '../support/on-first-use.js';
import { escapeRegExp } from '../support/text.js';
import type { FileTree } from '../support/tree.js';
import { framesIn } from './messages/frames.js';
import { plainMessage, valuesIn } from './messages/index.js';
import { counterpartFinder, reportedFailures } from './reported-failures.js';
import { type Failure, oncePerValue } from './rule.js';

/** Where a message that the verifier's summary dropped or cut short may still be. */
export interface MessageSources {
  log(): string;
  rawResults(): Promise<FileTree>;
}

/** A suite that fails by the thousand has one cause, and is not worth a search for each test. */
const MOST_SEARCHES = 200;
/** The most for which `withMessages` looks. */
const READ_AT_ONCE = 50;

/**
 * The tests that ran and failed, without those that fail only because a subtest does. Where the archive lists none,
 * they are those of the runners' own reports, required or not.
 */
export async function failuresOf(
  failing: readonly TestResult[] | undefined,
  sources: MessageSources,
): Promise<Failure[]> {
  const reported = once(async () => reportedFailures(await sources.rawResults()));
  const failed = failing?.filter(({ status }) => status === 'failed') ?? (await reported());
  const parents = new Set(failed.flatMap(({ id }) => [...id.matchAll(/\//g)].map(({ index }) => id.slice(0, index))));
  const read = oncePerValue(readMessage);
  const failures = failed
    .filter(({ id, message = '' }) => !parents.has(id) || message.replace(/^[ \t]*(===|---) .*/gm, '').trim() !== '')
    .map(({ id, message = '' }) => ({ test: id, ...read(message) }));

  const placeless = failures.slice(0, MOST_SEARCHES).filter(({ message }) => framesIn(message).length === 0);
  if (placeless.length === 0) return failures;
  const counterpart = counterpartFinder(await reported());
  const panics = once(() => (sources.log().includes("thread '") ? sources.log() : ''));
  const logged = once(() => loggedAccounts(placeless, aroundNames(placeless, sources.log())));
  for (const [index, failure] of placeless.entries()) {
    const fuller =
      fullerOf(failure, counterpart(failure.test)?.message) ??
      fullerOf(failure, panicIn(panics(), failure.test)) ??
      fullerOf(failure, logged()[index]);
    Object.assign(failure, fuller);
  }
  return failures;
}

/** A log above the first size is read only from a little before each test's name to well after it. */
const STRETCH = { log: 2_000_000, before: 2000, after: 100_000 };

function aroundNames(failures: readonly Failure[], log: string): string {
  if (log.length <= STRETCH.log) return log;
  const names = unique(
    failures.map(
      ({ test }) =>
        test
          .replace(/\[.*| \([\w.]+\)$/s, '')
          .split(/::| - /)
          .at(-1) || test,
    ),
  );
  const stretches: { from: number; to: number }[] = [];
  for (const { index } of log.matchAll(
    new RegExp(names.map((name) => escapeRegExp(name.slice(0, 100))).join('|'), 'g'),
  )) {
    const [last, from, to] = [stretches.at(-1), Math.max(0, index - STRETCH.before), index + STRETCH.after];
    if (last && from <= last.to) last.to = to;
    else stretches.push({ from, to });
  }
  // This line ends an account in most layouts.
  return stretches.map(({ from, to }) => log.slice(from, to)).join(`\n${'='.repeat(70)}\n`);
}

/** What the runner printed of each failure. */
function loggedAccounts(failures: readonly Failure[], log: string): (string | undefined)[] {
  // Some reports give all the cases of a pytest test one id, without parameters.
  const cases = [...log.matchAll(/^_{1,80} (\w+)(\[.{0,300}\]) _+$/gm)].reverse();
  const firstCases = new Map(cases.map(([, name, parameters]) => [name, parameters]));
  const tests = failures.map(({ test }): TestResult => {
    return { id: test + (firstCases.get(test.split('::').at(-1)) ?? ''), status: 'failed' };
  });
  const accounts: (string | undefined)[] = [];
  while (accounts.length < tests.length) {
    const some = withMessages(tests.slice(accounts.length, accounts.length + READ_AT_ONCE), log);
    accounts.push(...some.map(({ message }) => message));
  }
  return accounts;
}

function readMessage(text: string): Omit<Failure, 'test'> {
  const message = plainMessage(text);
  return { message, values: valuesIn(message) };
}

/** Another account of the same failure, if it adds values or a place, and loses no values. */
function fullerOf(archived: Failure, text: string | undefined): Omit<Failure, 'test'> | undefined {
  if (!text) return undefined;
  const other = readMessage(text);
  if (other.values.length === 0 && archived.values.length > 0) return undefined;
  const adds = archived.message === '' || other.values.length > archived.values.length;
  return adds || framesIn(other.message).length > 0 ? other : undefined;
}

/** Reports of Rust's tests often lack the message, which the log has under the name of the test's thread. */
function panicIn(log: string, test: string): string | undefined {
  const name = test.split(/[ $.]/).at(-1) ?? '';
  const at = [name, name.slice(name.indexOf('::') + 2)]
    .map((thread) => log.indexOf(`thread '${thread}' `))
    .find((index) => index >= 0);
  if (at === undefined) return undefined;
  const panic = log.slice(log.lastIndexOf('\n', at) + 1, at + 5000);
  return panic.split(/\n[ \t]*(?:note: run with|stack backtrace:|thread '|---- |failures:)/)[0];
}
