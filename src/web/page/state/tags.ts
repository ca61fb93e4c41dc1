import type { Annotation, Mark, Opinion, Saved, Tagging, Voiding } from '../../marks.js';
import type { TaskGroups } from '../../triage.js';
import { act, ask } from './client.js';
import { keptStore, Store, useStore } from './store.js';
import { type Reversal, remember, reversals } from './undo.js';

/** What one key press records. */
export type Judging = Tagging | Voiding | Annotation;

export interface FailedSave {
  tagging: Judging;
  error: string;
}

export interface TagsState {
  loaded: boolean;
  revision?: string;
  /** Changes with the findings and receipts on disk. */
  findings?: string;
  /** How often this page has changed them. */
  edits: number;
  /** Only the marks that the server has confirmed as saved. */
  marks: ReadonlyMap<string, Mark>;
  triaged: readonly TaskGroups[];
  tasksToTriage: number;
  saving: readonly Judging[];
  /** What was last done, in a few words. */
  notice: string;
  /** Why the page may be out of date. */
  problem?: string;
}

const store = new Store<TagsState>({
  loaded: false,
  edits: 0,
  marks: new Map(),
  triaged: [],
  tasksToTriage: 0,
  saving: [],
  notice: '',
});
export const failedSaves = keptStore<FailedSave[]>('failed', []);
/** The saves that are under way, for a reload to find. */
const unanswered = keptStore<readonly Judging[]>('saving', []);
let turn: Promise<unknown> = Promise.resolve();

function update(change: Partial<TagsState>): void {
  store.set({ ...store.value, ...change });
  if (change.saving) unanswered.set(change.saving);
}

export function useTags(): TagsState {
  return useStore(store);
}

/** Changes whenever a finding's state or a score may have. */
export function useVersion(): string {
  const { revision, findings, edits } = useTags();
  return `${revision} ${findings} ${edits}`;
}

export function findingsChanged(notice = store.value.notice): void {
  update({ edits: store.value.edits + 1, notice });
}

/** One exchange at a time, so that an undo follows its tag and an old answer never overwrites a new one. */
export function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  const result = turn.then(work);
  turn = result.catch(() => {});
  return result;
}

export function announce(notice: string): void {
  update({ notice });
}

/** Call it in its turn. */
export async function refresh(): Promise<void> {
  const known = store.value;
  const { revision, findings, marks, triaged, tasksToTriage } = await ask('changes', {
    revision: known.revision,
    findings: known.findings,
    triaged: known.triaged.length,
  });
  const isSame = findings === known.findings && tasksToTriage === known.tasksToTriage;
  if (!marks && triaged.length === 0 && isSame && !known.problem) return;
  update({
    ...{ loaded: true, revision, findings, tasksToTriage, problem: undefined },
    marks: marks ? new Map(marks.map((mark) => [mark.trial, mark])) : known.marks,
    triaged: triaged.length > 0 ? [...known.triaged, ...triaged] : known.triaged,
  });
}

/** Polls for changes made by other reviewers, by commands and by triage. Call it once, when the page has loaded. */
export async function follow(): Promise<void> {
  const error = 'The page was reloaded before the server answered.';
  failedSaves.set([...failedSaves.value, ...unanswered.value.map((tagging) => ({ tagging, error }))]);
  unanswered.set([]);
  const look = () => inTurn(refresh).catch((error) => update({ problem: error.message }));
  // A tab in the background may be woken only once a minute, and a tag given in it would replace a note unseen.
  addEventListener('focus', look);
  for (;;) {
    await look();
    await new Promise((resolve) => setTimeout(resolve, store.value.tasksToTriage > 0 ? 1000 : 2500));
  }
}

function absorb({ from, to, marks }: Saved, notice: string): void {
  const { revision, marks: earlier } = store.value;
  const merged = new Map(earlier);
  for (const mark of marks) merged.set(mark.trial, mark);
  update({ marks: merged, notice, revision: from === revision ? to : revision });
}

function subjectOf({ trials, tests }: Pick<Tagging, 'trials' | 'tests'>): string {
  const some = tests ? `${tests.length} ${tests.length === 1 ? 'test' : 'tests'} of ` : '';
  return some + (trials.length === 1 ? trials[0] : `${trials.length} trials`);
}

