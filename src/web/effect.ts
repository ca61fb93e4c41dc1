import { type Finding, findFinding } from '../corrections/finding.js';
import { assessCorrections } from '../planning/assessments.js';
import type { Grid } from '../publish/escape.js';
import { populationOf } from '../review/queue.js';
import { percent, points } from '../scoring/rates.js';
import { type ScoreState, stateOf } from '../scoring/state.js';
import type { ServedAudit } from './served-audit.js';
import type { TotalRow } from './totals.js';

/** The table on either side of one finding. A draft is counted as if it were accepted. */
export interface Effect {
  table: Grid;
  /** Its task's trials that would change, and are untagged or disputed. */
  awaiting: string[];
}

/** Only the finding's own tasks are assessed anew. */
export async function effectOf(served: ServedAudit, name: string): Promise<Effect> {
  const { audit } = served;
  const now = served.fresh();
  const { findings: all, tags } = now;
  const finding = findFinding(audit, name, all);
  const isIt = ({ file }: Finding): boolean => file === finding.file;
  const tasks = new Set(all.filter(isIt).map(({ task }) => task));
  const own = all.filter(({ task }) => tasks.has(task));
  const supposing = async (findings: Finding[]): Promise<{ state: ScoreState; rows: TotalRow[] }> => {
    const corrections = await assessCorrections(audit, findings, tags);
    const state = stateOf(audit, { tags, findings, corrections }, tasks.size === 1 ? finding.task : undefined);
    return { state, rows: await served.totals.rows(now, new Map([...tasks].map((task) => [task, state]))) };
  };
  const before = await supposing(own.filter((other) => !isIt(other)));
  const after = await supposing(own.map((other) => (isIt(other) ? { ...other, status: 'accepted' } : other)));

  const isAmbiguity = finding.kind === 'ambiguity';
  const moving = isAmbiguity ? 'testedHypotheticalPasses' : 'correctedPasses';
  const tried = new Set([...tasks].flatMap((task) => audit.catalog.trialsOfTask(task).map(({ system }) => system)));
  const rows = after.rows
    .filter(({ system, trials }) => tried.has(system) && trials > 0)
    .map((row) => {
      const old = before.rows.find(({ system, metric }) => system === row.system && metric === row.metric) ?? row;
      const fixed = isAmbiguity ? [row.correctedPasses, row.hypotheticalPasses] : [row.archivedPasses];
      const rates = [...fixed, old[moving], row[moving]].map((passes) => `${percent(passes, row.trials)}% (${passes})`);
      const name = row.metric === 'pass' ? row.system : `${row.system}, ${row.metric}`;
      return [name, ...rates, points(row[moving] - old[moving], row.trials)];
    });
  const columns = isAmbiguity
    ? ['Corrected', 'Hypothetical', 'Tested hypothetical without it']
    : ['Archived', 'Corrected without it'];
  const awaiting = populationOf(audit, audit.catalog.trialsOfTask(finding.task)).filter(
    (trial) =>
      trial.exclusion === undefined &&
      Object.values(after.state.scored(trial).standings).some(({ reason }) => reason === 'awaiting-review'),
  );
  return {
    table: { head: ['System', ...columns, 'With it', 'Change'], rows, textColumns: 1 },
    awaiting: awaiting.map(({ id }) => id),
  };
}
