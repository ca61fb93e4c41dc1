import { reviewCounts } from '../../scoring/review-counts.js';
import { scoresCsv } from '../score-table.js';
import { scoresJson } from '../scores-json.js';
import { standingRemarks, unfinishedWork } from './caveats.js';
import { csvTables } from './csv.js';
import type { ReportData } from './data.js';
import { blocksOf, type Document } from './document.js';
import { toHtml } from './html.js';
import { latexTable } from './latex.js';
import { toMarkdown } from './markdown.js';
import { changesSection } from './sections/changes.js';
import { findingsSection } from './sections/findings.js';
import { methodSection } from './sections/method.js';
import { rankingSection } from './sections/ranking.js';
import { scoresSection } from './sections/scores.js';
import { summarySection } from './sections/summary.js';
import { tasksSection } from './sections/tasks.js';
import { variationsSection } from './sections/variations.js';
import { voidsSection } from './sections/voids.js';

export const REPORT_VERSION = 1;

function documentOf(data: ReportData, bundleDigest: string): Document {
  return {
    title: data.settings.title ?? `Benchmark audit: ${data.name}`,
    blocks: blocksOf([
      summarySection(data, bundleDigest),
      scoresSection(data),
      rankingSection(data),
      variationsSection(data),
      tasksSection(data),
      changesSection(data),
      findingsSection(data),
      voidsSection(data),
      methodSection(data),
    ]),
  };
}

/** Every file of the report but its evidence, by its path in the report's folder. It is pure: no clock, locale or disk has a say. */
export function renderReport(data: ReportData, bundleDigest: string): Map<string, string> {
  const document = documentOf(data, bundleDigest);
  const { scores, statistics, agreement, replays, warnings } = data;
  const json = {
    version: REPORT_VERSION,
    title: document.title,
    bundle: bundleDigest,
    unfinished: unfinishedWork(data),
    ...scoresJson({ ...scores, warnings }),
    review: reviewCounts(data.state),
    statistics,
    agreement,
    replays,
  };
  const files = new Map([
    ['report.html', toHtml(document)],
    ['report.md', toMarkdown(document)],
    ['report.json', `${JSON.stringify(json, null, 1)}\n`],
    ['scores.csv', scoresCsv(scores)],
  ]);
  for (const [name, text] of csvTables(data)) files.set(`tables/${name}.csv`, text);
  const remarks = standingRemarks(data);
  for (const block of document.blocks) {
    if (block.kind === 'figure') files.set(`charts/${block.chart.name}.svg`, block.chart.svg);
    if (block.kind === 'table' && block.name) {
      const caption = [block.caption, ...remarks].join(' ');
      files.set(`tables/${block.name}.tex`, latexTable(block.grid, caption, block.name));
    }
  }
  return files;
}
