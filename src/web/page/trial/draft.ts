import { useState } from 'react';
import type { Mark, Opinion } from '../../marks.js';
import { useSession } from '../state/session.js';
import { keptStore, useStore } from '../state/store.js';
import { useTags } from '../state/tags.js';

/** What goes with the next tag on a trial. */
export interface UnsavedTag {
  note: string;
  finding?: string;
  quotes: NonNullable<Opinion['quotes']>;
  /** The failing tests that it is about; all of them if empty. */
  tests: string[];
  ruling: boolean;
}

export interface Drafting {
  draft: UnsavedTag;
  change(part: Partial<UnsavedTag> | ((latest: UnsavedTag) => Partial<UnsavedTag>)): void;
}

/** By trial, what differs from the reviewer's saved tag. An empty finding stands for none. */
const drafts = keptStore<Record<string, Partial<UnsavedTag> | undefined>>('drafts', {});

function ownOpinionIn(mark: Mark | undefined, reviewer: string): Opinion | undefined {
  return mark?.opinions.findLast((opinion) => opinion.reviewer === reviewer);
}

/** The reviewer's latest tag on the trial, or on some of its tests. */
export function useOwnOpinion(trial: string): Opinion | undefined {
  return ownOpinionIn(useTags().marks.get(trial), useSession().reviewer);
}

export function useDraft(trial: string): [UnsavedTag, Drafting['change']] {
  useStore(drafts);
  // It ends with the trial's screen, so that no later tag is a ruling by oversight.
  const [ruling, setRuling] = useState(false);
  const { note = '', finding, quotes = [] } = useOwnOpinion(trial) ?? {};
  const current = (): UnsavedTag => {
    const draft = { note, finding, quotes, tests: [], ...drafts.value[trial], ruling };
    return { ...draft, finding: draft.finding || undefined };
  };
  const change: Drafting['change'] = (given) => {
    const { ruling: switched, ...part } = typeof given === 'function' ? given(current()) : given;
    if (switched !== undefined) setRuling(switched);
    if ('finding' in part) part.finding ??= '';
    if (Object.keys(part).length > 0) drafts.set({ ...drafts.value, [trial]: { ...drafts.value[trial], ...part } });
  };
  return [current(), change];
}

/** Forgets a trial's draft once it is saved, unless more was written meanwhile. */
export async function forgetOnceSaved(trial: string, saving: Promise<unknown>): Promise<void> {
  const sent = drafts.value[trial];
  if ((await saving) && sent && drafts.value[trial] === sent) discardDraft(trial);
}

/** What has been written since comes first. */
export function restoreDraft(trial: string, { note, quotes }: Partial<UnsavedTag>): void {
  const since = drafts.value[trial];
  const written = { ...(note && !since?.note && { note }), ...(quotes && !since?.quotes?.length && { quotes }) };
  if (Object.keys(written).length > 0) drafts.set({ ...drafts.value, [trial]: { ...since, ...written } });
}

export function discardDraft(trial: string): void {
  const { [trial]: _, ...others } = drafts.value;
  drafts.set(others);
}

/** A draft must not name a finding that has been renamed or deleted. */
export function followFinding(trials: readonly string[], from: string, to = ''): void {
  const named = trials.filter((trial) => drafts.value[trial]?.finding === from);
  const moved = named.map((trial) => [trial, { ...drafts.value[trial], finding: to }]);
  drafts.set({ ...drafts.value, ...Object.fromEntries(moved) });
}

/** The trials with a note or a quotation that is in no record. */
export function useUnsavedNotes(): string[] {
  const { reviewer } = useSession();
  const { marks, saving } = useTags();
  return Object.entries(useStore(drafts)).flatMap(([trial, { note = '', quotes = [] } = {}]) => {
    const own = ownOpinionIn(marks.get(trial), reviewer);
    const isNew = quotes.some(({ text }) => !own?.quotes?.some((saved) => saved.text === text));
    const differs = isNew || ![own?.note, ''].includes(note.trim());
    return differs && !saving.some(({ trials }) => trials.includes(trial)) ? [trial] : [];
  });
}
