import { type KeyboardEvent, useRef, useState } from 'react';
import { TAGS, type Tag, type VoidAnswer } from '../../../audit/tag.js';
import type { TrialEvidence } from '../../evidence/trial.js';
import { count, numbered } from '../parts/small.js';
import { Text } from '../parts/text.js';
import { FindingChooser } from '../repair/chooser.js';
import { useKeys } from '../state/keys.js';
import { useSession } from '../state/session.js';
import { announce, saveTag, useTags } from '../state/tags.js';
import { type Drafting, forgetOnceSaved, type UnsavedTag, useOwnOpinion } from './draft.js';
import { VoidChooser } from './void-chooser.js';

export interface TagBarProps extends Drafting {
  view: TrialEvidence;
  /** The listed trials that fail as this one does, itself among them. */
  group: string[];
  onJudged(trials: string[]): void;
}

/** Quotable text is inside an element that names its file. */
function selectedQuote(): UnsavedTag['quotes'][number] | undefined {
  const selection = getSelection();
  if (!selection?.rangeCount) return undefined;
  const range = selection.getRangeAt(0);
  const start = range.startContainer;
  const holder = (start instanceof Element ? start : start.parentElement)?.closest<HTMLElement>('[data-file]');
  if (!holder) return undefined;
  // A triple click ends in whatever follows the text.
  if (!holder.contains(range.endContainer)) range.setEnd(holder, holder.childNodes.length);
  const text = range.toString().trim();
  return text ? { file: holder.dataset.file ?? '', text } : undefined;
}

