import { useState } from 'react';
import type { Tag } from '../../../audit/tag.js';
import type { SourceView, TestView } from '../../evidence/tests.js';
import { Badge, count, numbered } from '../parts/small.js';
import { Clipped, Text, Values } from '../parts/text.js';

interface TestCardProps {
  test: TestView;
  current: boolean;
  chosen: boolean;
  /** What the reviewer said of this test alone. */
  tag?: Tag;
  onFocus(): void;
  onToggle(): void;
}

export function TestCard({ test, current, chosen, tag, onFocus, onToggle }: TestCardProps) {
  const { id, status, message, values, source, gist, repeats } = test;
  const open = current || (!!message && !repeats);
  const [, place = '', title = id] = /^(\S*\/\S*?[:.](?=[ A-Z])|[\w.]+\.(?=test))(.+)/s.exec(id) ?? [];
  const compared = values.filter(({ relation }) => relation !== 'outcome' || !gist);
  return (
    <article className="test" aria-current={current || undefined} onPointerUp={onFocus} onFocus={onFocus}>
      <header>
        <input type="checkbox" aria-label={`Tag separately: ${id}`} checked={chosen} onChange={onToggle} />
        <h4>
          <span className="quiet">
            <Text>{place}</Text>
          </span>
          <Text>{title}</Text>
        </h4>
        <Badge word={tag} />
        <Badge word={status !== 'failed' ? status : repeats && message ? 'same-message' : undefined} />
      </header>
      {open && (
        <>
          {gist && <Clipped text={gist} lines={8} />}
          {numbered(compared).map(([index, pair]) => (
            <Values key={index} {...pair} />
          ))}
          {values.some(({ abbreviated }) => abbreviated) && <p className="quiet">The runner cut these values short.</p>}
          {source && <Source source={source} />}
          {message && message !== gist && <Message text={message} />}
        </>
      )}
    </article>
  );
}

function Message({ text }: { text: string }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Whole message</summary>
      {open && <Clipped text={text} lines={200} />}
    </details>
  );
}

const LINES_BEFORE = 16;
const LINES_AFTER = 6;

function Source({ source: { file, line, text, failingLines, guessed } }: { source: SourceView }) {
  const [whole, setWhole] = useState(false);
  const lines = numbered(text.split('\n'), line);
  // Where the line is not known, a test's end says more than its fixtures do.
  const [failing = line + lines.length - 1 - LINES_AFTER] = failingLines;
  const near = lines.filter(([at]) => at <= failing + LINES_AFTER && at >= failing - LINES_BEFORE);
  const shown = whole || lines.length - near.length < 5 ? lines : near;
  return (
    <div className="source">
      <p className="place">
        <Text>{`${file}:${failingLines[0] ?? line}`}</Text>
        {guessed && (failingLines.length > 1 ? ' · one of the marked lines' : ' · line inferred from the message')}
        {shown.length < lines.length && (
          <button type="button" className="more" onClick={() => setWhole(true)}>
            All {count(lines.length, 'line')}
          </button>
        )}
      </p>
      <pre data-file={file}>
        {shown.map(([at, code]) => (
          <span key={at} className={failingLines.includes(at) ? 'line failing' : 'line'} data-line={at}>
            <Text>{`${code.replace(/\r$/, '')}\n`}</Text>
          </span>
        ))}
      </pre>
    </div>
  );
}
