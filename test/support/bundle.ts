import { BundleFolder } from '../../src/publish/bundle/folder.js';
import { type BundleOptions, bundlePartOf } from '../../src/publish/bundle/part.js';
import { bundledTasks, finishBundle } from '../../src/publish/bundle/write.js';
import { scoresOf } from '../../src/scoring/score.js';
import type { AuditState } from '../../src/scoring/state.js';
import type { Audit } from '../../src/store/audit.js';

/** A bundle without its report, written as one part. */
export function writeBundle(audit: Audit, state: AuditState, place: string, options: BundleOptions = {}) {
  const folder = new BundleFolder(place);
  const part = bundlePartOf(audit, state, [...bundledTasks(state)], folder, options);
  return finishBundle(audit, state, scoresOf(audit, state), folder, [part]);
}
