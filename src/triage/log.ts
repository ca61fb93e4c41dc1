import type { SuggestionEvidence } from '../review/suggestion.js';
import type { TrialView } from './rule.js';

const READ = { lines: 3, characters: 1000 };

/** The first few lines of the verifier's log that match. */
export function linesMatching({ trial, log }: TrialView, pattern: RegExp): SuggestionEvidence[] {
  const found: SuggestionEvidence[] = [];
  for (const [index, line] of log().split('\n').entries()) {
    const text = line.slice(0, READ.characters).trim();
    if (pattern.test(text) && found.push({ file: trial.files.log, line: index + 1, text }) === READ.lines) break;
  }
  return found;
}
