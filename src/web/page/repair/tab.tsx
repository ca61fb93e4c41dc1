import { useState } from 'react';
import type { SourceView } from '../../evidence/tests.js';
import type { TrialEvidence } from '../../evidence/trial.js';
import { Pending, Scroller } from '../parts/small.js';
import { useQuery } from '../state/client.js';
import { useKeys } from '../state/keys.js';
import { adjust, useRoute } from '../state/route.js';
import { useStore } from '../state/store.js';
import { announce, useVersion } from '../state/tags.js';
import type { Drafting } from '../trial/draft.js';
import { FindingChooser } from './chooser.js';
import { unsavedEdits } from './editor.js';
import { FindingPanel } from './finding.js';
import { latestRun, RunProgress, startRun } from './run.js';

const EXPERIMENTS = [
  ['t', 'try', 'Try'],
  ['i', 'diagnose', 'Diagnose'],
  ['w', 'answer', 'Accept this answer too'],
] as const;

/** From any tab. What they find appears in the repair tab. */
export function experimentKeys(trial: string, finding?: string): Record<string, () => void> {
  const start = (kind: string): void => {
    adjust({ tab: 'repair' });
    if (kind === 'try' && finding && unsavedEdits.value[finding])
      return void announce('Not tried: save your edit first, or discard it.');
    startRun('experiment', { kind, trial, finding: kind === 'try' ? finding : undefined });
  };
  return Object.fromEntries(EXPERIMENTS.map(([key, kind]) => [key, () => start(kind)]));
}

export function RepairTab({ view, draft, change, source }: Drafting & { view: TrialEvidence; source?: SourceView }) {
  const route = useRoute();
  const version = useVersion();
  const run = useStore(latestRun);
  const [starting, setStarting] = useState(false);
  const { value: findings, error } = useQuery('findings', { task: view.task }, version);
  const standing = useQuery('standing', { trial: view.trial }, version).value ?? [];
  const names = findings?.map(({ id }) => `${view.task}/${id}`) ?? [];
  // One that was asked for is never replaced by another, even before the list has it.
  const asked = route.finding?.startsWith(`${view.task}/`) ? route.finding : undefined;
  const shown = asked ?? names.find((name) => name === `${view.task}/${draft.finding}`) ?? names[0];
  const experiments = experimentKeys(view.trial, shown);
  useKeys({ t: experiments.t });
  if (!findings && !shown) return <Pending error={error} />;
  return (
    <>
      <div className="bar wrapping">
        {names.map((name) => (
          <button key={name} type="button" aria-pressed={name === shown} onClick={() => adjust({ finding: name })}>
            {name.slice(view.task.length + 1)}
          </button>
        ))}
        <button type="button" onClick={() => setStarting(true)}>
          New finding
        </button>
        {EXPERIMENTS.map(([key, , label]) => (
          <button key={key} type="button" disabled={run?.running} onClick={experiments[key]}>
            {label} <kbd>{key}</kbd>
          </button>
        ))}
      </div>
      <Scroller label="Repair" className="padded">
        {run?.trial && (run.running || run.trial === view.trial) && <RunProgress status={run} />}
        {shown ? (
          <FindingPanel key={shown} name={shown} source={source} />
        ) : (
          <p className="empty">This task has no finding. Start one to edit its tests.</p>
        )}
        {standing.map(({ metric, archived, corrected, why }) => (
          <p key={metric} className="quiet">
            This trial{standing.length > 1 && ` (${metric})`}: archived {archived}, corrected {corrected}; {why}.
          </p>
        ))}
      </Scroller>
      {starting && <FindingChooser {...{ view, draft, change }} onClose={() => setStarting(false)} />}
    </>
  );
}
