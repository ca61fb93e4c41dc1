import fs from 'node:fs';
import path from 'node:path';
import type { ReportSettings } from '../../audit/settings.js';
import type { Scores } from '../../scoring/score.js';
import { deriveScoreState } from '../../scoring/state.js';
import type { Statistics } from '../../scoring/statistics/statistics.js';
import type { Audit } from '../../store/audit.js';
import { withLock } from '../../store/lock.js';
import { listFolder, writeIfChanged } from '../../support/disk.js';
import { issuesIn, writeIssues } from '../issues/write.js';
import { unfinishedWork } from './caveats.js';
import { gatherReport } from './data.js';
import { EVIDENCE } from './evidence/places.js';
import { PartWriter } from './part-writer.js';
import { renderReport } from './render.js';

export interface ReportOptions {
  /** These outrank the `[report]` table of `audit.toml`. */
  settings?: ReportSettings;
  /** Whether the bundle holds whole hidden tests. */
  includeTests?: boolean;
  /** Whether the bundle holds the agents' trajectories. */
  includeTrajectories?: boolean;
}

export interface WrittenReport {
  folder: string;
  page: string;
  /** Relative to the folder. Those of `issues/` and `bundle/` are not among them. */
  files: string[];
  issues: string[];
  /** The bundle's. */
  digest: string;
  /** What is left to do. Empty for a finished audit. */
  unfinished: string[];
  warnings: string[];
  scores: Scores;
  statistics: Statistics;
}

/** Writes `reports/<audit>/`: the page, the tables, the charts, the issues and the bundle. Nothing is run. */
export function writeReport(audit: Audit, options: ReportOptions = {}): Promise<WrittenReport> {
  // Two at once would mix their files.
  return withLock(path.join(audit.paths.cache, 'report.lock'), () => writeFiles(audit, options));
}

async function writeFiles(audit: Audit, { settings = {}, ...included }: ReportOptions): Promise<WrittenReport> {
  const state = await deriveScoreState(audit);
  const folder = audit.paths.reports;
  const writer = new PartWriter(audit, state, included);
  const data = await gatherReport(audit, state, settings, (scores, portable) => writer.write(scores, portable));
  const bundle = writer.finish(data.scores, data.parts);
  const issues = writeIssues(
    issuesIn(
      state,
      data.parts.map((part) => part.issues),
    ),
    path.join(folder, 'issues'),
  );
  const rendered = renderReport(data, bundle.digest);
  for (const [name, content] of rendered) writeIfChanged(path.join(folder, name), content, { flush: false });
  const files = new Set([...rendered.keys(), ...data.parts.flatMap(({ pages }) => pages.map(([name]) => name))]);
  removeStale(folder, files);
  return {
    folder,
    page: path.join(folder, 'report.html'),
    files: [...files],
    issues: issues.files,
    digest: bundle.digest,
    unfinished: unfinishedWork(data),
    warnings: [...data.warnings, ...bundle.warnings, ...issues.warnings],
    scores: data.scores,
    statistics: data.statistics,
  };
}

/** A table or a page left from an earlier report would be taken for part of this one. */
function removeStale(folder: string, files: ReadonlySet<string>): void {
  for (const below of ['tables', 'charts', EVIDENCE]) {
    for (const entry of listFolder(path.join(folder, below))) {
      const name = `${below}/${entry.name}`;
      if (entry.isFile() && /\.(csv|tex|svg|html)$/.test(name) && !files.has(name)) fs.rmSync(path.join(folder, name));
    }
  }
}
