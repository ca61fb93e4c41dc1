import { isUtf8 } from 'node:buffer';
import type { Submission } from '../../audit/trial.js';

/** A line that a patch or a tree of files shows. */
export interface ChangeLine {
  /** Empty for a text answer. */
  file: string;
  /** In the file after the change. */
  line: number;
  text: string;
  /** A `heading` starts a hunk. Its text is the earlier line that git takes for the enclosing declaration. */
  state: 'added' | 'kept' | 'removed' | 'heading';
}

/** Unlike `readPatch`, this keeps the hunks' headings, and reads as much of a damaged patch as it can. */
export function changeLinesOf(submission: Submission): ChangeLine[] {
  if (submission.kind === 'patch') return linesOfPatch(submission.content.toString());
  if (submission.kind !== 'tree') return linesOfFile('', submission.content);
  return [...submission.files].flatMap(([file, { content }]) => linesOfFile(file, content));
}

export function linesOfFile(file: string, content: Buffer): ChangeLine[] {
  const lines = isUtf8(content) ? content.toString().split('\n') : [];
  return lines.map((text, index) => ({ file, line: index + 1, text, state: 'added' }));
}

function linesOfPatch(patch: string): ChangeLine[] {
  const lines: ChangeLine[] = [];
  let [file, line, oldLeft, newLeft] = ['', 0, 0, 0];
  for (const row of patch.split('\n')) {
    if ((oldLeft > 0 || newLeft > 0) && /^([-+ \\]|\r?$)/.test(row)) {
      if (row[0] === '\\') continue;
      const state = row[0] === '+' ? 'added' : row[0] === '-' ? 'removed' : 'kept';
      lines.push({ file, line, text: row.slice(1), state });
      if (state !== 'added') oldLeft--;
      if (state !== 'removed') newLeft--;
      if (state !== 'removed') line++;
      continue;
    }
    const header = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/.exec(row);
    [oldLeft, newLeft] = header ? [Number(header[1] ?? 1), Number(header[3] ?? 1)] : [0, 0];
    if (header) line = Number(header[2]);
    // The one hunk of a new file has no heading, so that such a file is made of added lines only.
    if (header && !row.startsWith('@@ -0,0 ')) lines.push({ file, line, text: header[4] ?? '', state: 'heading' });
    const named = /^(?:---|\+\+\+) "?(?:[ab]\/)?([^\t\r"]+)/.exec(row)?.[1];
    if (named && named !== '/dev/null') file = named;
  }
  return lines;
}
