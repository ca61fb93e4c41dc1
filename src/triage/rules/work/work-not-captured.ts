import path from 'node:path';
import { unique } from '../../../support/collections.js';
import { sample } from '../../../support/text.js';
import { isSamePath } from '../../messages/frames.js';
import { isEmpty, mayNotHaveLoaded, type Observation, oncePer, type Rule, type TrialView } from '../../rule.js';
import { isTestFile } from '../../sources.js';
import { type AgentAction, actionsOf, evidenceOf } from './actions.js';
import { isTelling, referenceLines } from './brought-lines.js';
import { type AgentEdit, standingEdits } from './edits.js';
import { CUT_OFF } from './truncated.js';

/** How runners and compilers say that a part of the work is not there. */
const SOMETHING_ABSENT =
  /No module named|cannot import name|(?:Cannot|Could not) (?:find|resolve) (?:module|package)|Failed to (?:resolve import|load url)|No such file|ENOENT|undefined: |file not found for module|unresolved import|cannot find symbol/;

const TEXT_ARGUMENT = /^(?:new_string|new_str|newText|content|file_text): |<<-? ?['"]?\w.{0,200}\n/m;
const LINES_TRIED = 5;

const someHavePatches = oncePer((peers: readonly TrialView[]) =>
  peers.some(({ trial }) => trial.submission?.kind === 'patch'),
);

const withoutBlanks = (text: string): string => text.replace(/\s+/g, '');

/** The longest lines that an edit wrote. Undefined where a script made the edit. */
function longestLinesOf({ action }: AgentEdit): string[] | undefined {
  const start = TEXT_ARGUMENT.exec(action.input);
  if (!start || (action.shell && !/\b(?:cat|tee)\b/.test(action.shell))) return undefined;
  const [text = ''] = action.input
    .slice(start.index + start[0].length)
    .split(/\n(?:EOF\b|(?:old_str|old_string|oldText|replace_all|file_path|path|description): )/, 1);
  const rest = action.input.replace(text, '');
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => isTelling(line) && !rest.includes(line));
  return lines.length === 0 ? undefined : lines.sort((a, b) => b.length - a.length).slice(0, LINES_TRIED);
}

/** Tells whether the trajectory had not shown a line of the edited file before the edit. */
function isNewAt({ action, file }: AgentEdit, actions: readonly AgentAction[]): (line: string) => boolean {
  const name = path.posix.basename(file);
  const earlier = actions.slice(0, actions.indexOf(action)).filter(({ input }) => input.includes(name));
  return (line) => !earlier.some(({ input, output }) => input.includes(line) || output().includes(line));
}

/**
 * An edit that only brings back lines which were shown earlier is the agent taking its work back. Tests alone would
 * not have changed the outcome, since harnesses put their own in.
 */
function lostFromEmpty(actions: readonly AgentAction[]): AgentEdit[] {
  return standingEdits(actions).filter(
    (edit) => !isTestFile(edit.file) && (edit.commit || (longestLinesOf(edit)?.some(isNewAt(edit, actions)) ?? true)),
  );
}

/** Agents leave scripts about, so a file counts only if something shows that it was part of the work. */
function lostFromPatch(view: TrialView, actions: readonly AgentAction[], said: string): AgentEdit[] {
  const patch = view.content() ?? '';
  const bare = withoutBlanks(patch.replace(/^[-+ ]/gm, ''));
  const held = [...patch.matchAll(/^(?:\+\+\+ b\/|--- a\/|rename (?:from|to) |diff --git a\/)(\S+)/gm)].map(
    ([, file]) => file as string,
  );
  const needed = [...(referenceLines(view)?.byFile.keys() ?? [])];
  const words = new Set(
    `${said}\n${patch.replace(/^(?!\+.*\b(?:import|require|include|mod|use)\b).*/gm, '')}`.match(/[\w-]+/g),
  );
  return standingEdits(actions).filter((edit) => {
    if (isTestFile(edit.file)) return false;
    const lines = (): string[] | undefined => longestLinesOf(edit)?.filter(isNewAt(edit, actions));
    const isAbsent = (own: string[]): boolean =>
      own.length > 0 && !own.some((line) => bare.includes(withoutBlanks(line)));
    if (held.some((file) => isSamePath(file, edit.file))) return isLastWord(edit, actions) && isAbsent(lines() ?? []);
    const matters = needed.some((file) => isSamePath(file, edit.file)) || words.has(path.posix.parse(edit.file).name);
    const own = matters ? lines() : [];
    return own === undefined || isAbsent(own);
  });
}

/** Whether the edit came after the last commit, with nothing later that could have changed the file unseen. */
function isLastWord({ action, commit }: AgentEdit, actions: readonly AgentAction[]): boolean {
  const later = actions.slice(actions.indexOf(action) + 1);
  return !commit && !later.some(({ shell }) => /fmt|format|prettier|black|--fix|python[\d.]* -[ c]|sed -i/.test(shell));
}

function observationOf(view: TrialView, lost: AgentEdit[], what: string): Observation {
  const { exception } = view.trial.facts;
  const commit = lost.findLast((edit) => edit.commit)?.commit;
  const files = sample(unique(lost.map(({ file }) => file)));
  const wasToCommit = !commit && /\bcommit (?:every|all|your|the|it|them|when)/i.test(view.instruction ?? '');
  const why = !wasToCommit
    ? ''
    : exception
      ? ` It was told to commit its work, and ${exception} ended it before it had.`
      : ' It was told to commit its work, and did not.';
  return {
    summary: `The trajectory shows work that was not captured: the agent ${commit ? 'made a commit with' : 'edited'} ${files}, and ${what}.${why}`,
    // Running out of time, or forgetting a step of the instruction, is the system's own failure.
    leans: wasToCommit && (!exception || CUT_OFF.test(exception)) ? 'none' : 'void',
    evidence: unique([...lost.slice(-5).map(({ action }) => action), ...(commit ? [commit] : [])]).map((action) =>
      evidenceOf(view, action),
    ),
  };
}

export const workNotCaptured: Rule = {
  name: 'work-not-captured',
  leans: 'void',
  outcomes: ['fail'],
  async check(view) {
    const { submission, files } = view.trial;
    if (!files.trajectory || (submission ? submission.kind !== 'patch' : !someHavePatches(await view.peers())))
      return undefined;
    if (!submission || isEmpty(view)) {
      const lost = lostFromEmpty(actionsOf(view, () => true));
      return lost.length > 0
        ? observationOf(view, lost, submission ? 'the patch is empty' : 'no patch was archived')
        : undefined;
    }
    const complaints = (): string[] =>
      [...view.failures.map(({ message }) => message), mayNotHaveLoaded(view) ? view.log() : ''].flatMap((text) =>
        SOMETHING_ABSENT.test(text) ? text.split('\n').filter((line) => SOMETHING_ABSENT.test(line)) : [],
      );
    const actions = actionsOf(view, () => complaints().length > 0);
    const lost = actions.length > 0 ? lostFromPatch(view, actions, complaints().join('\n')) : [];
    return lost.length > 0 ? observationOf(view, lost, 'the patch lacks that change') : undefined;
  },
};
