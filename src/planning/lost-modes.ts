import type { Receipt } from '../audit/run.js';
import { HIDDEN } from '../audit/task.js';
import { unique } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { sample } from '../support/text.js';
import type { LoadedTask } from '../tasks/loaded-task.js';

/** A warning, where a task's runs have stopped counting only because a copy lost the modes of its files. */
export function lostModes(loaded: LoadedTask, receipts: readonly Receipt[]): string | undefined {
  const ran = new Set(receipts.map(({ inputs }) => inputs.evaluator));
  const names = ran.size === 0 || ran.has(loaded.original) ? [] : withOtherModes(loaded, ran);
  if (names.length === 0) return undefined;
  return (
    `The runs of ${loaded.task.id} no longer count, because the executable bit of ${sample(names)} has changed, as it ` +
    'does in a zip file or on a Windows disk. Restore it with chmod or from git, or run "rescore rerun".'
  );
}

/** Each choice among this many scripts is tried. */
const MOST_SCRIPTS = 5;

/** The files whose modes alone keep the task from being an evaluator that was run. Only its digest was recorded. */
function withOtherModes(loaded: LoadedTask, ran: ReadonlySet<string>): string[] {
  const all = [...loaded.files];
  // The modes of hidden files may be written in a patch, where no copy loses them.
  for (const files of [all.filter(([name]) => !name.startsWith(HIDDEN)), all]) {
    const withShebang = files.filter(([, { content }]) => content.toString('latin1', 0, 2) === '#!');
    const shell = files.filter(([name]) => name.endsWith('.sh'));
    const scripts = unique([...shell, ...withShebang]);
    const few = scripts.slice(0, MOST_SCRIPTS);
    const choices = Array.from({ length: 2 ** few.length }, (_, bits) => few.filter((_one, at) => bits & (1 << at)));
    for (const executables of [withShebang, shell, scripts, ...choices]) {
      const changed = files.filter((entry) => entry[1].executable !== executables.includes(entry));
      const guess = new Map(loaded.files);
      for (const [name, file] of changed) guess.set(name, { ...file, executable: !file.executable });
      try {
        if (changed.length > 0 && ran.has(loaded.fold(guess))) return changed.map(([name]) => name);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      }
    }
  }
  return [];
}
