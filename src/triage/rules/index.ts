import type { Rule } from '../rule.js';
import { applyFailed } from './apply-failed.js';
import { emptySubmission } from './empty-submission.js';
import { idMismatch } from './id-mismatch.js';
import { infrastructure } from './infrastructure.js';
import { nameCollision } from './name-collision.js';
import { nearMiss, partialNearMiss } from './near-miss.js';
import { overwrittenFile } from './overwritten-file.js';
import { tampering } from './tampering.js';
import { truncated } from './truncated.js';
import { unstatedWording } from './unstated-wording.js';
import { vacuousPass } from './vacuous-pass.js';

export const rules: readonly Rule[] = [
  nameCollision,
  overwrittenFile,
  idMismatch,
  nearMiss,
  unstatedWording,
  tampering,
  vacuousPass,
  partialNearMiss,
  infrastructure,
  applyFailed,
  truncated,
  emptySubmission,
];
