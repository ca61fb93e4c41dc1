import type { ReactNode } from 'react';
import type { FindingView } from '../../repair.js';
import { Dialog } from '../parts/dialog.js';
import { Field, type FormValues, KeptForm } from '../parts/kept-form.js';
import { useQuery } from '../state/client.js';
import { changeFinding } from '../state/findings.js';
import { adjust } from '../state/route.js';
import { useSession } from '../state/session.js';
import { useVersion } from '../state/tags.js';
import { followFinding } from '../trial/draft.js';
import { Consequences } from './effect.js';

export type LifeAction = 'accept' | 'withdraw' | 'delete' | 'rename' | 'set' | 'control';

interface LifeProps {
  finding: FindingView;
  action: LifeAction;
  onClose(): void;
}

const WORDS: Record<LifeAction, [button: string, done: string]> = {
  accept: ['Accept', 'the acceptance'],
  withdraw: ['Withdraw', 'the withdrawal'],
  delete: ['Delete', 'the deletion'],
  rename: ['Rename', 'the new name'],
  set: ['Save the fields', 'the fields'],
  control: ['Add the control', 'a control'],
};

/** Asks before a finding changes, and shows the effect of whatever would move a score. */
export function LifeDialog({ finding, action, onClose }: LifeProps) {
  const name = `${finding.task}/${finding.id}`;
  const trials = useSession().byTask.get(finding.task) ?? [];
  const weighed = action === 'accept' || (['withdraw', 'delete'].includes(action) && finding.status === 'accepted');
  const effect = useQuery('preview', weighed ? { finding: name, of: action } : null, useVersion());
  const [button, done] = WORDS[action];
  const submit = async (all: FormValues, changed: FormValues): Promise<void> => {
    // Of the fields, only those that the reviewer changed are sent, so that an edit on disk meanwhile is kept.
    const body = action === 'set' ? changed : action === 'accept' ? { seen: finding.digest } : all;
    await changeFinding(action, { finding: name, ...body }, `${done} of ${name}`);
    onClose();
    if (action !== 'rename' && action !== 'delete') return;
    followFinding(
      trials.map((trial) => trial.id),
      finding.id,
      all.name,
    );
    adjust({ finding: all.name && `${finding.task}/${all.name}` });
  };
  const fields = (changed: FormValues, now = { ...finding, ...changed }): Partial<Record<LifeAction, ReactNode>> => ({
    delete: <p>Its folder goes, with its steps and controls. The tags that name it stay.</p>,
    rename: <Field label="New name" name="name" value={changed.name ?? finding.id} />,
    set: (
      <>
        <Field label="The fault, in a sentence" name="title" value={now.title} />
        <Field label="Kind" name="kind" value={now.kind} options={['defect', 'ambiguity']} />
        <Field label="Direction" name="direction" value={now.direction} options={['loosen', 'tighten']} />
        <Field label="Explanation" name="explanation" value={now.explanation} rows={4} />
        <Field label="The sentence that is lacking" name="clarification" value={now.clarification} rows={2} />
      </>
    ),
    control: (
      <>
        <Field label="The submission of" name="trial" value={changed.trial} options={trials.map(({ id }) => id)} />
        <Field label="Its role" name="role" value={changed.role} options={['must-fail', 'must-pass']} />
      </>
    ),
  });
  const isReady = !weighed || effect.value || (effect.error && action !== 'accept');
  return (
    <Dialog title={`${button}: ${name}`} onClose={onClose}>
      <KeptForm
        id={`${action} ${name}`}
        onSubmit={submit}
        fields={(changed) => (
          <>
            {fields(changed)[action]}
            {weighed && <Consequences {...effect} />}
          </>
        )}
        button={(busy) =>
          isReady && (
            <button type="submit" className="primary" disabled={busy} ref={weighed ? focus : undefined}>
              {button}
            </button>
          )
        }
      />
    </Dialog>
  );
}

const focus = (element: HTMLElement | null): void => element?.focus();
