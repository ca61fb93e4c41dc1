/** What failed at one checkpoint. Anything that it names alike at the next is the same failure. */
export interface Failures {
  checkpoint: string;
  causes: readonly string[];
}

/**
 * For each checkpoint in order that fails nothing new, the earlier one where the last of its failures began. That one
 * has them all, so a reviewer who has read it has seen them. A failure that was mended and came back begins anew.
 */
export function beginnings(checkpoints: readonly Failures[]): (string | undefined)[] {
  let began = new Map<string, number>();
  return checkpoints.map(({ causes }, index) => {
    began = new Map(causes.map((cause) => [cause, began.get(cause) ?? index]));
    const latest = [...began.values()].reduce((last, at) => Math.max(last, at), -1);
    return latest < index ? checkpoints[latest]?.checkpoint : undefined;
  });
}
