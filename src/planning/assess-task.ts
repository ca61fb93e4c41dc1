import type { Finding } from '../corrections/finding.js';
import type { TagBook } from '../review/tag-book.js';
import { withFullInputs } from '../running/receipts.js';
import type { Audit } from '../store/audit.js';
import { LoadedTask } from '../tasks/loaded-task.js';
import { assessPlanned, type Correction, failedCorrections } from './corrections.js';
import { lostModes } from './lost-modes.js';
import { planCorrections } from './plan.js';

/** Derives the state of a task's corrections from its findings and today's tags and receipts. Nothing is run. */
export async function assessTask(
  audit: Audit,
  task: string,
  findings: readonly Finding[],
  tags: TagBook,
): Promise<Correction[]> {
  // Read first, so that a damaged receipt stops the command.
  const stored = audit.receiptStore.receipts(task);
  try {
    const loaded = await LoadedTask.open(audit, task);
    const receipts = withFullInputs(audit, stored, loaded.environment?.request);
    const corrections = (await planCorrections(loaded, findings, tags, receipts)).map(assessPlanned);
    const warning = corrections.some(({ gate }) => gate) ? lostModes(loaded, receipts) : undefined;
    return corrections.map((one) => ({ ...one, loaded, warning }));
  } catch (error) {
    return failedCorrections(task, findings, error);
  }
}
