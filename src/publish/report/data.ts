import path from 'node:path';
import type { Replay } from '../../assessment/replays.js';
import type { ReportSettings, Settings } from '../../audit/settings.js';
import { type Finding, nameOf } from '../../corrections/finding.js';
import { type Agreement, agreement } from '../../review/agreement.js';
import { type Scores, scoresOf } from '../../scoring/score.js';
import type { ScoreState } from '../../scoring/state.js';
import { type Statistics, statisticsOf } from '../../scoring/statistics/statistics.js';
import type { Audit } from '../../store/audit.js';
import type { IngestedSource } from '../../store/catalog.js';
import { UserError } from '../../support/errors.js';
import { compareText } from '../../support/text.js';
import { mask } from '../mask.js';
import { inOrderOfFindings } from '../parts.js';
import { defectsFirst, type LinkedFinding, type ReportPart, type TrialLinks } from './part.js';

/** All that the report is written from. The sections read nothing else. */
export interface ReportData {
  name: string;
  settings: Settings;
  sources: Pick<IngestedSource, 'name' | 'format' | 'problems'>[];
  state: ScoreState;
  scores: Scores;
  statistics: Statistics;
  agreement: Agreement;
  replays: Replay[];
  /** Of the findings that count, defects first. */
  findingReports: LinkedFinding[];
  trialLinks: Map<string, TrialLinks>;
  warnings: string[];
  /** Takes the auditor's folders out of a message. */
  portable(message: string): string;
}

/** `makeParts` writes files. It is called last, so that a mistaken setting leaves the last report whole. */
export async function gatherReport(
  audit: Audit,
  state: ScoreState,
  overrides: ReportSettings,
  makeParts: (scores: Scores, portable: ReportData['portable']) => Promise<ReportPart[]>,
): Promise<ReportData & { parts: ReportPart[] }> {
  if (state.trials.length === 0)
    throw new UserError(`${audit.paths.settings} has no trials to report on. Run "rescore ingest PATH" first.`);
  if (state.population.length === 0) {
    const problem = `${audit.paths.settings}: [population] selects none of the ingested trials. Widen it.`;
    throw new UserError([problem, ...state.warnings].join('\n'));
  }
  const portable = portableText(audit.paths.workspace);
  const found = scoresOf(audit, state);
  const scores = {
    ...found,
    findings: found.findings.map((finding) => ({ ...finding, problems: finding.problems.map(portable) })),
    hypothetical: found.hypothetical.map((pass) => ({ ...pass, notes: pass.notes.map(portable) })),
    warnings: found.warnings.map(portable),
  };
  const statistics = statisticsOf(audit, state, scores, overrides);
  const parts = await makeParts(scores, portable);
  const replays = parts.flatMap((part) => part.replays).sort((a, b) => compareText(a.task, b.task));
  const warnings = parts.flatMap((part) => part.warnings);
  const findings = new Map(state.findings.map((finding) => [nameOf(finding), finding]));
  const findingReports = inOrderOfFindings(
    state,
    parts.flatMap((part) => part.findings),
  ).map((report) => ({ ...report, finding: findings.get(nameOf(report)) as Finding }));
  return {
    name: audit.paths.name,
    settings: audit.settings,
    sources: audit.catalog.sources(),
    state,
    scores,
    statistics,
    parts,
    findingReports: defectsFirst(findingReports),
    trialLinks: new Map(parts.flatMap(({ trials }) => trials)),
    agreement: agreement(audit, state.tags),
    replays: replays.map((replay) => ({ ...replay, detail: replay.detail && portable(replay.detail) })),
    warnings: [...statistics.notRanked, ...statistics.warnings, ...scores.warnings, ...warnings.map(portable)],
    portable,
  };
}

/** A published message must not name the auditor's folders, nor differ between copies of one workspace. */
function portableText(workspace: string): (message: string) => string {
  return (message) => mask(message.replaceAll(path.join(workspace, path.sep), ''));
}
