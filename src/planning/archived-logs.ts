import type { Trial } from '../audit/trial.js';
import { outcomeOf } from '../audit/trial.js';
import type { Finding } from '../corrections/finding.js';
import type { Audit } from '../store/audit.js';
import type { KeptResults } from '../store/kept-results.js';
import { groupBy } from '../support/collections.js';
import { readInside } from '../support/disk.js';
import { UserError } from '../support/errors.js';

/** `lost` if it was ingested and is gone, and undefined if there never was one. */
export type ArchivedLog = Buffer | 'lost' | undefined;

/** The verifier's log, followed by the messages of the failing tests. */
export function archivedLogOf(audit: Audit, trial: Trial): ArchivedLog {
  const messages = trial.failing?.flatMap(({ message }) => (message ? `\n${message}` : [])).join('');
  if (trial.files.log === undefined) return messages ? Buffer.from(messages) : undefined;
  try {
    const log = readInside(audit.rootOf(trial), trial.files.log);
    return log ? Buffer.concat([log, Buffer.from(messages ?? '')]) : 'lost';
  } catch (error) {
    if (error instanceof UserError) return 'lost';
    throw error;
  }
}

/** Leaves out a finding for many tasks where no failure can have its signature. If none can, it is kept once, to say so. */
export async function withoutIdleCopies(
  audit: Audit,
  findings: readonly Finding[],
  results?: KeptResults,
): Promise<Finding[]> {
  const isSeen = async ({ task, id, signature = '' }: Finding): Promise<boolean> => {
    const search = async (): Promise<boolean> =>
      audit.catalog.trialsOfTask(task).some((trial) => {
        const log = outcomeOf(trial) === 'fail' && archivedLogOf(audit, trial);
        return log === 'lost' || (Buffer.isBuffer(log) && log.includes(signature));
      });
    return results ? results.obtain(`signature ${task}/${id}`, signature, search) : search();
  };
  const shared = groupBy(
    findings.filter(({ tasks, signature }) => tasks && signature),
    ({ file }) => file,
  );
  const idle = new Set<Finding>();
  for (const copies of shared.values()) {
    const unseen: Finding[] = [];
    for (const copy of copies) if (!(await isSeen(copy))) unseen.push(copy);
    for (const copy of unseen.slice(unseen.length === copies.length ? 1 : 0)) idle.add(copy);
  }
  return findings.filter((finding) => !idle.has(finding));
}
