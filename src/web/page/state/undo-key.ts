import { restoreDraft } from '../trial/draft.js';
import { adjust, advance } from './route.js';
import { undo } from './tags.js';

/** Undoes the last action, and shows the trial that it was about. */
export async function undoAndShow(): Promise<void> {
  const undone = await undo();
  if (!undone) return;
  const route = new URLSearchParams(location.search);
  // The finding in view may have gone, or have its old name again.
  if (!undone.trials) return undone.renames ? adjust({ finding: undefined }) : undefined;
  if (undone.trials[0] && undone.written) restoreDraft(undone.trials[0], undone.written);
  if (!route.has('view') && !undone.trials.includes(route.get('trial') ?? '')) advance({ trial: undone.trials[0] });
}