export function TagBar({ view, group, draft, change, onJudged }: TagBarProps) {
  const { blind, reviewer } = useSession();
  const own = useOwnOpinion(view.trial);
  const noteBox = useRef<HTMLInputElement>(null);
  const [choosing, setChoosing] = useState(false);
  const [voiding, setVoiding] = useState(false);
  const known = useTags().marks.get(view.trial);
  const ownVoid = known?.void?.mine;
  const shown = useRef<HTMLElement>(null);
  const details = {
    note: draft.note.trim() || undefined,
    finding: blind ? undefined : draft.finding,
    quotes: draft.quotes.length > 0 ? draft.quotes : undefined,
    ruling: draft.ruling || undefined,
  };

  /** The trial stays in view until each of its tests has a tag. */
  const tagTests = async (tag: Tag): Promise<void> => {
    // Cleared before the save, so that tests selected during it start a new selection.
    change({ tests: [], note: '', quotes: [], finding: undefined, ruling: false });
    const [mark] = (await saveTag({ trials: [view.trial], tag, tests: draft.tests, ...details })) ?? [];
    const judged = mark?.opinions.flatMap((opinion) => (opinion.reviewer === reviewer && opinion.tests) || []);
    if (new Set(judged).size >= view.failing && shown.current) onJudged([view.trial]);
  };
  const trialsOf = (wholeGroup: boolean): string[] => [
    view.trial,
    ...group.filter((id) => wholeGroup && id !== view.trial),
  ];
  const judge = (tag: Tag, wholeGroup: boolean): void => {
    if (!blind && !draft.ruling && known?.tag && known.opinions.some(({ ruling, tests }) => ruling && !tests))
      return void announce('Not tagged: a ruling stands. Press r first to rule again.');
    if (draft.tests.length > 0)
      return void (wholeGroup ? announce('Chosen tests are tagged one trial at a time.') : tagTests(tag));
    const trials = trialsOf(wholeGroup);
    forgetOnceSaved(view.trial, saveTag({ trials, tag, ...details }));
    if (draft.ruling) change({ ruling: false });
    onJudged(trials);
  };
  const judgeVoid = (because: VoidAnswer, wholeGroup: boolean): void => {
    const trials = trialsOf(wholeGroup);
    // The box opens with the note of the reviewer's tag, which is no reason for a void.
    const note = details.note === own?.note ? undefined : details.note;
    saveTag({ trials, because, note, ruling: details.ruling });
    change({ ruling: false, note: own?.note ?? '' });
    // A fair failure still needs its tag.
    if (because !== 'fair' || view.outcome !== 'fail') onJudged(trials);
  };
  const quote = (): void => {
    const selected = selectedQuote();
    if (!selected) return void announce('Select text in the instruction or in a test, then press q.');
    change({ quotes: [...draft.quotes, selected] });
    getSelection()?.removeAllRanges();
  };
  const onNoteKey = (event: KeyboardEvent<HTMLInputElement>): void => {
    if (event.key !== 'Enter') return;
    event.currentTarget.blur();
    const differs = details.note !== own?.note || JSON.stringify(details.quotes) !== JSON.stringify(own?.quotes);
    if (own && draft.tests.length === 0 && differs)
      forgetOnceSaved(
        view.trial,
        saveTag({ trials: [view.trial], note: details.note ?? '', quotes: details.quotes ?? (own.quotes && []) }),
      );
  };
  useKeys({
    ...Object.fromEntries(TAGS.map((tag) => [tag[0], () => judge(tag, false)])),
    ...Object.fromEntries(TAGS.map((tag) => [tag[0]?.toUpperCase(), () => judge(tag, true)])),
    c: () => noteBox.current?.focus(),
    q: quote,
    v: () => setVoiding(true),
    f: !blind && (() => setChoosing(true)),
    r: !blind && (() => change({ ruling: !draft.ruling })),
  });

  return (
    <section className="tag-bar" aria-label="Judgement" ref={shown}>
      {numbered(draft.quotes).map(([index, one]) => (
        <p key={index} className="drafted">
          <q title={one.file}>
            <Text>{one.text}</Text>
          </q>
          <button type="button" onClick={() => change({ quotes: draft.quotes.filter((other) => other !== one) })}>
            Remove quote
          </button>
        </p>
      ))}
      <div className="controls">
        {TAGS.map((tag) => (
          <button
            key={tag}
            type="button"
            className={`tag ${tag}`}
            aria-pressed={known?.mine === tag}
            onClick={(event) => event.detail < 2 && judge(tag, event.shiftKey)}
          >
            {tag} <kbd>{tag[0]}</kbd>
          </button>
        ))}
        <button
          type="button"
          className="tag"
          aria-pressed={!!ownVoid && ownVoid !== 'fair'}
          onClick={() => setVoiding(true)}
        >
          void <kbd>v</kbd>
        </button>
        {draft.tests.length > 0 ? (
          <strong>for {count(draft.tests.length, 'chosen test')}</strong>
        ) : (
          group.length > 1 && (
            <span className="quiet">
              <kbd>Shift</kbd> all {group.length} alike
            </span>
          )
        )}
        <input
          ref={noteBox}
          type="text"
          aria-label="Note"
          placeholder="Note, saved with the tag  ( c )"
          value={draft.note.replace(/\n+/g, ' ')}
          onChange={(event) => change({ note: event.target.value })}
          onKeyDown={onNoteKey}
        />
        <button type="button" onMouseDown={(event) => event.preventDefault()} onClick={quote}>
          Quote <kbd>q</kbd>
        </button>
        {!blind && (
          <>
            <button type="button" aria-pressed={!!draft.finding} onClick={() => setChoosing(true)}>
              {draft.finding ?? 'Finding'} <kbd>f</kbd>
            </button>
            <button type="button" aria-pressed={draft.ruling} onClick={() => change({ ruling: !draft.ruling })}>
              Ruling <kbd>r</kbd>
            </button>
          </>
        )}
      </div>
      {voiding && <VoidChooser alike={group.length} onChosen={judgeVoid} onClose={() => setVoiding(false)} />}
      {choosing && <FindingChooser {...{ view, draft, change }} onClose={() => setChoosing(false)} />}
    </section>
  );
}
