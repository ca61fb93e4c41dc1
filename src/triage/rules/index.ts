import type { Rule } from '../rule.js';
import { applyFailed } from './apply-failed.js';
import { emptySubmission } from './empty-submission.js';
import { idMismatch } from './id-mismatch.js';
import { nameCollision } from './name-collision.js';
import { nearMiss, partialNearMiss } from './near-miss.js';
import { overwrittenFile } from './overwritten-file.js';

export const rules: readonly Rule[] = [
  nameCollision,
  overwrittenFile,
  idMismatch,
  nearMiss,
  partialNearMiss,
  applyFailed,
  emptySubmission,
];
