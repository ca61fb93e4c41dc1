import { isDeepStrictEqual } from 'node:util';
import { removeControl } from '../corrections/control-writer.js';
import { type Finding, findFinding, nameOf, setFinding } from '../corrections/finding.js';
import { deleteFinding, renameFinding, restoreFinding } from '../corrections/finding-life.js';
import type { Audit } from '../store/audit.js';
import { digestOfValue } from '../support/digest.js';
import { UserError } from '../support/errors.js';

const CHANGEABLE = ['title', 'kind', 'direction', 'status', 'explanation', 'clarification', 'steps'] as const;

/** How to take back one change of a finding. The page keeps it, so it outlives a restart of the server. */
export interface FindingReversal {
  finding: string;
  /** It was made or deleted. */
  was?: 'absent' | 'present';
  /** Its earlier name. */
  name?: string;
  /** The control that was added. */
  control?: string;
  /** The fields that changed, on either side of the change. A field that had no value is absent. */
  before?: object;
  after?: object;
}

export function digestOfFields(finding: Finding): string {
  return digestOfValue(CHANGEABLE.map((key) => finding[key] ?? null));
}

/** Another tab, a command or an agent may have changed it since the page last showed it. */
export function checkSeen(finding: Finding, seen: string | undefined): void {
  if (seen !== undefined && seen !== digestOfFields(finding))
    throw new UserError(`${nameOf(finding)} has changed since it was shown, so nothing was done. Look at it again.`);
}

export function reversible(
  finding: Pick<Finding, 'task' | 'id'>,
  how: Omit<FindingReversal, 'finding'>,
): { reversal: FindingReversal } {
  return { reversal: { finding: nameOf(finding), ...how } };
}

export function fieldsChanged(before: Finding, after: Finding): { reversal: FindingReversal } {
  const keys = CHANGEABLE.filter((key) => !isSame(before[key], after[key]));
  const picked = (finding: Finding): object => Object.fromEntries(keys.map((key) => [key, finding[key]]));
  return reversible(after, { before: picked(before), after: picked(after) });
}

/** Tables that were read from TOML and from JSON may have different prototypes. */
function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(structuredClone(a), structuredClone(b));
}

export function reverse(
  audit: Audit,
  { finding: called, was, name, control, before = {}, after = {} }: FindingReversal,
): void {
  if (was === 'present') return void restoreFinding(audit, called);
  const finding = findFinding(audit, called);
  if (control) return void removeControl(finding, control);
  if (name) return void renameFinding(audit, finding, name);
  const changedSince = new UserError(`${called} has been changed elsewhere since. It is left as it is.`);
  if (was === 'absent') {
    if (!isSame(finding.steps, Reflect.get(after, 'steps') ?? []) || finding.status !== 'draft') throw changedSince;
    return void deleteFinding(finding);
  }
  const keys = CHANGEABLE.filter((key) => key in before || key in after);
  if (keys.some((key) => !isSame(finding[key], Reflect.get(after, key)))) throw changedSince;
  const earlier = keys.map((key) => [key, isSame(Reflect.get(before, key), []) ? undefined : Reflect.get(before, key)]);
  setFinding(finding, Object.fromEntries(earlier));
}
