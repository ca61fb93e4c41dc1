export type {
  Environment,
  Receipt,
  ResolvedEnvironment,
  RunInputs,
  RunOutput,
  RunResult,
  RunSpec,
} from './audit/run.js';
export type { Settings, Source } from './audit/settings.js';
export type { ReviewerKind, Tag, TagRecord } from './audit/tag.js';
export type { Task } from './audit/task.js';
export type { Outcome, Submission, TestResult, Trial, TrialSummary, Verdict } from './audit/trial.js';
export { type AuditPaths, initAudit } from './audit/workspace.js';
export {
  acceptFinding,
  createFinding,
  type Finding,
  type FindingFields,
  findFinding,
  readFindings,
} from './corrections/finding.js';
export type { Step } from './corrections/steps/step.js';
export type { Executor, Sandbox } from './executors/executor.js';
export { type IngestOptions, ingest, type OpenOptions, openAudit } from './ingest/ingest.js';
export type { IngestReport } from './ingest/summary.js';
export { scoresCsv, scoresMarkdown } from './publish/score-table.js';
export type { FindingState } from './rerun/corrections.js';
export { captureFinding, diffFinding, type Layout, layOutFinding } from './rerun/editing.js';
export type { RerunProgress } from './rerun/progress.js';
export { type RerunOptions, type RerunReport, rerun } from './rerun/rerun.js';
export type { Judgement } from './review/judgement.js';
export { type QueueFilter, type QueueItem, queue } from './review/queue.js';
export { type ReviewerOptions, recordTags, type TagRequest, undoTags } from './review/tagging.js';
export type { Reason } from './scoring/outcomes.js';
export { type Scores, score, type TrialChange } from './scoring/score.js';
export { type Status, status } from './scoring/status.js';
export type { ScoreRow } from './scoring/table.js';
export type { Tally } from './scoring/tally.js';
export { type Explanation, type TrialDetail, trialDetail } from './scoring/trial-detail.js';
export type { Audit } from './store/audit.js';
export { UserError } from './support/errors.js';
