import { type CorrectionState, changesNothing } from '../assessment/assess.js';
import type { Fault } from '../assessment/faults.js';
import type { Finding } from '../corrections/finding.js';
import { groupBy } from '../support/collections.js';
import type { CorrectionSummary } from './corrections.js';

export interface FindingState {
  task: string;
  id: string;
  title: string;
  kind: Finding['kind'];
  direction: Finding['direction'];
  status: Finding['status'];
  cause?: Finding['cause'];
  /** The patterns of a finding for many tasks, which has one of these states for each task. */
  tasks?: string[];
  /** `no-steps` is also for an ambiguity whose steps change nothing that grades. */
  state: CorrectionState | 'no-steps';
  /** Why it is not verified, each with what to do and the rule. */
  problems: string[];
  notes: string[];
  /** The trials that its correction would change, whatever their tags. */
  wouldChange: string[];
}

export function problemsOf({ faults, applied }: Pick<CorrectionSummary, 'faults' | 'applied'>): string[] {
  return faults.map((fault) => problemText(fault, applied.length > 1));
}

function problemText({ rule, message, findings, next }: Fault, severalFindings: boolean): string {
  // An error in a step says where it is and what to do.
  if (!next) return message;
  const atFault = severalFindings && findings.length > 0 ? ` (at fault: ${findings.join(' or ')})` : '';
  return `${message}${atFault}. ${next} [${rule}]`;
}

export function findingStates(findings: readonly Finding[], corrections: readonly CorrectionSummary[]): FindingState[] {
  const byTask = groupBy(corrections, ({ task }) => task);
  return findings.map((finding) => {
    const { task, id, title, kind, direction, status, cause, tasks } = finding;
    const optional = { ...(cause && { cause }), ...(tasks && { tasks }) };
    return { task, id, title, kind, direction, status, ...optional, ...standingOf(finding, byTask.get(task) ?? []) };
  });
}

function standingOf(
  finding: Finding,
  corrections: readonly CorrectionSummary[],
): Pick<FindingState, 'state' | 'problems' | 'notes' | 'wouldChange'> {
  const correction = corrections.find(({ own }) => own.includes(finding));
  const nothing = { problems: [], notes: [], wouldChange: [] };
  if (!correction) return { ...nothing, state: 'no-steps' };
  if (correction.ineffective.includes(finding.id)) {
    return finding.kind === 'ambiguity'
      ? {
          ...nothing,
          state: 'no-steps',
          notes: ['its steps change nothing that grades, so they accept no second reading'],
        }
      : { ...nothing, state: 'rejected', problems: [problemText(changesNothing([]), false)] };
  }
  const changing = (one: CorrectionSummary | undefined): string[] =>
    one?.trials.filter(({ state }) => state === 'would-change').map(({ trial }) => trial) ?? [];
  // A draft or an ambiguity is tried on top of the accepted defects, whose changes are not its own.
  const below = corrections.find((other) => other !== correction && !finding.cause && other.purpose === 'defects');
  const inherited = new Set(changing(below));
  const wouldChange = [...new Set(changing(correction))].filter((trial) => !inherited.has(trial));
  const idle = finding.cause === 'harness' && wouldChange.length === 0;
  return {
    state: correction.state,
    problems: problemsOf(correction),
    notes: [...correction.notes, ...(idle ? ['grading again changes no archived verdict, so it does not count'] : [])],
    wouldChange,
  };
}
