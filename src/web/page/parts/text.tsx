import { diffWordsWithSpace } from 'diff';
import { useMemo, useState } from 'react';
import type { Values as Compared } from '../../../triage/messages/values.js';
import { count, numbered } from './small.js';

const UNSEEN = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Z}])/u;
const UNSEEN_OR_BLANK = /([\p{Cc}\p{Cf}\p{Z}])/u;
const SIGNS: Record<string, string> = { ' ': '·', '\t': '→', '\n': '↵', '\r': 'CR', '\x1b': 'ESC', '\0': 'NUL' };

/** A text that is nothing but such characters would otherwise make millions of elements. */
const MOST_PIECES = 6000;

/**
 * Untrusted text, with a sign for each character that would be invisible or would reorder its neighbours. The signs
 * are drawn by the style sheet, so a selection holds only the real characters.
 */
export function Text({ children, blanks = false }: { children: string; blanks?: boolean }) {
  const pieces = children.split(blanks ? UNSEEN_OR_BLANK : UNSEEN, MOST_PIECES);
  if (pieces.length === 1) return children;
  const shown = numbered(pieces).map(([index, piece]) => {
    if (index % 2 === 0) return piece;
    const sign = SIGNS[piece] ?? `U+${piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
    return (
      <span key={index} className={/[ \t\n]/.test(piece) ? 'blank' : 'unseen'} data-sign={sign}>
        {piece}
      </span>
    );
  });
  return [...shown, children.slice(pieces.join('').length)];
}

/** A long text shows its start, and the rest on request. */
export function Clipped({ text, lines = 14 }: { text: string; lines?: number }) {
  const [whole, setWhole] = useState(false);
  const start = text
    .split('\n', lines)
    .join('\n')
    .slice(0, lines * 200);
  const hidden = whole ? 0 : text.trimEnd().length - start.length;
  return (
    <>
      <pre>
        <Text>{hidden > 0 ? start : text}</Text>
      </pre>
      {hidden > 0 && (
        <button type="button" className="more" onClick={() => setWhole(true)}>
          {count(hidden, 'more character')}
        </button>
      )}
    </>
  );
}

const ASKED: Partial<Record<Compared['relation'], string>> = {
  contain: 'To contain',
  match: 'To match',
  type: 'Of type',
};
/** Values that differ in more words than this are marked whole, since the cost grows with its square. */
const MOST_EDITS = 200;
const CONTEXT_LINES = 2;
const CONTEXT_CHARACTERS = 240;

/** Expected against actual, with what differs marked. Long stretches that are the same are left out. */
export function Values({ expected, actual, relation }: Compared) {
  const parts = useMemo(
    () =>
      (relation === 'equal' && diffWordsWithSpace(expected, actual, { maxEditLength: MOST_EDITS })) || [
        { value: expected, removed: true, added: false },
        { value: actual, removed: false, added: true },
      ],
    [expected, actual, relation],
  );
  const side = (other: 'added' | 'removed') =>
    numbered(parts).map(([index, part]) => {
      if (part[other]) return null;
      const differs = part.added || part.removed;
      const Element = differs && relation === 'equal' ? 'mark' : 'span';
      const text = differs || parts.length === 1 ? part.value : abridged(part.value, index, parts.length);
      return (
        <Element key={index}>
          <Text blanks={Element === 'mark'}>{text}</Text>
        </Element>
      );
    });
  return (
    <dl className="values">
      <dt>{ASKED[relation] ?? 'Expected'}</dt>
      <dd className="expected">{expected === '' ? <i>empty</i> : side('added')}</dd>
      <dt>Actual</dt>
      <dd className="actual">{actual === '' ? <i>empty</i> : side('removed')}</dd>
    </dl>
  );
}

function abridged(same: string, index: number, parts: number): string {
  const lines = same.split('\n');
  const head = index === 0 ? '' : lines.slice(0, CONTEXT_LINES).join('\n').slice(0, CONTEXT_CHARACTERS);
  const tail = index === parts - 1 ? '' : lines.slice(-CONTEXT_LINES).join('\n').slice(-CONTEXT_CHARACTERS);
  return head.length + tail.length + 40 < same.length ? `${head} ⋯ ${tail}` : same;
}
