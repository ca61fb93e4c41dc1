import type { Finding } from '../corrections/finding.js';
import { populationOf } from '../review/queue.js';
import type { TagBook } from '../review/tag-book.js';
import { deriveScoreState, type ScoreState } from '../scoring/state.js';
import { type ScoreRow, scoreRows } from '../scoring/table.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { digestOfValue } from '../support/digest.js';

const COUNTS = ['correctedPasses', 'hypotheticalPasses', 'testedHypotheticalPasses'] as const;

export type TotalRow = Pick<ScoreRow, 'system' | 'metric' | 'trials' | 'archivedPasses' | (typeof COUNTS)[number]>;

/** Past this many changed tasks, counting them all again is no slower. */
const MOST_CHANGED = 10;

interface AuditNow {
  findings: Finding[];
  tags: TagBook;
  stampOfTask: (task: string) => string;
}

interface Counted extends AuditNow {
  revision: string;
  state: ScoreState;
  rows: TotalRow[];
}

/** The table's counts, kept up to date by counting again only the tasks that have changed. */
export class Totals {
  readonly #audit: Audit;
  #counted: Counted | undefined;

  constructor(audit: Audit) {
    this.#audit = audit;
  }

  forget(): void {
    this.#counted = undefined;
  }

  /** Today's rows, but for the tasks of `supposed`, which stand as those states have them. */
  async rows(now: AuditNow, supposed: ReadonlyMap<string, ScoreState>): Promise<TotalRow[]> {
    const audit = this.#audit;
    const { state, rows, changed } = await this.#lastCounted(now);
    const states = new Map(supposed);
    for (const task of changed.filter((one) => !states.has(one)))
      states.set(task, await deriveScoreState(audit, { task, stored: now }));

    const totals = new Map(rows.map((row) => [keyOf(row), { ...row }]));
    for (const [task, later] of states) {
      const trials = populationOf(audit, audit.catalog.trialsOfTask(task));
      const add = ({ scored }: ScoreState, sign: number): void => {
        for (const row of scoreRows(trials.map(scored), audit.settings.population.excluded))
          for (const count of COUNTS) (totals.get(keyOf(row)) as TotalRow)[count] += sign * row[count];
      };
      add(state, -1);
      add(later, 1);
    }
    return [...totals.values()];
  }

  async #lastCounted(now: AuditNow): Promise<Counted & { changed: string[] }> {
    const { catalog, settings } = this.#audit;
    const [last, revision] = [this.#counted, digestOfValue([settings, catalog.revision()])];
    const changed = last?.revision === revision && this.#changedSince(last, now);
    if (last && changed && changed.length <= MOST_CHANGED) return { ...last, changed };
    const state = await deriveScoreState(this.#audit, { stored: now });
    this.#counted = { ...now, revision, state, rows: scoreRows(state.bySystem, settings.population.excluded) };
    return { ...this.#counted, changed: [] };
  }

  #changedSince(last: Counted, now: AuditNow): string[] {
    const retagged = now.tags.differingFrom(last.tags).flatMap((id) => this.#audit.catalog.trial(id)?.task ?? []);
    const found = unique([...last.findings, ...now.findings].map(({ task }) => task));
    return unique([...retagged, ...found.filter((task) => last.stampOfTask(task) !== now.stampOfTask(task))]);
  }
}

function keyOf({ system, metric }: Pick<ScoreRow, 'system' | 'metric'>): string {
  return JSON.stringify([system, metric]);
}
