import { rulePlugins } from '../review/triage-cache.js';
import type { Audit } from '../store/audit.js';
import { KeptResults } from '../store/kept-results.js';
import { areUnchanged, withIdentified } from '../tasks/identify.js';
import { deriveScoreState, type ScoreState } from './state.js';

/** Findings and tags that the caller has read, with a stamp of their files. */
export type StoredJudgements = Pick<ScoreState, 'findings' | 'tags'> & { revision: string };

/** An answer about the whole audit. It is not worked out again while nothing at all has changed. */
export async function keptAnswer<T>(
  audit: Audit,
  name: string,
  answer: (state: ScoreState) => T,
  stored?: StoredJudgements,
): Promise<T> {
  const { value } = await new KeptResults(audit).obtain(
    `answer ${name}`,
    [audit.editedSources, rulePlugins, stored?.revision],
    () => withIdentified(async () => answer(await deriveScoreState(audit, { stored }))),
    ({ identified }) => areUnchanged(audit, identified),
  );
  return value;
}
