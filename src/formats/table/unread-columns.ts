// A column that is not read may show that those which are read do not mean what their titles suggest.
import { groupBy } from '../../support/collections.js';
import { titleKey } from '../../support/spreadsheet/header.js';
import type { OtherColumn, Sheet } from '../../support/spreadsheet/rows.js';
import type { TableField } from './locate.js';
import { isOutcomeWord, outcomeOfWord } from './outcomes.js';

const OUTCOME_TITLE =
  /(outcome|solved|pass(ed|es|rate|(at)?1)?|success(ful)?|correct(ness)?|reward|verdict|result|score|grade|accuracy)$/;
const SYSTEM_TITLE = /(model|llm|agent|engine|scaffold|harness)(name|id|slug|version|nameorpath)?$/;
const ATTEMPT_TITLE = /attempt|trial|run|seed|repe|sample|epoch|try|iter|rollout|round|date|time|^(rep|n|k|i)$/;

/** The columns that disagree with the outcomes. A doubt is grave where the other column is as likely to be the outcome. */
export function outcomeDoubts(
  { rows, titles, others }: Sheet<TableField>,
  file: string,
): { detail: string; isGrave: boolean }[] {
  const own = titles.get('outcome') ?? '';
  const passes = rows.map(({ cells }) => outcomeOfWord(cells.outcome) === 'pass');
  const neverFails = rows.every(({ cells }) => outcomeOfWord(cells.outcome) !== 'fail');
  // A status may say only that a run ended, and so may a column in which nothing fails.
  const isWeak = titleKey(own) === 'status' || neverFails;
  const denies = (cell: string): boolean =>
    outcomeOfWord(cell) === 'fail' || (neverFails && /^-?[\d.,]+ ?%?$/.test(cell) && !isOutcomeWord(cell));
  return others.flatMap(({ title, cells }) => {
    const isTitled = OUTCOME_TITLE.test(titleKey(title));
    if (!isTitled && !(isWeak && holdsBothOutcomes(cells) && !ATTEMPT_TITLE.test(titleKey(title)))) return [];
    const index = cells.findIndex((cell, at) => passes[at] && denies(cell));
    const row = rows[index];
    if (!row) return [];
    const detail =
      `${file}, row ${row.row}: the column "${own}" says ${row.cells.outcome}, but "${title}" says ${cells[index]}. ` +
      `Say which is the outcome, with --option "outcome_column=${title}" or --option "outcome_column=${own}".`;
    return [{ detail, isGrave: isTitled && (titleKey(own) !== 'outcome' || neverFails) }];
  });
}

function holdsBothOutcomes(cells: readonly string[]): boolean {
  const outcomes = new Set(cells.filter(Boolean).map(outcomeOfWord));
  return !outcomes.has(undefined) && outcomes.has('pass') && outcomes.has('fail');
}

/** Names the columns that seem to tell several systems apart, where the table's own columns make them one. */
export function poolingDoubts({ rows, titles, others }: Sheet<TableField>, file: string): string[] {
  const places = rows.map(({ cells }, index) => ({ cells, index }));
  const systems = [...groupBy(places, ({ cells }) => `${cells.system}\n${cells.model}`).values()].map((own) => ({
    own,
    repeats: [...groupBy(own, ({ cells }) => cells.task).values()].filter((group) => group.length > 1),
  }));
  const divides = ({ title, cells }: OtherColumn): boolean => {
    const valuesIn = (group: typeof places): Set<unknown> => new Set(group.map(({ index }) => cells[index]));
    const key = titleKey(title);
    if (SYSTEM_TITLE.test(key)) return systems.some(({ own }) => valuesIn(own).size > 1);
    if (ATTEMPT_TITLE.test(key) || OUTCOME_TITLE.test(key) || cells.every(isOutcomeWord)) return false;
    // A setting has the same few values for every task, which a measurement does not.
    return systems.some(({ own, repeats }) => {
      const { size } = valuesIn(own);
      return size > 1 && repeats.length > 1 && repeats.every((group) => valuesIn(group).size === size);
    });
  };
  const option = titles.get('model') === titles.get('system') ? 'system_column' : 'model_column';
  return others
    .filter(divides)
    .map(
      ({ title }) =>
        `${file}: rows that differ in the column "${title}" are scored as one system. ` +
        `To score them apart, pass --option "${option}=${title}".`,
    );
}
