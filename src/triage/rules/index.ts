import type { Rule } from '../rule.js';
import { applyFailed } from './apply-failed.js';
import { emptySubmission } from './empty-submission.js';
import { nearMiss, partialNearMiss } from './near-miss.js';

export const rules: readonly Rule[] = [nearMiss, partialNearMiss, applyFailed, emptySubmission];