export function describe(judging: Judging): string {
  if ('tag' in judging) return `${subjectOf(judging)} as ${judging.tag}`;
  if (!('because' in judging)) return `the details of your tag on ${subjectOf(judging)}`;
  return `${subjectOf(judging)} as ${judging.because === 'fair' ? 'fair' : `void (${judging.because})`}`;
}

function actionOf(judging: Judging): 'tag' | 'void' | 'annotate' {
  return 'tag' in judging ? 'tag' : 'because' in judging ? 'void' : 'annotate';
}

/** An annotation has none, since to undo it is to take those very words back. */
function writtenIn(judging: Judging): Reversal['written'] {
  if ('tag' in judging) return { note: judging.note, quotes: judging.quotes };
  return 'because' in judging ? { note: judging.note } : undefined;
}

function subjectKey(judging: Judging): string {
  return JSON.stringify([judging.trials, actionOf(judging), 'tag' in judging && judging.tests]);
}

/** The latest action, if it failed. Undo then drops it, and does not reach past it to an earlier one. */
let lastFailure: { failure: FailedSave; after?: Reversal } | undefined;

/** Resolves to the new marks once they are on disk, or to nothing if the save failed. */
export function saveTag(tagging: Judging): Promise<Mark[] | undefined> {
  update({ saving: [...store.value.saving, tagging], notice: 'Saving…' });
  return inTurn(async () => {
    const others = (): FailedSave[] =>
      failedSaves.value.filter((one) => subjectKey(one.tagging) !== subjectKey(tagging));
    try {
      const saved = await act(actionOf(tagging), tagging);
      const { trials } = tagging;
      const [label, body] = [describe(tagging), { trials, records: saved.records }];
      remember({ label, action: 'undo', body, trials, written: writtenIn(tagging) });
      absorb(saved, `Saved: ${describe(tagging)}`);
      failedSaves.set(others());
      return saved.marks;
    } catch (error) {
      lastFailure = { failure: { tagging, error: (error as Error).message }, after: reversals.value.at(-1) };
      failedSaves.set([...others(), lastFailure.failure]);
      announce('');
      return undefined;
    } finally {
      update({ saving: store.value.saving.filter((other) => other !== tagging) });
    }
  });
}

export function dismiss(failure: FailedSave): void {
  failedSaves.set(failedSaves.value.filter((other) => other !== failure));
}

/** Withdraws one of the reviewer's records, of any age. Undo records it anew. */
export function withdrawOpinion(trial: string, opinion: Opinion): void {
  const { id, tag, void: because, note, ruling, tests, finding, quotes } = opinion;
  const trials = [trial];
  const body = tag ? { trials, tag, note, ruling, tests, finding, quotes } : { trials, because, note, ruling };
  inTurn(async () => {
    absorb(await act('undo', { trials, records: [id] }), `Withdrawn: your judgement of ${trial}`);
    remember({ label: `the withdrawal on ${trial}`, action: tag ? 'tag' : 'void', body, trials });
  }).catch((error) => announce(`Not withdrawn. ${error.message}`));
}

/** Takes back exactly the last action of this tab, and gives what it was about. */
export function undo(): Promise<Pick<Reversal, 'trials' | 'renames' | 'written'> | undefined> {
  return inTurn(async () => {
    const last = reversals.value.at(-1);
    if (lastFailure && lastFailure.after === last && failedSaves.value.includes(lastFailure.failure)) {
      const { failure } = lastFailure;
      dismiss(failure);
      announce(`Dropped: ${describe(failure.tagging)}, which was not saved`);
      return { trials: failure.tagging.trials, written: writtenIn(failure.tagging) };
    }
    if (!last) return void announce('Nothing to undo. An older tag has a Withdraw button.');
    const drop = (): void => reversals.set(reversals.value.slice(0, -1));
    try {
      const answer = await act(last.action, last.body);
      drop();
      if ('marks' in answer) absorb(answer, `Undone: ${last.label}`);
      else await refresh().finally(() => findingsChanged(`Undone: ${last.label}`));
      return last;
    } catch (error) {
      // One that the server refuses can never be undone. One that did not reach it can be tried again.
      if ((error as Error).cause === 400) drop();
      return void announce(`Not undone: ${last.label}. ${(error as Error).message}`);
    }
  });
}
