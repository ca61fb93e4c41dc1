/** In the order of their likely value to a reviewer. */
export const RULE_NAMES = [
  'name-collision',
  'overwritten-file',
  'id-mismatch',
  'near-miss',
  'unstated-wording',
  'tampering',
  'vacuous-pass',
  'partial-near-miss',
  'infrastructure',
  'apply-failed',
  'truncated',
  'empty-submission',
] as const;

export type RuleName = (typeof RULE_NAMES)[number];

/** Its text is untrusted. */
export interface SuggestionEvidence {
  /** `hidden/...` or `verifier/...` for a file of the task; otherwise as the submission or the runner names it. */
  file?: string;
  line?: number;
  test?: string;
  expected?: string;
  actual?: string;
  text?: string;
}

/** What a rule makes of a trial. It is never a tag, and changes no score. */
export interface Suggestion {
  trial: string;
  task: string;
  rule: RuleName;
  summary: string;
  evidence: SuggestionEvidence[];
}

/** Failures of one task in which the same tests say the same things. */
export interface FailureGroup {
  id: string;
  task: string;
  title: string;
  trials: string[];
}
