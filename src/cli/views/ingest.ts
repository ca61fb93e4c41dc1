import type { IngestReport } from '../../ingest/summary.js';
import { groupBy } from '../../support/collections.js';
import { count, printableLine, withCommas } from '../../support/text.js';
import { heading } from '../output.js';
import { table } from '../table.js';

export function ingestView(report: IngestReport, { verbose = false } = {}): string[] {
  const { trials, tasks, passes, failures, excluded, added, emptySubmissions, withoutSubmission } = report;
  const rows = report.sources.map((source) => [
    source.name,
    source.format,
    ...[source.trials, source.passes, source.failures, source.excluded].map(String),
  ]);
  return [
    table({ head: ['Source', 'Format', 'Trials', 'Passes', 'Failures', 'Excluded'], rows, textColumns: 2 }),
    '',
    `Read ${count(trials, 'trial')} (${withCommas(added)} new) of ${count(tasks, 'task')}: ` +
      `${count(passes, 'pass', 'passes')}, ${count(failures, 'failure')}, ${withCommas(excluded)} excluded.`,
    `Submissions: ${emptySubmissions} empty; ${count(withoutSubmission, 'scored trial')} with none.`,
    ...(report.downloadable ? ['Choose [population] in audit.toml, then fetch its files: rescore download'] : []),
    ...problemsView(
      'Skipped',
      report.problems.filter(({ level }) => level === 'skipped'),
      verbose,
    ),
    ...problemsView(
      'Warnings',
      report.problems.filter(({ level }) => level === 'warning'),
      verbose,
    ),
  ];
}

export function problemsView(
  title: string,
  problems: Omit<IngestReport['problems'][number], 'level'>[],
  verbose: boolean,
): string[] {
  if (problems.length === 0) return [];
  const groups = [...groupBy(problems, ({ reason }) => reason)].flatMap(([reason, group]) => {
    const shown = verbose || group.length <= 6 ? group : group.slice(0, 3);
    return [
      `  ${group.length} × ${reason}`,
      ...shown.map(
        ({ source, place, detail }) => `      ${source ? `${source}: ` : ''}${place}${detail ? `: ${detail}` : ''}`,
      ),
      ...(shown.length < group.length ? [`      and ${group.length - shown.length} more (--verbose lists them)`] : []),
    ];
  });
  return [heading(title), ...groups.map(printableLine)];
}
