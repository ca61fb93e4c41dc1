import { firstLinesWith, type LogLine } from '../../grading-logs.js';
import type { Observation, Rule, TrialView } from '../../rule.js';
import { errorsOf, lastComplaintOf } from './evidence/errors.js';
import { usuallyEnds } from './evidence/peers.js';
import { hasResults, ranTests, summariesOf } from './evidence/summaries.js';

/** What a shell, an installer or a runner says when it gives up before any test. The likelier causes come first. */
const OBSTACLES = [
  /^curl: \(\d{1,3}\) .{1,200}|^E: (?:Failed to fetch|Unable to (?:fetch|locate)|Could not get lock|dpkg was interrupted|The repository|Release file).{0,200}/,
  /^ERROR: (?:Could not (?:find a version|install)|No matching distribution).{0,200}|^npm (?:ERR!|error) (?:code E|network).{0,200}/,
  /(?:^error: |× )(?:Failed to (?:download|fetch|install|build|spawn)|Request failed|No solution found).{0,200}/,
  /^go: go\.mod requires go .{1,99}|^ERROR: .{0,40}InterpreterNotFound.{0,99}|(?<=: )error while loading shared libraries: .{1,200}/,
  /(?<=: )[^\s:]{1,200}: (?:command not found|not found$|cannot execute.{0,60})/,
  /(?<=(?:line \d{1,9}|sh|env|sh: \d{1,9}): )[^\s:]{1,200}: (?:No such file or directory|Permission denied|.{1,99}bad interpreter)/,
  /(?<=^\/tests\/\S{1,99}: line \d{1,9}: )syntax error.{0,99}|Cannot find module '[^'\n]{0,99}node_modules\/\.bin\/.{1,99}|can't open file '\/tests\/.{1,200}/,
  /No module named '?(?:pytest|unittest|nose|tox|pip)\w{0,30}'?$|(?<=: error: )unrecognized arguments: .{1,200}/,
  /^ERROR: (?:file or directory )?not found: .{1,200}|^No tests? (?:files )?found.{0,99}|^(?!collect2|ld|g?cc|clang)[\w-]{1,40}: error: .{1,200}/,
  /^ImportError while loading conftest .{1,300}|^INTERNALERROR> [\w.]{1,80}(?:Error|Exception).{0,200}/,
];
const ANY_OBSTACLE = new RegExp(OBSTACLES.map(({ source }) => source).join('|'));

/** Files that a runner loads by their name, before any test. */
const RUNNER_FILE =
  /(?:^|\/)(?:conftest\.py|sitecustomize\.py|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|(?:jest|vitest|babel)\.config\.\w+|\.mocharc\.\w+)$/;

const MOST_LINES = 200;

export interface StartFailure extends LogLine {
  /** The words of the line that another trial's log would hold too. */
  signature: string;
  /** The runner's settings import the code under test, which a submission can break. */
  mayBeOwn: boolean;
}

export function obstaclesOf(view: TrialView): StartFailure[] {
  if (ranTests(view) || view.trial.facts.applyFailed) return [];
  const lines = firstLinesWith(view.logs().tests, ANY_OBSTACLE, MOST_LINES);
  return OBSTACLES.flatMap((obstacle) => {
    const line = lines.findLast(({ text }) => obstacle.test(text));
    const signature = obstacle.exec(line?.text ?? '')?.[0].trim() ?? '';
    return line ? { ...line, signature, mayBeOwn: /^(?:ImportError while|INTERNALERROR)/.test(signature) } : [];
  });
}

/** For words that no list has. The submission may have caused it, so it excuses nothing. */
async function stoppedUnlikeOthers(view: TrialView): Promise<Observation | undefined> {
  const last = lastComplaintOf(view);
  if (!last || !(await usuallyEnds(view))) return undefined;
  const summary = `No test ran, as tests do in other trials. The verifier stopped at: ${last.text}`;
  return { summary, evidence: [last], leans: 'none' };
}

export const runnerNotStarted: Rule = {
  name: 'runner-not-started',
  leans: 'void',
  outcomes: ['fail', 'excluded'],
  async check(view) {
    if (hasResults(view) || view.trial.facts.applyFailed) return undefined;
    const obstacles = obstaclesOf(view);
    const [first] = obstacles;
    if (!first) {
      const empty = summariesOf(view).at(-1);
      if (!empty) return stoppedUnlikeOthers(view);
      const foundNone = empty.skipped === 0 && !ranTests(view);
      return foundNone
        ? { summary: 'The test runner found no test to run.', evidence: [empty.at], leans: 'defect' }
        : undefined;
    }
    const evidence = [...obstacles, ...errorsOf(view).slice(0, 1)];
    const said = evidence.map(({ text }) => text).join('\n');
    const own = view.submitted().find(({ path }) => RUNNER_FILE.test(path) && said.includes(path));
    if (own) {
      const summary = `The test runner loaded the submission's own ${own.path}, and stopped before any test.`;
      return { summary, evidence, leans: 'defect' };
    }
    const leans = first.mayBeOwn ? 'none' : 'void';
    return { summary: `The verifier stopped before any test ran: ${first.signature}`, evidence, leans };
  },
};
