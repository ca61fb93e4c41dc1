import type { Trial } from '../audit/trial.js';
import { readDiagnosed } from '../review/diagnosed.js';
import type { FailureGroup, Suggestion, SuggestionEvidence } from '../review/suggestion.js';
import { readTriaged, stampOf, type Triaged, writeTriaged } from '../review/triage-cache.js';
import { byRule, resultOf } from '../review/triage-result.js';
import type { Audit } from '../store/audit.js';
import { namesMatching } from '../support/choose.js';
import { unique } from '../support/collections.js';
import { digestOf } from '../support/digest.js';
import { messageOf } from '../support/errors.js';
import { once } from '../support/on-first-use.js';
import { compareText } from '../support/text.js';
import { digestOfTree } from '../support/tree.js';
import { diagnosisOf } from './explanation/diagnosis.js';
import { groupOf } from './groups.js';
import type { TrialView } from './rule.js';
import { TaskReader } from './views.js';

export type { FailureGroup, RuleName, Suggestion, SuggestionEvidence } from '../review/suggestion.js';

export interface TriageResult {
  /** The likeliest to matter first. A trial may have several. */
  suggestions: Suggestion[];
  /** Every failure is in exactly one. The largest of a task come first. */
  groups: FailureGroup[];
  /** What could not be read. */
  warnings: string[];
}

export interface TriageOptions {
  /** Names or `*` patterns. All tasks by default. */
  tasks?: string[];
  /** Run the rules even where their inputs have not changed. */
  fresh?: boolean;
}

/** A command that finds all it needs in the cache never loads them. */
const loadRules = once(async () => (await import('./rules/index.js')).rules);

const KEPT = { evidence: 20, characters: 500 };

/** Runs the rules on every ingested trial, in the population or not. Nothing is executed, and nothing is tagged. */
export async function triage(audit: Audit, options: TriageOptions = {}): Promise<TriageResult> {
  const known = unique(audit.catalog.summaries().map(({ task }) => task)).sort(compareText);
  const tasks = options.tasks ? namesMatching(options.tasks, known, 'task with trials') : known;
  const results: TriageResult[] = [];
  for (const task of tasks) results.push(await triageTask(audit, task, options));
  return {
    suggestions: results.flatMap(({ suggestions }) => suggestions).sort(byRule),
    groups: results.flatMap(({ groups }) => groups),
    warnings: results.flatMap(({ warnings }) => warnings),
  };
}

export async function triageTask(
  audit: Audit,
  task: string,
  { fresh = false }: Pick<TriageOptions, 'fresh'> = {},
): Promise<TriageResult> {
  const warnings: string[] = [];
  const reader = await TaskReader.open(audit, task, (message) => warnings.push(message));
  const taskDigest = reader.opened ? digestOfTree(reader.opened.files) : '';
  const cached = readTriaged(audit, task);
  const triaged = new Map<string, Triaged>();
  const trials = reader.trials();
  // Rules compare a trial with the others of its task.
  const inputs = digestOf(
    taskDigest + trials.map((trial) => digestOf(JSON.stringify([trial, readDiagnosed(audit, trial)]))).join(),
  );
  for (const trial of trials) {
    const kept = cached.get(trial.id);
    if (!fresh && kept?.inputs === inputs) triaged.set(trial.id, kept);
    else {
      const warned = warnings.length;
      const found = await triageTrial(await reader.view(trial));
      // What could not be read is tried again next time.
      const text = JSON.stringify({ ...found, inputs: warnings.length > warned ? '' : inputs, stamp: stampOf(trial) });
      // A line cut from a log keeps the whole log in memory, and a copy does not.
      triaged.set(trial.id, kept && JSON.stringify(kept) === text ? kept : JSON.parse(text));
    }
  }
  if (triaged.size !== cached.size || [...triaged].some(([id, entry]) => cached.get(id) !== entry)) {
    try {
      writeTriaged(audit, task, triaged);
    } catch (error) {
      warnings.push(`The triage of ${task} could not be kept, so the queue will not use it: ${messageOf(error)}`);
    }
  }
  return { ...resultOf(task, triaged), warnings: unique(warnings) };
}

/** The rules' view of one trial, without the cache. */
export async function triageTrial(view: TrialView): Promise<Pick<Triaged, 'suggestions' | 'group' | 'diagnosis'>> {
  const rules = await loadRules();
  const suggestions: Suggestion[] = [];
  for (const rule of rules.filter(({ outcomes }) => outcomes.includes(view.outcome))) {
    const found = await rule.check(view);
    if (found) suggestions.push(suggestionOf(view.trial, { rule: rule.name, leans: rule.leans, ...found }));
  }
  suggestions.push(...(view.diagnosed?.suggestions ?? []));
  suggestions.sort(byRule);
  if (view.outcome !== 'fail') return { suggestions };
  return { suggestions, group: groupOf(view, suggestions), diagnosis: diagnosisOf(view, suggestions) };
}

function suggestionOf(
  trial: Trial,
  { rule, leans, summary, evidence }: Omit<Suggestion, 'trial' | 'task'>,
): Suggestion {
  const short = <T>(value: T): T | string =>
    typeof value === 'string' && value.length > KEPT.characters ? `${value.slice(0, KEPT.characters)}…` : value;
  const shortened = ({ file, line, test, expected, actual, text }: SuggestionEvidence): SuggestionEvidence =>
    Object.fromEntries(
      Object.entries({ file, line, test, expected: short(expected), actual: short(actual), text: short(text) }).filter(
        ([, value]) => value !== undefined,
      ),
    );
  const kept = evidence.slice(0, KEPT.evidence).map(shortened);
  const more = evidence.length > kept.length ? [{ text: `and ${evidence.length - kept.length} more` }] : [];
  return { trial: trial.id, task: trial.task, rule, leans, summary: short(summary), evidence: [...kept, ...more] };
}
