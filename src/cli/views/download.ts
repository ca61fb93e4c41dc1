import type { DownloadReport } from '../../ingest/download/download.js';
import { count } from '../../support/text.js';
import { table } from '../table.js';
import { problemsView } from './ingest.js';

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

export function downloadView(report: DownloadReport, { verbose = false, dryRun = false } = {}): (string | false)[] {
  const { files, present, fetched, bytes, missing, notTried, unpublished } = report;
  const rows = report.outcomes.map(({ outcome, trials, complete, withSubmission }) => [
    outcome,
    ...[trials, complete, withSubmission].map(String),
  ]);
  const lacking = [
    ...missing.map(({ trial, url, kind, cause }) => ({ reason: `${kind} file: ${cause}`, place: trial, detail: url })),
    ...unpublished.map((trial) => ({ reason: 'submission that was never published', place: trial })),
  ];
  const done = dryRun
    ? `${notTried} to fetch`
    : `${fetched} fetched (${megabytes(bytes)}), ${missing.length} could not be had`;
  return [
    table({ head: ['Outcome', 'Trials', 'Complete', 'With submission'], rows, textColumns: 1 }),
    '',
    `${count(files, 'file')}: ${present} here already, ${done}.`,
    !dryRun && notTried > 0 && `${count(notTried, 'file')} not tried, since the server kept failing.`,
    ...problemsView('Could not be had', lacking, verbose),
    ...problemsView('Warnings', report.problems, verbose),
    missing.some(({ transient }) => transient) && '\nRun the same command again to fetch what is left.',
    (unpublished.length > 0 || missing.some(({ kind }) => kind === 'submission')) &&
      '\nA trial with no submission can be reviewed, but not rerun: it keeps its archived outcome.',
  ];
}
