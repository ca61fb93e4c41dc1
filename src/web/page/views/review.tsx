import { useDeferredValue, useEffect, useMemo } from 'react';
import { Failure, numeral, Pending } from '../parts/small.js';
import { arrange, arrangePasses, isReviewed, matcherOf, type QueueEntry } from '../queue/arrange.js';
import { Filters } from '../queue/filters.js';
import { QueueList } from '../queue/list.js';
import { useQuery } from '../state/client.js';
import { useKeys } from '../state/keys.js';
import { adjust, advance, FILTERS, useRoute } from '../state/route.js';
import { useSession } from '../state/session.js';
import { useTags } from '../state/tags.js';
import { useTrial } from '../state/trials.js';
import { TrialScreen } from '../trial/screen.js';

export function ReviewView() {
  const route = useRoute();
  const { marks, saving, tasksToTriage } = useTags();
  const { entries, listed, sample, isOrdering } = useEntries();
  const isDue = (entry: QueueEntry): boolean =>
    !isReviewed(entry, marks.get(entry.id), route) && !saving.some(({ trials }) => trials.includes(entry.id));
  const trial = route.trial ?? (entries.find(isDue) ?? entries[0])?.id;
  const place = useMemo(() => entries.findIndex(({ id }) => id === trial), [entries, trial]);
  const current = entries[place];
  const alike = current?.group;
  const group = useMemo(
    () => (alike ? entries.filter(({ group }) => group === alike).map(({ id }) => id) : []),
    [entries, alike],
  );
  const below = (fits: (entry: QueueEntry) => boolean): QueueEntry | undefined => {
    for (let index = place + 1; index < entries.length; index++)
      if (fits(entries[index] as QueueEntry)) return entries[index];
    return undefined;
  };

  /** The next trial that is due, from the top again if need be. In a list that is all reviewed, simply the next. */
  const nextAfter = (judged: string[]): string | undefined => {
    const isOther = ({ id }: QueueEntry): boolean => !judged.includes(id);
    if (current && isReviewed(current, marks.get(current.id), route)) return below(isOther)?.id;
    const fits = (entry: QueueEntry): boolean => isOther(entry) && isDue(entry);
    return (below(fits) ?? entries.find(fits))?.id;
  };
  const open = (id: string | undefined): void => void (id && advance({ trial: id, finding: undefined }));
  const otherTask = ({ task }: QueueEntry): boolean => task !== current?.task;
  const [next, previous, nextTask] = [entries[place + 1]?.id, entries[place - 1]?.id, below(otherTask)?.id];
  const due = trial && nextAfter([trial]);
  // Two ahead, since the server answers nothing while a slow disk takes a tag.
  const { value, error } = useTrial(trial, [due, next, nextTask, trial && due && nextAfter([trial, due]), previous]);
  useEffect(() => {
    if (trial && !route.trial) adjust({ trial });
  }, [trial, route.trial]);
  useEffect(() => {
    if (current) listed.add(current.id);
  }, [listed, current]);

  const startOfTask = (entry?: QueueEntry): string | undefined => entries.find(({ task }) => task === entry?.task)?.id;
  useKeys({
    j: () => open(next),
    k: () => open(previous),
    J: () => open(nextTask),
    K: () => open(startOfTask(entries.slice(0, Math.max(0, place)).findLast(otherTask))),
  });

  const { sample: drawn } = route;
  const reviewed = useMemo(
    () => entries.filter((entry) => isReviewed(entry, marks.get(entry.id), { sample: drawn })).length,
    [entries, marks, drawn],
  );
  return (
    <div className="review">
      <aside className="queue" aria-label="Queue">
        <Filters />
        <div className="progress">
          <progress aria-label="Reviewed" value={reviewed} max={entries.length || 1} />
          <span>
            {numeral(reviewed)} of {numeral(entries.length)} reviewed
          </span>
        </div>
        <Failure error={sample.error} />
        <QueueList entries={entries} current={trial} />
        {(tasksToTriage > 0 || isOrdering) && (
          <p className="footnote">Grouping failures; tasks left: {tasksToTriage}</p>
        )}
      </aside>
      <main className="screen" data-trial={value?.trial}>
        {value ? (
          <TrialScreen key={value.trial} {...{ view: value, group }} onJudged={(ids) => open(nextAfter(ids))} />
        ) : trial ? (
          <Pending error={error} />
        ) : (
          <p className="empty">
            {sample.value?.length === 0 ? 'No other reviewer has tagged a trial yet.' : 'No trial fits these filters.'}
          </p>
        )}
      </main>
    </div>
  );
}

/** A trial that was opened stays listed until the filters change, so that tagging it does not lose the place. */
function useEntries() {
  const { byTask } = useSession();
  const { marks, triaged: latest } = useTags();
  // Ordering tens of thousands anew, whenever triage has ended a task, gives way to a key press.
  const triaged = useDeferredValue(latest);
  const route = useRoute();
  const filters = JSON.stringify(Object.fromEntries(FILTERS.map((name) => [name, route[name]])));
  const sample = useQuery('sample', route.sample ? { size: route.sample, seed: route.seed } : null);
  const inMessages = useQuery('search', route.search ? { words: route.search } : null).value;
  const all = useMemo(() => arrange(byTask, triaged), [byTask, triaged]);
  const { listed, wanted } = useMemo(() => ({ listed: new Set<string>(), wanted: JSON.parse(filters) }), [filters]);
  const relevantMarks = route.tag || route.reviewer || route.search ? marks : undefined;
  const entries = useMemo(() => {
    const matches = matcherOf(wanted, relevantMarks ?? new Map(), inMessages);
    const drawn = wanted.sample && new Set(sample.value);
    const fitting = all.filter((entry) => (!drawn || drawn.has(entry.id)) && (listed.has(entry.id) || matches(entry)));
    return wanted.outcome === 'pass' ? arrangePasses(fitting) : fitting;
  }, [all, wanted, listed, relevantMarks, sample.value, inMessages]);
  return { entries, listed, sample, isOrdering: triaged !== latest };
}
