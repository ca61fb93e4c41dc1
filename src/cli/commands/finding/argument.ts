import { type Finding, findFinding } from '../../../corrections/finding.js';
import type { Audit } from '../../../store/audit.js';

export const findingArgument = {
  type: 'string',
  array: true,
  demandOption: true,
  default: undefined,
  describe: 'TASK/NAME, TASK NAME, or a NAME that only one task has',
} as const;

export function findingFrom(audit: Audit, words: readonly string[] = []): Finding {
  return findFinding(audit, words.join('/'));
}
