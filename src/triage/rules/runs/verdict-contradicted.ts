import { failingTests } from '../../../audit/trial.js';
import { count, sample } from '../../../support/text.js';
import { anyLineStart, type LogLine, linesWith } from '../../grading-logs.js';
import type { Observation, Rule, TrialView } from '../../rule.js';
import { belied } from './belied-pass.js';
import { printedResults } from './evidence/printed.js';
import { greenSummaryOf, hasResults, summariesOf } from './evidence/summaries.js';

const ANSWER_SHOWN = 200;
const MOST_TESTS = 2000;
const OWN_CHECK = anyLineStart([/\[?FAIL(?:ED)?\b|AssertionError\b|[✗✕❌] /]);
const HAS_LISTS = /(?:FAIL|PASS)_TO_PASS|SWE-?bench results/i;

/** The benchmark's own rule gives another verdict for what the archive holds. */
export async function misgraded(view: TrialView): Promise<Observation | undefined> {
  const { trial } = view;
  // A person's ruling is not the scorer's mistake.
  const regraded = view.outcome === 'excluded' || trial.facts.scoreEdited ? undefined : await view.regraded();
  const [metric, archived] =
    Object.entries(trial.verdicts ?? {}).find(([name, verdict]) => (regraded?.verdicts[name] ?? verdict) !== verdict) ??
    [];
  if (!regraded || metric === undefined) return undefined;
  const answer = trial.submission?.kind === 'text' ? view.content()?.trim() : undefined;
  const tests = archived === 'pass' ? failingTests(regraded.tests) : (trial.failing ?? []);
  const disputed = answer === undefined && tests.length > 0 ? `: ${sample(tests.map(({ id }) => id))}` : '';
  return {
    summary:
      `Its verdict is a ${archived}, but the benchmark's own rule ${archived === 'pass' ? 'fails' : 'passes'} ` +
      `its archived ${answer === undefined ? 'log' : 'answer'}${disputed}.`,
    evidence: [
      ...(answer === undefined ? [] : [{ actual: answer.slice(-ANSWER_SHOWN) }]),
      ...tests.map(({ id, status, message }) => ({ file: trial.files.log, test: id, text: message ?? status })),
    ],
  };
}

function recorded({ trial, outcome }: TrialView): Observation | undefined {
  const text = trial.facts.contradiction;
  return text ? { summary: `Its verdict is a ${outcome}, but ${text}.`, evidence: [{ text }] } : undefined;
}

/** A script may make checks of its own after its runner's. */
function failsLater(view: TrialView, summary: LogLine): boolean {
  for (const { file, line } of linesWith(view.logs().tests, OWN_CHECK))
    if (file !== summary.file || line > summary.line) return true;
  return false;
}

/** The verifier's own rows, or failing those the runner's summary, give the other verdict. */
function againstTests(view: TrialView): Observation | undefined {
  const { trial, outcome, failures, unrun } = view;
  const scored =
    trial.facts.reward === undefined ? `Its verdict is a ${outcome}` : `Its reward is ${trial.facts.reward}`;
  if (outcome === 'pass') {
    if (trial.failing && failures.length > 0) {
      const evidence = failures.map(({ test, message }) => ({ test, text: message || 'failed' }));
      return { summary: `${scored}, but ${count(failures.length, 'test')} failed.`, evidence };
    }
    // A verifier with lists lets other tests fail.
    const last = hasResults(view) || view.task?.required.length ? undefined : summariesOf(view).at(-1);
    if (last?.failed && HAS_LISTS.test(view.log())) return undefined;
    return last?.failed
      ? { summary: `${scored}, but the test runner counts a failure.`, evidence: [last.at] }
      : undefined;
  }
  if (failures.length + unrun.length > 0 || trial.facts.applyFailed) return undefined;
  const but = outcome === 'excluded' ? 'It has no verdict, but' : `${scored}, but`;
  const green = greenSummaryOf(view);
  if (hasResults(view)) {
    const evidence = [green?.at ?? { text: `${count(trial.testCount ?? 0, 'test')}, and no failure` }];
    return summariesOf(view).at(-1)?.failed ? undefined : { summary: `${but} all its tests passed.`, evidence };
  }
  if (!green || failsLater(view, green.at)) return undefined;
  const { exitCode } = view.logs();
  return exitCode
    ? { summary: `The log shows only passes, but the tests exited with ${exitCode}.`, evidence: [green.at] }
    : { summary: `${but} the test runner counts only passes.`, evidence: [green.at] };
}

/** The tests that count against it passed, and the harness did not read that in the log. */
function misread(view: TrialView): Observation | undefined {
  const { failing = [], testCount } = view.trial;
  if (view.outcome !== 'fail' || failing.length === 0 || failing.length > MOST_TESTS) return undefined;
  if (failing.some(({ message }) => message)) return undefined;
  const green = greenSummaryOf(view);
  const printed = printedResults(
    view,
    failing.map(({ id }) => id),
  );
  const passes = [...printed].flatMap(([test, lines]) => {
    const passed = lines.every(({ status }) => status === 'passed' || (status === 'started' && green));
    return passed && lines[0] ? { ...lines[0], test } : [];
  });
  if (passes.length === printed.size) {
    return {
      summary: `The log shows a pass for each test that counts against it: ${sample([...printed.keys()])}.`,
      evidence: [...passes, ...(green ? [green.at] : [])],
    };
  }
  if (!green || failing.length !== testCount || green.passed < testCount) return undefined;
  return {
    summary: `The harness read no required test's pass in the log, but the runner counts ${green.passed} passed and no failure.`,
    evidence: [green.at],
  };
}

export const verdictContradicted: Rule = {
  name: 'verdict-contradicted',
  leans: 'defect',
  outcomes: ['pass', 'fail', 'excluded'],
  check: async (view) =>
    (await misgraded(view)) ?? recorded(view) ?? againstTests(view) ?? misread(view) ?? (await belied(view)),
};
