import { useEffect, useState } from 'react';
import type { SourceView } from '../../evidence/tests.js';
import { Patch } from '../parts/patch.js';
import { Badge, Failure, numbered, Pending } from '../parts/small.js';
import { useAttempt, useQuery } from '../state/client.js';
import { changeFinding } from '../state/findings.js';
import { useKeys } from '../state/keys.js';
import { adjust, useRoute } from '../state/route.js';
import { useStore } from '../state/store.js';
import { useVersion } from '../state/tags.js';
import { Editor, unsavedEdits } from './editor.js';
import { Effect } from './effect.js';
import { type LifeAction, LifeDialog } from './life.js';
import { GateResults } from './results.js';
import { latestRun, RunProgress, startRun } from './run.js';

interface FindingPanelProps {
  /** As `task/id`. */
  name: string;
  /** Where the editor opens. */
  source?: SourceView;
  /** False where the view has its own use for the keys. */
  keyed?: boolean;
}

export function FindingPanel({ name, source, keyed = true }: FindingPanelProps) {
  const unsaved = useStore(unsavedEdits)[name] !== undefined;
  const [editing, setEditing] = useState(unsaved);
  const [asking, setAsking] = useState<LifeAction>();
  const run = useStore(latestRun);
  const { value: finding, error } = useQuery('finding', { finding: name }, useVersion());
  const { busy, error: refusal, attempt } = useAttempt();
  const wanted = useRoute().edit;
  useEffect(() => {
    if (!wanted) return;
    setEditing(true);
    adjust({ edit: undefined });
  }, [wanted]);
  const canRun = !!finding && !run?.running && !unsaved && finding.state !== 'no-steps';
  const canAccept = finding?.status === 'draft' && finding.state !== 'rejected' && !unsaved;
  const rerun = (): void => void startRun('run', { task: finding?.task });
  useKeys({
    e: () => setEditing(true),
    g: canRun && rerun,
    y: keyed && canAccept && (() => setAsking('accept')),
  });
  const editor = editing && <Editor finding={name} source={source} onClose={() => setEditing(false)} />;
  // An unsaved edit can still be copied or discarded when its finding has gone.
  if (!finding)
    return (
      <>
        <Pending error={error} />
        {error && unsaved && editor}
      </>
    );

  const { task, title, kind, direction, status, state, explanation, clarification, diff, steps, typos } = finding;
  const ask = (action: LifeAction, label: string) => (
    <button type="button" disabled={unsaved} onClick={() => setAsking(action)}>
      {label}
    </button>
  );
  const remove = (step: number): void =>
    attempt(() =>
      changeFinding('unstep', { finding: name, step, seen: finding.digest }, `the removal of step ${step} of ${name}`),
    );
  // A long diff would hide the results, so it comes first only while it is being made.
  const patch = diff && <Patch key={diff} patch={diff} />;
  const remarks = typos.length > 0 ? [] : [...finding.problems, ...(state === 'verified' ? finding.notes : [])];
  return (
    <div className="finding">
      <h3>{title}</h3>
      <p>
        <Badge word={kind} /> <Badge word={direction} /> <Badge word={status} /> <Badge word={state} />{' '}
        <span className="quiet">{finding.file}</span>
      </p>
      {finding.draftedBy && <p className="quiet">Drafted by a model ({finding.draftedBy}).</p>}
      {explanation && <p className="prose">{explanation}</p>}
      {clarification && <p className="prose">The instruction lacks: {clarification}</p>}
      <div className="controls wrapping">
        <button type="button" disabled={editing} onClick={() => setEditing(true)}>
          Edit the test <kbd>e</kbd>
        </button>
        <button type="button" disabled={!canRun} onClick={rerun}>
          Run <kbd>g</kbd>
        </button>
        {canAccept && (
          <button type="button" onClick={() => setAsking('accept')}>
            Accept the draft… {keyed && <kbd>y</kbd>}
          </button>
        )}
        {status === 'accepted' && ask('withdraw', 'Withdraw…')}
        {ask('set', 'Fields…')}
        {ask('control', 'Control…')}
        {ask('rename', 'Rename…')}
        {ask('delete', 'Delete…')}
      </div>
      <Failure error={refusal} />
      {editor}
      {typos.map((typo) => (
        <Failure key={typo} error={typo} />
      ))}
      {run && !run.trial && (run.running || run.task === task) && <RunProgress status={run} />}
      {!(run?.running && !run.trial) &&
        remarks.map((remark) => (
          <p key={remark} className={state === 'rejected' ? 'error' : 'warning'}>
            {remark}
          </p>
        ))}
      {editing && patch}
      <Effect finding={finding} />
      <GateResults finding={finding} />
      {numbered(steps, 1).map(([number, step]) => (
        <p key={number} className="quiet">
          Step {number}: {step}{' '}
          <button
            type="button"
            className="more"
            disabled={busy || unsaved}
            onClick={(event) => event.detail < 2 && remove(number)}
          >
            Remove step {number}
          </button>
        </p>
      ))}
      {!editing && patch}
      {asking && <LifeDialog finding={finding} action={asking} onClose={() => setAsking(undefined)} />}
    </div>
  );
}
