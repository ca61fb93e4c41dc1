import { sample } from '../../../support/text.js';
import type { Observation, TrialView } from '../../rule.js';
import { usuallyEnds } from './evidence/peers.js';
import { type PrintedResult, printedResults } from './evidence/printed.js';
import { hasResults, summariesOf } from './evidence/summaries.js';

/** What the log prints of each test that the verdict takes for passed. */
async function printedPasses(view: TrialView): Promise<[string, PrintedResult[]][]> {
  const regraded = await view.regraded();
  const tests = regraded?.tests ?? (await view.results());
  const ids = tests?.flatMap(({ id, status }) => (status === 'passed' ? id : [])) ?? [];
  return [...printedResults(view, ids)].filter(([, lines]) => lines.length > 0);
}

async function neverEnded(view: TrialView, passed: string): Promise<Observation | undefined> {
  if (summariesOf(view).length > 0 || !(await usuallyEnds(view))) return undefined;
  const evidence = [{ file: view.trial.files.log, text: 'no closing summary' }];
  return { summary: `${passed}, but the runner never ended as it does in other trials.`, evidence };
}

/** A pass that rests on printed lines, which the runner's exit status or its own count does not bear out. */
export async function belied(view: TrialView): Promise<Observation | undefined> {
  if (view.outcome !== 'pass') return undefined;
  if (!hasResults(view)) return view.log().trim() === '' ? undefined : neverEnded(view, 'It passed');
  const { exitCode } = view.logs();
  const file = view.trial.files.log;
  // Results that a runner wrote to its reports, and that met a list, do not rest on what was printed.
  if (view.trial.requiredTests !== undefined && !(await view.regraded())) return undefined;
  const summaries = summariesOf(view);
  const last = summaries.at(-1);
  const printed = await printedPasses(view);
  if (last?.failed || exitCode) {
    const both = printed.flatMap(([test, lines]) =>
      lines.filter(({ status }) => status === 'failed').map((line) => ({ ...line, test })),
    );
    if (both.length > 0) {
      const tests = sample(both.map(({ test }) => test));
      return { summary: `It passed, but the log also shows a failure of ${tests}.`, evidence: both };
    }
    // Tests that are not required may fail, and account for both signs.
    if (((await view.results()) ?? []).some(({ status }) => status === 'failed')) return undefined;
    const sign = exitCode ? `the tests exited with ${exitCode}` : 'the runner counts a failure';
    const evidence = [...(exitCode ? [{ file, text: `exit code ${exitCode}` }] : []), ...(last ? [last.at] : [])];
    return { summary: `It passed, and no test is listed as failing, but ${sign}.`, evidence };
  }
  if (printed.length === 0) return undefined;
  if (!last) return neverEnded(view, 'It passed on printed lines');
  // Other runners print suites and subtests as they print tests, and do not count them.
  const isPytest = printed.every(([, [line]]) => line?.text.includes('.py::'));
  const passes = printed.filter(([, lines]) => lines.some(({ status }) => status === 'passed')).length;
  const counted = summaries.reduce((sum, { passed }) => sum + passed, 0);
  if (counted >= (isPytest ? passes : Math.min(passes, 1))) return undefined;
  return { summary: `It passed on ${passes} printed passes, but the runner counts ${counted}.`, evidence: [last.at] };
}
