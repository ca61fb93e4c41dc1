import type { Finding } from '../../corrections/finding.js';
import type { Executor } from '../../executors/executor.js';
import { Bench } from '../../rerun/bench.js';
import { chooseExecutor, prepareEnvironment } from '../../rerun/environments.js';
import { execute } from '../../rerun/execute.js';
import { caseOf, standingControls } from '../../rerun/plan.js';
import { controlName } from '../../rerun/rules/assess.js';
import { checkControls } from '../../rerun/rules/controls.js';
import { type Demand, Ledger } from '../../rerun/rules/ledger.js';
import type { TagBook } from '../../review/tag-book.js';
import { resultText } from '../../scoring/trial-detail.js';
import type { Audit } from '../../store/audit.js';
import { UserError } from '../../support/errors.js';

/** How the reference and an empty submission fare with one finding's patch and no other. */
export interface AloneCheck {
  state: 'held' | 'broken' | 'not-run';
  rows: { name: string; before: string; after: string }[];
  /** The runs that it still lacks. */
  due: Demand[];
}

export async function checkAlone(bench: Bench, finding: Finding, tags: TagBook): Promise<AloneCheck> {
  const planned = await caseOf(bench, [finding], tags, bench.audit.evidence.receipts(finding.task));
  const theCase = { ...planned, setting: bench.setting('run'), controls: standingControls(bench) };
  const ledger = new Ledger(theCase.setting, theCase.receipts);
  const results = checkControls(theCase, ledger);
  const rows = results.map(({ control }) => {
    const under = (evaluator = ''): string => {
      const { receipts } = ledger.observe(evaluator, control);
      const shown = receipts.findLast(({ result }) => result.status === 'graded') ?? receipts.at(-1);
      return shown ? resultText(shown) : 'not run';
    };
    return { name: controlName(control), before: under(theCase.original), after: under(theCase.stages[0]?.evaluator) };
  });
  const due = ledger.takeDemands().filter(({ state }) => state !== 'done');
  const state = results.some((result) => result.state === 'broken')
    ? 'broken'
    : results.every((result) => result.state === 'held')
      ? 'held'
      : 'not-run';
  return { state, rows, due };
}

/** Makes the runs that a finding's own check lacks, and returns how many. */
export async function runAlone(
  audit: Audit,
  finding: Finding,
  tags: TagBook,
  options: { executor?: string | Executor; signal?: AbortSignal },
): Promise<number> {
  let bench = await Bench.open(audit, finding.task);
  if ((await checkAlone(bench, finding, tags)).due.length === 0) return 0;
  const executor = await chooseExecutor(audit, options.executor);
  const used = bench.environment?.resolved.executor;
  // Scores follow the environment last prepared, so another executor here would make them lapse.
  if (used && used !== executor.name)
    throw new UserError(`its correction was run with the ${used} executor. Pass --executor ${used}.`);
  const prepared =
    bench.sandboxGrader && (await prepareEnvironment(audit, bench.task, bench.sandboxGrader, executor, options));
  bench = new Bench(audit, bench.task, prepared);
  const { due } = await checkAlone(bench, finding, tags);
  for (const demand of due) await execute(bench, prepared?.sandbox, demand, options.signal);
  return due.length;
}
