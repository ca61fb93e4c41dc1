import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import type { SourceView } from '../../evidence/tests.js';
import type { EditableFile } from '../../repair.js';
import { Failure, Pending } from '../parts/small.js';
import { act, useAttempt, useQuery } from '../state/client.js';

/** By finding. Kept while the page is open, so that looking at another tab or trial loses nothing. */
const unsaved = new Map<string, { opened: EditableFile; text: string }>();
addEventListener('beforeunload', (event) => unsaved.size > 0 && event.preventDefault());

export function hasUnsavedEdit(finding: string): boolean {
  return unsaved.has(finding);
}

interface EditorProps {
  finding: string;
  source?: SourceView;
  onSaved(): void;
  onClose(): void;
}

export function Editor({ finding, source, onSaved, onClose }: EditorProps) {
  const [file, setFile] = useState(unsaved.get(finding)?.opened.file ?? source?.file);
  const [, redraw] = useState({});
  const asked = useQuery('file', { finding, file });
  const { busy, error, attempt } = useAttempt();
  const box = useRef<HTMLTextAreaElement>(null);
  const edit = unsaved.get(finding);
  const opened = edit?.opened ?? asked.value;
  useEffect(() => {
    if (opened && box.current)
      placeCaret(box.current, source?.file === opened.file ? lineOf(source, opened.text ?? '') : 1);
  }, [opened, source]);
  if (!opened) return <Pending error={asked.error} />;

  const close = (): void => {
    unsaved.delete(finding);
    onClose();
  };
  const save = (): void => {
    if (!edit || busy) return;
    attempt(() =>
      act('edit', { finding, file: opened.file, digest: opened.digest, text: edit.text }).then(close).then(onSaved),
    );
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!(event.ctrlKey || event.metaKey) || !['Enter', 's'].includes(event.key)) return;
    event.preventDefault();
    save();
  };
  const onType = (text: string): void => {
    if (text === opened.text) unsaved.delete(finding);
    else unsaved.set(finding, { opened, text });
    redraw({});
  };
  return (
    <div className="editor">
      <div className="controls">
        <select
          aria-label="File"
          value={opened.file}
          disabled={!!edit}
          onChange={(event) => setFile(event.target.value)}
        >
          {opened.files.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <button type="button" className="primary" disabled={!edit || busy} onClick={save}>
          Save as a step <kbd>Ctrl+Enter</kbd>
        </button>
        <button type="button" onClick={close}>
          {edit ? 'Discard' : 'Close'}
        </button>
      </div>
      <Failure error={error} />
      {opened.onlyHunks && (
        <p className="warning">Only this file's hunks are at hand. Keep the lines that mark them.</p>
      )}
      {opened.text === undefined ? (
        <p className="warning">This file is not UTF-8 with one kind of line ending. Use "rescore finding edit".</p>
      ) : (
        <textarea
          ref={box}
          aria-label="The file's text"
          spellCheck={false}
          wrap="off"
          rows={20}
          value={edit?.text ?? opened.text}
          onChange={(event) => onType(event.target.value)}
          onKeyDown={onKeyDown}
        />
      )}
    </div>
  );
}

/** The finding's earlier steps may have moved the test, so its first line is looked for near where it was. */
function lineOf({ text, line, failingLines: [failing = line] }: SourceView, file: string): number {
  const first = text.split('\n', 1)[0]?.trim();
  const shifts = file.split('\n').flatMap((other, index) => (other.trim() === first ? index + 1 - line : []));
  return failing + (shifts.sort((a, b) => Math.abs(a) - Math.abs(b))[0] ?? 0);
}

function placeCaret(box: HTMLTextAreaElement, line: number): void {
  const offset = box.value.split('\n', line).join('\n').length;
  box.focus();
  box.setSelectionRange(offset, offset);
  box.scrollTop = line * Number.parseFloat(getComputedStyle(box).lineHeight) - box.clientHeight / 2;
}
