// What a report holds of some tasks. Their pages and their part of the bundle are written as it is made.
import path from 'node:path';
import type { Replay } from '../../assessment/replays.js';
import type { AuditState } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { type Digest, digestOf } from '../../support/digest.js';
import { writeIfChanged } from '../../support/disk.js';
import type { BundlePart } from '../bundle/part.js';
import { type FindingReport, findingReportOf } from '../finding-report.js';
import { findingsToReport, type IssuesPart } from '../issues/write.js';
import type { Link } from './document.js';
import { gatherEvidence, type LabelledRun, type PublishedRefusal } from './evidence/gather.js';
import { evidencePages, runLink } from './evidence/pages.js';
import { findingAnchor } from './evidence/places.js';
import { toHtml } from './html.js';
import { recordedReplays } from './replays.js';

export interface LinkedFinding extends FindingReport {
  /** In the order of its controls. */
  controlRuns: Link[][];
  refused: (Omit<PublishedRefusal, 'runs' | 'receipts'> & { runs: Link[] })[];
}

/** Of a trial that changed, or is a hypothetical pass. */
export interface TrialLinks {
  findings: Link[];
  runs: [metric: string, links: Link[]][];
}

export interface ReportPart {
  findings: (Omit<LinkedFinding, 'finding'> & { task: string; id: string })[];
  trials: [trial: string, links: TrialLinks][];
  replays: Replay[];
  warnings: string[];
  /** From the report's folder. */
  pages: [name: string, digest: Digest][];
  bundle: BundlePart;
  issues: IssuesPart;
}

export async function reportPartOf(
  audit: Audit,
  state: AuditState,
  portable: (text: string) => string,
): Promise<Omit<ReportPart, 'bundle' | 'issues'>> {
  const reports: FindingReport[] = [];
  for (const finding of findingsToReport(state)) reports.push(await findingReportOf(audit, state, finding));
  const evidence = gatherEvidence(audit, state, defectsFirst(reports), portable);
  const pages = [...evidencePages(evidence, portable)].map(([name, page]): [string, Digest] => {
    const html = Buffer.from(toHtml(page, '../'));
    writeIfChanged(path.join(audit.paths.reports, name), html, { flush: false });
    return [name, digestOf(html)];
  });
  const linksOf = (runs: LabelledRun[]): Link[] => runs.map(runLink);
  return {
    ...(await recordedReplays(audit, state)),
    pages,
    findings: reports.map((report) => {
      const [{ finding, ...rest }, own] = [report, evidence.findings.get(report)];
      const refused = (own?.refused ?? []).map(({ runs, receipts: _receipts, ...work }) => ({
        ...work,
        runs: linksOf(runs),
      }));
      return { ...rest, task: finding.task, id: finding.id, controlRuns: own?.controls.map(linksOf) ?? [], refused };
    }),
    trials: [...evidence.trials].map(([id, { findings, metrics }]) => [
      id,
      {
        findings: findings.map(({ finding }) => ({ text: finding.id, to: `#${findingAnchor(finding)}` })),
        runs: metrics.map(({ metric, runs }) => [metric, linksOf(runs)]),
      },
    ]),
  };
}

export function defectsFirst<Report extends FindingReport>(reports: readonly Report[]): Report[] {
  return reports.toSorted((a, b) => Number(b.finding.kind === 'defect') - Number(a.finding.kind === 'defect'));
}
