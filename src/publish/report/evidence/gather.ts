import path from 'node:path';
import type { Receipt } from '../../../audit/run.js';
import type { TagRecord } from '../../../audit/tag.js';
import type { SubmissionRef, Trial } from '../../../audit/trial.js';
import { runLabel } from '../../../overview/run-label.js';
import { submissionText } from '../../../overview/trial-detail.js';
import { archivedLogOf } from '../../../planning/archived-logs.js';
import type { Correction } from '../../../planning/corrections.js';
import { testBehind } from '../../../scoring/hypotheticals.js';
import type { Standing } from '../../../scoring/outcomes.js';
import { type AuditState, cellsWhere, correctionBehind } from '../../../scoring/state.js';
import type { Audit } from '../../../store/audit.js';
import { unique } from '../../../support/collections.js';
import type { Digest } from '../../../support/digest.js';
import { toPosix } from '../../../support/disk.js';
import type { FindingReport } from '../../finding-report.js';
import { type RefusedWork, refusedWork } from '../../refused-work.js';

export interface LabelledRun {
  receipt: Receipt;
  /** What it is to the correction. */
  label: string;
}

export interface PublishedRun extends LabelledRun {
  /** The receipt's file, from the report's folder. */
  file: string;
  /** The log of a run, or the files that a regrade read. */
  logs: { name: string; text?: string }[];
}

export interface PublishedTrial {
  trial: Trial;
  tags: TagRecord[];
  metrics: { metric: string; standing: Standing; runs: LabelledRun[] }[];
  /** Those that explain it, or else all that were applied to it. */
  findings: FindingReport[];
  archivedLog?: string;
  submission?: string;
}

export type PublishedRefusal = RefusedWork & { runs: LabelledRun[]; text?: string };

export interface FindingEvidence {
  /** In the order of the finding's controls. */
  controls: LabelledRun[][];
  refused: PublishedRefusal[];
}

/** What the report's links lead to. Its text is untrusted. */
export interface LinkedEvidence {
  /** Each that changed or is a hypothetical pass. */
  trials: Map<string, PublishedTrial>;
  runs: Map<Digest, PublishedRun>;
  findings: Map<FindingReport, FindingEvidence>;
}

const KEPT_CHARACTERS = 200_000;

export function gatherEvidence(
  audit: Audit,
  state: AuditState,
  reports: readonly FindingReport[],
  portable: (text: string) => string,
): LinkedEvidence {
  const textOf = (content: Buffer | string | undefined): string | undefined =>
    content === undefined ? undefined : bothEnds(portable(content.toString()));
  const runs = new Map<Digest, PublishedRun>();
  const publish = (receipts: readonly Receipt[], correction: Correction, ofControl = false): LabelledRun[] =>
    originalFirst(receipts, correction).map((receipt) => {
      const label = runLabel(receipt, correction, ofControl);
      if (!runs.has(receipt.id)) {
        const named = receipt.log ? { log: receipt.log } : receipt.files;
        const logs = Object.entries(named).map(([name, digest]) => ({ name, text: textOf(audit.blobs.get(digest)) }));
        const file = `bundle/receipts/${toPosix(path.relative(audit.paths.runs, audit.receiptStore.pathOf(receipt)))}`;
        runs.set(receipt.id, { receipt, label, file, logs });
      }
      return { receipt, label };
    });
  const workOf = (ref: SubmissionRef | undefined): string | undefined => {
    const submission = ref && audit.blobs.getSubmission(ref);
    return textOf(submission && submissionText(submission));
  };

  const trialOf = (id: string): PublishedTrial => {
    const trial = audit.trial(id);
    const applied: Correction[] = [];
    const metrics = Object.entries(state.scored(trial).standings).map(([metric, standing]) => {
      const correction =
        standing.reason === 'changed'
          ? correctionBehind(state, trial, standing)
          : testBehind(state, trial, metric)?.correction;
      if (!correction) return { metric, standing, runs: [] };
      applied.push(correction);
      const comparison = correction.trials.find((one) => one.trial === id && one.metric === metric);
      return { metric, standing, runs: publish(comparison?.receipts ?? [], correction) };
    });
    const ofTask = reports.filter(({ tasks }) => tasks.includes(trial.task));
    const explaining = ofTask.filter(({ occurrences }) => occurrences.some(({ trials }) => trials.includes(id)));
    const behind = ofTask.filter(({ finding }) =>
      applied.some(({ own }) => own.some(({ file }) => file === finding.file)),
    );
    const log = archivedLogOf(audit, trial);
    return {
      ...{ trial, metrics, tags: state.tags.counted(trial) },
      findings: explaining.some((one) => behind.includes(one)) ? explaining : unique([...explaining, ...behind]),
      archivedLog: textOf(log === 'lost' ? undefined : log),
      submission: workOf(trial.submission),
    };
  };
  const changed = cellsWhere(state, ({ reason }, { exclusion }) => reason === 'changed' && exclusion === undefined);
  const excused = cellsWhere(state, ({ corrected, hypothetical }) => corrected !== hypothetical);
  const ids = unique([...changed, ...excused].map(({ trial }) => trial.id));
  const trials = new Map(ids.map((id) => [id, trialOf(id)]));

  const findings = new Map<FindingReport, FindingEvidence>();
  for (const report of reports) {
    const correction = state.corrections.find(({ own }) => own.includes(report.finding));
    if (!correction) continue;
    const known = new Map(correction.controls.flatMap(({ receipts }) => receipts.map((one) => [one.id, one])));
    const controlRuns = (digests: Digest[]): LabelledRun[] =>
      publish(
        digests.flatMap((id) => known.get(id) ?? []),
        correction,
        true,
      );
    const refused = refusedWork(audit, state, report.finding, correction).map((work) => ({
      ...work,
      runs: publish(work.receipts, correction, work.isControl),
      text: work.isControl ? workOf(work.submission) : undefined,
    }));
    findings.set(report, { controls: report.controls.map(({ receipts }) => controlRuns(receipts)), refused });
  }
  return { trials, runs, findings };
}

function originalFirst(receipts: readonly Receipt[], { gate }: Correction): Receipt[] {
  const isCorrected = ({ inputs }: Receipt): number => Number(inputs.evaluator !== gate?.original);
  return receipts.toSorted((a, b) => isCorrected(a) - isCorrected(b) || a.repeat - b.repeat);
}

/** A log says most at its start and its end. */
function bothEnds(text: string): string {
  if (text.length <= KEPT_CHARACTERS) return text;
  const gap = `\n… ${text.length - KEPT_CHARACTERS} characters are left out here …\n`;
  return (text.slice(0, KEPT_CHARACTERS / 2) + gap + text.slice(-KEPT_CHARACTERS / 2)).replace(/\p{Cs}/gu, '');
}
