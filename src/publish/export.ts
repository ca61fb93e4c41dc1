import fs from 'node:fs';
import path from 'node:path';
import { applyFindings } from '../corrections/apply.js';
import { Bench } from '../rerun/bench.js';
import { deriveState } from '../scoring/state.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { isInside, listFolder } from '../support/disk.js';
import { UserError } from '../support/errors.js';
import { changedPaths, writeTree } from '../support/tree.js';
import { clarified, upstreamChange } from './upstream.js';

export interface ExportReport {
  exported: { task: string; findings: string[]; folder: string; changed: string[] }[];
  /** Tasks with findings that were left out, and why. */
  skipped: { task: string; reason: string }[];
}

/** Writes each task that has a verified correction in the benchmark's own format. With `clarify`, ambiguities add their sentences. */
export async function exportTasks(audit: Audit, target: string, { clarify = false } = {}): Promise<ExportReport> {
  if (listFolder(target).length > 0) throw new UserError(`${target} is not empty. Name a new or empty folder.`);
  const { findings, corrections } = await deriveState(audit);
  const accepted = findings.filter(({ status }) => status === 'accepted');
  const report: ExportReport = { exported: [], skipped: [] };
  for (const task of unique(accepted.map((finding) => finding.task))) {
    const correction = corrections.find((one) => one.task === task && one.purpose === 'defects');
    const defects = correction?.state === 'verified' ? correction.applied : [];
    const ambiguities = accepted.filter(
      (one) => clarify && one.task === task && one.kind === 'ambiguity' && one.clarification,
    );
    if (correction && defects.length === 0)
      report.skipped.push({ task, reason: `its correction is ${correction.state}` });
    if (defects.length + ambiguities.length === 0) continue;

    const bench = await Bench.open(audit, task);
    const corrected = (await applyFindings(bench.files, defects, bench.format.testList)).at(-1)?.after ?? bench.files;
    const change = upstreamChange(bench, clarified(corrected, ambiguities));
    if (!change) {
      report.skipped.push({ task, reason: `this change cannot be written back in the ${bench.format.name} format` });
      continue;
    }
    if (isInside(change.folder, path.resolve(target)))
      throw new UserError(`${target} is inside ${change.folder}, which is never written to.`);
    const folder = path.resolve(target, path.basename(change.folder));
    const changed = changedPaths(change.before, change.after);
    fs.cpSync(change.folder, folder, { recursive: true, verbatimSymlinks: true });
    // Removed first, so that nothing is written through a link.
    for (const name of changed) fs.rmSync(path.join(folder, name), { force: true });
    writeTree(folder, new Map([...change.after].filter(([name]) => changed.includes(name))));
    report.exported.push({ task, findings: [...defects, ...ambiguities].map(({ id }) => id), folder, changed });
  }
  return report;
}
