import { Link, Pending, TrialLink } from '../parts/small.js';
import { inEditor, unsavedEdits } from '../repair/editor.js';
import { useLeaveWarning } from '../state/keys.js';
import { useRoute } from '../state/route.js';
import { useSession } from '../state/session.js';
import { useStore } from '../state/store.js';
import { describe, dismiss, failedSaves, saveTag, useTags } from '../state/tags.js';
import { discardDraft, useUnsavedNotes } from '../trial/draft.js';

/** What is wrong, and all that was written and is not on disk. */
export function Alerts() {
  const { warnings, byId } = useSession();
  const { saving, problem } = useTags();
  const route = useRoute();
  const failed = useStore(failedSaves);
  const edits = Object.keys(useStore(unsavedEdits));
  const notes = useUnsavedNotes();
  useLeaveWarning(failed.length + saving.length + edits.length + notes.length > 0);
  const edited = useStore(inEditor);
  return (
    <section className="alerts" aria-label="Problems">
      {warnings.map((warning) => (
        <p key={warning} className="warning">
          {warning}
        </p>
      ))}
      {problem && <Pending error={problem} />}
      {failed.map((failure) => (
        <p key={JSON.stringify(failure.tagging)} className="error" role="alert">
          <strong>Not saved:</strong> {describe(failure.tagging)}. {failure.error}{' '}
          <button type="button" disabled={saving.includes(failure.tagging)} onClick={() => saveTag(failure.tagging)}>
            Try again
          </button>{' '}
          <button type="button" onClick={() => dismiss(failure)}>
            Dismiss
          </button>
        </p>
      ))}
      {notes
        .filter((trial) => trial !== route.trial)
        .map((trial) => (
          <p key={trial} className="warning">
            What you wrote or quoted on <TrialLink trial={trial} task={byId.get(trial)?.task} /> is not saved yet.{' '}
            <button type="button" onClick={() => discardDraft(trial)}>
              Discard it
            </button>
          </p>
        ))}
      {edits
        .filter((finding) => finding !== edited)
        .map((finding) => (
          <p key={finding} className="warning">
            Your edit for <Link to={{ view: 'scores', finding }}>{finding}</Link> is not saved yet.
          </p>
        ))}
    </section>
  );
}
