import type { RunStatus } from '../../background-rerun.js';
import type { RunView } from '../../repair.js';
import { count, Failure, Link, numbered, Table } from '../parts/small.js';
import { Text } from '../parts/text.js';
import { act, ask } from '../state/client.js';
import { adjust, useRoute } from '../state/route.js';
import { Store } from '../state/store.js';
import { announce, findingsChanged } from '../state/tags.js';
import { readAgain } from '../state/trials.js';
import { remember } from '../state/undo.js';
import { inEditor } from './editor.js';

const POLL_MS = 400;
const DOING = { try: 'Trying', diagnose: 'Diagnosing', answer: 'Drafting from' };

/** The server's latest rerun or experiment. */
export const latestRun = new Store<RunStatus | undefined>(undefined);

/** When the run that this tab started began. Only that tab can undo its draft. */
let ownRun: number | undefined;

/** Follows it to its end, whichever page started it. */
export async function followRun(): Promise<void> {
  const known = latestRun.value;
  const status = await ask('run').then(
    (answer) => answer.status,
    (error) => known && { ...known, activity: error.message },
  );
  if (known || status?.running) latestRun.set(status);
  if (status?.running) return void setTimeout(followRun, POLL_MS);
  if (!known) return;
  const { trial, finding, reversal } = status ?? {};
  if (reversal && status?.began === ownRun)
    remember({ label: `the draft ${finding}`, action: 'restore', body: reversal, renames: reversal.was === 'absent' });
  ownRun = undefined;
  if (trial) readAgain(trial);
  findingsChanged();
  const inView = new URLSearchParams(location.search).get('trial');
  // An open editor must not be swapped for another finding's under the reviewer's hands.
  if (finding && trial === inView && !inEditor.value) adjust({ finding });
}

export async function startRun(action: 'run' | 'experiment', body: object): Promise<void> {
  try {
    latestRun.set(await act(action, body));
    ownRun = latestRun.value?.began;
    setTimeout(followRun, POLL_MS);
  } catch (error) {
    announce((error as Error).message);
  }
}

export function LogLink({ log, children }: { log?: string; children: string }) {
  const route = useRoute();
  return log ? <Link to={{ ...route, log }}>{children}</Link> : <span>{children}</span>;
}

export function RunLinks({ runs }: { runs: RunView[] }) {
  return (
    <span className="run-links">
      {runs.map(({ id, role, hasLog }) => (
        <LogLink key={id} log={hasLog ? id : undefined}>
          {role}
        </LogLink>
      ))}
    </span>
  );
}

export function RunProgress({ status }: { status: RunStatus }) {
  const { task, trial, kind, began, running, done, total, secondsLeft, activity, results, problems, report } = status;
  const left = secondsLeft ? `, about ${Math.ceil(secondsLeft)} s left` : '';
  const rows = results.map(({ subject, id, role, hasLog, result, seconds }) => [
    subject,
    <LogLink key="log" log={hasLog ? id : undefined}>
      {role}
    </LogLink>,
    result,
    seconds.toFixed(1),
  ]);
  // An experiment chooses each run by the last one, so it has no total.
  const progress = kind
    ? `${DOING[kind]} ${trial}: run ${results.length + 1}, ${Math.round((Date.now() - began) / 1000)} s so far`
    : `${task}: ${done} of ${total}${left}`;
  return (
    <div className="run">
      <div className="progress">
        {running && <progress aria-label="Runs" value={trial ? undefined : done} max={total || 1} />}
        <output>{running ? (activity ?? progress) : !trial && `${count(results.length, 'run')} made.`}</output>
        {running && (
          <button type="button" onClick={() => act('stop', {}).catch((error) => announce(error.message))}>
            Stop
          </button>
        )}
      </div>
      {problems.map((problem) => (
        <Failure key={problem} error={problem} />
      ))}
      {numbered(report ?? []).map(([index, line]) => (
        <p key={index} className="prose">
          <Text>{line}</Text>
        </p>
      ))}
      {status.log && <LogLink log={status.log}>The experiment's log</LogLink>}
      {rows.length > 0 && (
        <details open={running}>
          <summary>Each run</summary>
          <Table
            caption="The latest first"
            head={['Submission', 'Run', 'Result', 'Seconds']}
            textColumns={3}
            rows={rows.toReversed()}
          />
        </details>
      )}
    </div>
  );
}
