import type { TrialEvidence } from '../../evidence/trial.js';
import { Dialog } from '../parts/dialog.js';
import { Field, type FormValues, KeptForm } from '../parts/kept-form.js';
import { Badge, Pending } from '../parts/small.js';
import { useQuery } from '../state/client.js';
import { changeFinding } from '../state/findings.js';
import { adjust } from '../state/route.js';
import { saveTag } from '../state/tags.js';
import { type Drafting, forgetOnceSaved, useOwnOpinion } from '../trial/draft.js';

interface ChooserProps extends Drafting {
  view: TrialEvidence;
  onClose(): void;
}

function nameFrom(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words
    .filter((word) => !/^(the|an?|is|of|to|in|for)$/.test(word))
    .slice(0, 4)
    .join('-');
}

/** A trial that the reviewer has tagged is attached at once, and any other with its tag. */
export function FindingChooser({ view, draft, change, onClose }: ChooserProps) {
  const { value: findings, error } = useQuery('findings', { task: view.task });
  const own = useOwnOpinion(view.trial);
  const choose = (finding: string | undefined): void => {
    change({ finding });
    adjust({ finding: finding && `${view.task}/${finding}` });
    if (own?.tag && draft.tests.length === 0 && finding !== own.finding) {
      const quotes = draft.quotes.length > 0 ? draft.quotes : undefined;
      forgetOnceSaved(
        view.trial,
        saveTag({ trials: [view.trial], note: draft.note.trim(), quotes, finding: finding ?? '' }),
      );
    }
    onClose();
  };
  const create = async (fields: FormValues): Promise<void> => {
    const name = fields.name || nameFrom(fields.title ?? '');
    choose((await changeFinding('start', { ...fields, name, task: view.task }, `the draft ${name}`)).id);
  };
  const fields = ({
    title = '',
    kind = own?.tag === 'ambiguity' ? 'ambiguity' : 'defect',
    direction = view.outcome === 'pass' ? 'tighten' : 'loosen',
    explanation = draft.note,
    ...typed
  }: FormValues) => (
    <>
      <h3>Start a draft</h3>
      <Field label="The fault, in a sentence" name="title" value={title} />
      <Field label="Folder name" name="name" value={typed.name} placeholder={nameFrom(title)} />
      <Field label="Kind" name="kind" value={kind} options={['defect', 'ambiguity']} />
      <Field label="Direction" name="direction" value={direction} options={['loosen', 'tighten']} />
      <Field label="Explanation" name="explanation" value={explanation} rows={3} />
      {kind === 'ambiguity' && (
        <Field label="The sentence that is lacking" name="clarification" value={typed.clarification} placeholder="" />
      )}
    </>
  );
  // The dialog opens at once, so that what is typed next is never taken for keys.
  return (
    <Dialog title="Finding" onClose={onClose}>
      <KeptForm
        id={`start ${view.trial}`}
        fields={fields}
        onSubmit={create}
        button={(busy) => (
          <button type="submit" className="primary" disabled={busy}>
            Start the finding
          </button>
        )}
      />
      {error && <Pending error={error} />}
      <div className="choices">
        {!!findings?.length && <h3>Or attach the trial to</h3>}
        {findings?.map((finding) => (
          <button
            key={finding.id}
            type="button"
            aria-pressed={finding.id === draft.finding}
            onClick={() => choose(finding.id)}
          >
            <Badge word={finding.kind} /> <strong>{finding.id}</strong> {finding.title}
          </button>
        ))}
        {draft.finding && (
          <button type="button" onClick={() => choose(undefined)}>
            No finding
          </button>
        )}
      </div>
    </Dialog>
  );
}
