import path from 'node:path';
import { outcomeOf, type TrialSummary } from '../audit/trial.js';
import type { Audit } from '../store/audit.js';
import type { Digest } from '../support/digest.js';
import { fileNameFor, readOwn, writeAtomically } from '../support/disk.js';
import type { FailureGroup, Suggestion } from './suggestion.js';

/** Raise it whenever a rule, a message reader or the grouping changes what it finds. */
const TRIAGE_VERSION = 9;

/** A digest for each loaded plug-in that has rules. A cache serves only the rules that made it. */
export const rulePlugins: Digest[] = [];

/** What triage made of one trial. */
export interface Triaged {
  /** Of its task's files and trials. */
  inputs: Digest;
  stamp: string;
  suggestions: Suggestion[];
  diagnosis?: string;
  group?: Pick<FailureGroup, 'id' | 'title'>;
}

/** The part of the inputs that can be checked without reading a task or an archive. */
export function stampOf(trial: TrialSummary): string {
  return `${outcomeOf(trial)} ${trial.submission?.digest.slice(-16) ?? ''}`;
}

function fileOf(audit: Audit, task: string): string {
  return path.join(audit.paths.cache, 'triage', `${fileNameFor(task)}.json`);
}

/** By trial. A cache that is missing, damaged, or of another version or other rules is an empty one. */
export function readTriaged(audit: Audit, task: string): Map<string, Triaged> {
  try {
    const stored = JSON.parse(String(readOwn(fileOf(audit, task))));
    const current = stored.version === TRIAGE_VERSION && String(stored.plugins ?? []) === String(rulePlugins);
    const entries: [string, Triaged][] = current ? stored.trials : [];
    return new Map(entries.filter(([, triaged]) => Array.isArray(triaged.suggestions)));
  } catch {
    return new Map();
  }
}

export function writeTriaged(audit: Audit, task: string, trials: ReadonlyMap<string, Triaged>): void {
  const content = JSON.stringify({ version: TRIAGE_VERSION, plugins: rulePlugins, trials: [...trials] });
  writeAtomically(fileOf(audit, task), content, { flush: false });
}
