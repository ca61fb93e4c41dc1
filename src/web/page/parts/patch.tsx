import { useMemo, useState } from 'react';
import { Decoration, Diff, type FileData, Hunk, type HunkData, parseDiff } from 'react-diff-view';
import { count, numbered } from './small.js';
import { Clipped } from './text.js';

/** Files past this many lines in all start folded, which keeps the next trial quick. */
const LINES_OPEN = 250;

function filesOf(patch: string): FileData[] {
  // In a diff, a character that reorders its line could disguise code.
  const plain = patch.replace(/[\u202a-\u202e\u2066-\u2069]/g, (one) => `<U+${one.charCodeAt(0).toString(16)}>`);
  try {
    return /^\s*(diff --git|--- )/.test(plain) ? parseDiff(plain) : [];
  } catch {
    return [];
  }
}

const changesOf = (hunks: HunkData[]) => hunks.flatMap(({ changes }) => changes);

/** With `search`, only the hunks that hold it. What is not a patch is shown as it is. */
export function Patch({ patch, search = '' }: { patch: string; search?: string }) {
  const files = useMemo(() => filesOf(patch), [patch]);
  if (files.length === 0) return <Clipped text={patch} lines={400} />;
  const wanted = search.toLowerCase();
  const holds = ({ content }: { content: string }): boolean => content.toLowerCase().includes(wanted);
  let room = wanted ? LINES_OPEN * 8 : LINES_OPEN;
  const shown = numbered(files).flatMap(([index, file]) => {
    const hunks = wanted ? file.hunks.filter(({ changes }) => changes.some(holds)) : file.hunks;
    if (wanted && hunks.length === 0) return [];
    const lines = changesOf(hunks).length;
    const open = lines <= room;
    if (open) room -= lines;
    return <PatchFile key={`${index} ${wanted}`} {...{ file, hunks, open }} holds={wanted ? holds : undefined} />;
  });
  return shown.length > 0 ? shown : <p className="empty">No line of {count(files.length, 'file')} holds that.</p>;
}

interface PatchFileProps {
  file: FileData;
  hunks: HunkData[];
  open: boolean;
  holds?: (change: { content: string }) => boolean;
}

function PatchFile({ file, hunks, open: openAtFirst, holds }: PatchFileProps) {
  const [open, setOpen] = useState(openAtFirst);
  const changed = (type: string): number => changesOf(file.hunks).filter((change) => change.type === type).length;
  return (
    <details className="patch" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {file.type === 'rename' && `${file.oldPath} → `}
        {file.type === 'delete' ? file.oldPath : file.newPath} <span className="plus">+{changed('insert')}</span>{' '}
        <span className="minus">−{changed('delete')}</span>
      </summary>
      {open && (
        <Diff
          viewType="unified"
          diffType={file.type}
          hunks={hunks}
          generateLineClassName={({ changes }) => (holds && changes.some(holds) ? 'found' : '')}
        >
          {(all) =>
            numbered(all).flatMap(([index, hunk]) => [
              <Decoration key={`head ${index}`}>{hunk.content}</Decoration>,
              <Hunk key={index} hunk={hunk} />,
            ])
          }
        </Diff>
      )}
    </details>
  );
}
