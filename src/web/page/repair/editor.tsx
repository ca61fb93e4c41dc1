import { lazy, Suspense, useEffect, useState } from 'react';
import type { EditableFile } from '../../editing.js';
import type { SourceView } from '../../evidence/tests.js';
import { Failure, Pending } from '../parts/small.js';
import { useAttempt, useQuery } from '../state/client.js';
import { changeFinding } from '../state/findings.js';
import { keptStore, Store, useStore } from '../state/store.js';
import { useVersion } from '../state/tags.js';

const CodeEditor = lazy(() => import('../parts/code-editor.js'));

interface UnsavedEdit {
  opened: EditableFile;
  text: string;
}

/** By finding, so that looking at another tab or trial loses nothing. */
export const unsavedEdits = keptStore<Record<string, UnsavedEdit | undefined>>('edits', {});

/** The finding whose editor is in view. */
export const inEditor = new Store<string | undefined>(undefined);

function keep(finding: string, edit: UnsavedEdit | undefined): void {
  const { [finding]: _, ...others } = unsavedEdits.value;
  unsavedEdits.set(edit && edit.text !== edit.opened.text ? { ...others, [finding]: edit } : others);
}

interface EditorProps {
  finding: string;
  source?: SourceView;
  onClose(): void;
}

export function Editor({ finding, source, onClose }: EditorProps) {
  const edit = useStore(unsavedEdits)[finding];
  const [file, setFile] = useState(edit?.opened.file ?? source?.file);
  const [alone, setAlone] = useState(edit?.opened.others.length === 0);
  const asked = useQuery('file', { finding, file, others: alone ? undefined : 'with' }, useVersion());
  // What the editor holds. It follows the disk, but never while there is an edit or a save.
  const [held, setHeld] = useState({ opened: edit?.opened, answer: asked.value, openings: 0 });
  const { busy, error, attempt } = useAttempt();
  useEffect(() => {
    inEditor.set(finding);
    return () => inEditor.set(undefined);
  }, [finding]);
  if (asked.value && asked.value !== held.answer) {
    const isSame = asked.value.file === held.opened?.file && asked.value.text === held.opened.text;
    const opened = edit || busy ? held.opened : asked.value;
    setHeld({ opened, answer: asked.value, openings: held.openings + Number(!isSame && opened !== held.opened) });
  }
  const { opened } = held;
  if (!opened) return <Pending error={asked.error} />;

  const save = (): void => {
    if (!edit || busy) return;
    const { text } = edit;
    const body = { finding, file: opened.file, digest: opened.digest, text, others: opened.others };
    attempt(async () => {
      const { digest } = await changeFinding('edit', body, `a step of ${finding}`);
      const saved = { ...opened, digest, text };
      setHeld((latest) => ({ ...latest, opened: saved }));
      // What was typed meanwhile is the next edit.
      keep(finding, { opened: saved, text: unsavedEdits.value[finding]?.text ?? opened.text ?? text });
    });
  };
  const close = (): void => {
    if (edit && !confirm('Discard this edit?')) return;
    keep(finding, undefined);
    onClose();
  };
  return (
    <div className="editor">
      <div className="controls">
        <select
          aria-label="File"
          value={opened.file}
          disabled={!!edit}
          onChange={({ target }) => setFile(target.value)}
        >
          {opened.files.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <button type="button" className="primary" disabled={!edit || busy} onClick={save}>
          Save as a step <kbd>Ctrl+S</kbd>
        </button>
        <button type="button" onClick={close}>
          {edit ? 'Discard' : 'Close'}
        </button>
      </div>
      <Failure error={error ?? asked.error} />
      {opened.others.length > 0 && (
        <p className="quiet">
          Shown with the steps of {opened.others.join(', ')}. Only your edit goes into {finding}.{' '}
          <button type="button" className="more" disabled={!!edit} onClick={() => setAlone(true)}>
            Show it without them
          </button>
        </p>
      )}
      {opened.onlyHunks && (
        <p className="warning">Only this file's hunks are at hand. Keep the lines that mark them.</p>
      )}
      {opened.text === undefined ? (
        <p className="warning">This file is not UTF-8 with one kind of line ending. Use "rescore finding edit".</p>
      ) : (
        <Suspense fallback={<Pending />}>
          <CodeEditor
            key={held.openings}
            file={opened.file}
            text={edit?.text ?? opened.text}
            line={source?.file === opened.file ? lineOf(source, opened.text) : 1}
            onChange={(text) => keep(finding, { opened, text })}
            onSave={save}
          />
        </Suspense>
      )}
    </div>
  );
}

/** Earlier steps may have moved the test, so its first line is looked for near where it was. */
function lineOf({ text, line, failingLines: [failing = line] }: SourceView, file: string): number {
  const first = text.split('\n', 1)[0]?.trim();
  const shifts = file.split('\n').flatMap((other, index) => (other.trim() === first ? index + 1 - line : []));
  return failing + (shifts.sort((a, b) => Math.abs(a) - Math.abs(b))[0] ?? 0);
}
