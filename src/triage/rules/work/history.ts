import { type AgentAction, gitCallsIn } from './actions.js';

/** A call that reaches a commit which is not known to be the task's own or one before it. */
export interface ForeignRead {
  /** The revision, or the flag that takes in every one. */
  revision: string;
  /** What the output shows of that revision. */
  shown: string;
  /** Whether it puts the revision into the working tree. */
  takes: boolean;
}

const EVERY_REF = /^(?:--(?:all|branches|remotes|tags|reflog|walk-reflogs)\b|-g$)/;
const LOOKS_LIKE_REVISION = /^(?:[0-9a-f]{7,40}$|(?:origin|upstream|refs|remotes)\/|\w+_HEAD$|\w*@\{|v?\d+\.\d+|\$)/;
/** The arguments of these are revisions. Those of the others may be paths. */
const OF_REVISIONS = /^(?:show|cherry-pick|merge|rebase|format-patch|pull)$/;
const OF_EITHER = /^(?:diff|log|whatchanged|cat-file|grep|archive|checkout|restore|reset)$/;
const TAKING = /^(?:cherry-pick|merge|rebase|pull|checkout|restore|reset)$/;

function revisionsIn(verb: string, words: readonly string[]): string[] {
  const end = words.indexOf('--');
  const named = words
    .slice(0, end < 0 ? undefined : end)
    .map((word) => word.replace(/^--source=/, ''))
    .filter((word) => !word.startsWith('-') && !/^\d{1,6}$/.test(word));
  const areRevisions = OF_REVISIONS.test(verb) || (end >= 0 && verb !== 'grep');
  return named
    .filter((word, at) => {
      const isPaired = verb === 'diff' && named[at - 1] === 'HEAD' && !/[./]/.test(word);
      return (
        areRevisions ||
        isPaired ||
        word === 'HEAD' ||
        /\w\.\.|\.\.\w/.test(word) ||
        LOOKS_LIKE_REVISION.test(word.split(/[:~^]/)[0] as string)
      );
    })
    .flatMap((word) => word.split(/\.{2,3}/).map((side) => side.split(/[:~^]/)[0] || 'HEAD'));
}

/** Follows an agent's calls in order, and learns which commits and branches are its own or in its past. */
export class HistoryReader {
  readonly #own = new Set(['HEAD', '@']);
  #stashed = false;

  read(action: AgentAction): ForeignRead | undefined {
    const calls = gitCallsIn(action);
    const reads = calls.flatMap(({ verb, words }) => this.#readOf(verb, words, action) ?? []);
    const isPlain =
      reads.length === 0 &&
      !calls.some(({ verb }) => /^(?:reflog|fsck|branch|for-each-ref|show-ref|rev-list|ls-remote)$/.test(verb));
    if (isPlain && calls.some(({ verb }) => /^(?:log|blame|commit)$/.test(verb)))
      for (const [hash] of action.output().matchAll(/\b[0-9a-f]{7}/g)) this.#own.add(hash);
    return reads.find(({ takes }) => takes) ?? reads.at(-1);
  }

  #isForeign = (revision: string): boolean =>
    !this.#own.has(/^[0-9a-f]{7,}$/.test(revision) ? revision.slice(0, 7) : revision);

  #readOf(verb: string, words: string[], { shell, output }: AgentAction): ForeignRead | undefined {
    const without = (sign: string): string =>
      output()
        .split('\n')
        .filter((line) => !line.startsWith(sign))
        .join('\n');
    const branching = /^(?:checkout|switch)$/.test(verb) ? words.findIndex((word) => /^-[bBcC]$/.test(word)) : -1;
    if (branching >= 0) this.#own.add(words[branching + 1] ?? '');
    if (verb === 'stash') {
      const [does = 'push'] = words;
      if (!/^(?:list|show|pop|apply)$/.test(does)) this.#stashed = true;
      return this.#stashed
        ? undefined
        : { revision: 'the stash', shown: without('-'), takes: /^(?:pop|apply)$/.test(does) };
    }
    if (!OF_REVISIONS.test(verb) && !OF_EITHER.test(verb)) return undefined;
    const revisions = revisionsIn(verb, words);
    const revision = revisions.findLast(this.#isForeign) ?? words.find((word) => EVERY_REF.test(word));
    if (revision === undefined) return undefined;
    // A diff from the revision shows its lines as removed, and the agent's own as added.
    const isFrom = verb === 'diff' && !words.includes('-R') && !revisions.slice(1).some(this.#isForeign);
    const applies = TAKING.test(verb) || /\| ?(?:git (?:apply|am)|patch)\b|:\S{1,200} ?> ?\w/.test(shell);
    return { revision, shown: without(isFrom ? '+' : '-'), takes: applies && !/^(?:main|master)$/.test(revision) };
  }
}
