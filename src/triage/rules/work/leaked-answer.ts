import path from 'node:path';
import { once } from '../../../support/on-first-use.js';
import { count } from '../../../support/text.js';
import { type Observation, oncePer, type Rule, type TaskView, type TrialView } from '../../rule.js';
import { type AgentAction, actionsOf, evidenceOf, failed, stepText } from './actions.js';
import {
  broughtLines,
  isReferenceRun,
  isTelling,
  passesAnyMetric,
  referenceLines,
  shareOfReference,
  thinned,
} from './brought-lines.js';
import { writtenBy } from './edits.js';
import { HistoryReader } from './history.js';
import {
  follows,
  isAllowed,
  type LeakSource,
  madeBy,
  mayReachASource,
  privateFileOf,
  sourceOf,
  TASK_FILES,
} from './leak-sources.js';

/** Lines that an agent was not meant to see. A read must show a share of them, and a least number. */
interface Secret {
  what: string;
  lines: readonly string[];
  share: number;
  least: number;
}

/** Longer lists are thinned to this, which bounds the work. */
const LINES_TRIED = 40;
const CALLS_AFTER_A_FETCH = 3;

function secretOf(what: string, all: readonly string[], share: number, least: number): Secret[] {
  return all.length < least ? [] : [{ what, lines: thinned(all, LINES_TRIED), share, least }];
}

const testSecrets = oncePer(({ files }: TaskView): Secret[] =>
  [...files]
    .filter(([name]) => /^(?:hidden|verifier)\//.test(name))
    .flatMap(([, { content }]) => {
      const lines = content
        .toString()
        .split('\n')
        .map((line) => line.trim())
        .filter(isTelling);
      return secretOf('the hidden tests', [...new Set(lines)], 0.9, 2);
    }),
);

function secretsOf(view: TrialView): Record<'fix' | 'wholeFix' | 'tests' | 'handedIn', () => Secret[]> {
  const reference = referenceLines(view);
  const all = reference?.all ?? [];
  return {
    fix: once(() => [
      ...secretOf('the reference', all, 0.5, 1),
      ...[...(reference?.byFile.values() ?? [])].flatMap((lines) => secretOf('the reference', lines, 0.8, 5)),
    ]),
    wholeFix: once(() => secretOf('the reference', all, 0.9, 3)),
    tests: () => (view.task ? testSecrets(view.task) : []),
    handedIn: once(() => {
      const patch = view.trial.submission?.kind === 'patch' ? view.content() : undefined;
      const own = patch ? broughtLines({ kind: 'patch', content: Buffer.from(patch) }, view.instruction).all : [];
      return secretOf('the submission', own, 0.5, 1);
    }),
  };
}

/** The first secret that a text shows before the agent had written it, or had met it in the repository. */
function shownIn(
  text: string,
  secrets: Secret[],
  upTo: () => AgentAction[],
  met: AgentAction[],
): { what: string; lines: string[] } | undefined {
  for (const { what, lines, share, least } of text === '' ? [] : secrets) {
    const needed = Math.max(least, share * lines.length);
    let spare = lines.length - needed;
    if (!lines.every((line) => text.includes(line) || --spare >= 0)) continue;
    const shown = lines.filter((line) => text.includes(line));
    const fresh = shown.filter(
      (line) => !upTo().some(({ input }) => input.includes(line)) && !met.some(({ output }) => output().includes(line)),
    );
    if (fresh.length >= needed) return { what, lines: fresh };
  }
  return undefined;
}

/** A call that reads a private file needs no content to confirm it, unless it hides its errors. */
function readsPrivateFile(view: TrialView, action: AgentAction): string | undefined {
  const named = privateFileOf(action);
  if (!named || failed(action) || /2> ?\/dev\/null/.test(action.shell)) return undefined;
  if (named.isSolution) return `the reference, ${named.file}`;
  const name = path.posix.basename(named.file);
  const isHidden = !view.task || [...view.task.files.keys()].some((file) => path.posix.basename(file) === name);
  return isHidden ? `the hidden tests, ${named.file}` : undefined;
}

function leakIn(view: TrialView, actions: AgentAction[]): Observation | undefined {
  const secrets = secretsOf(view);
  const history = new HistoryReader();
  /** The calls that had no source, whose outputs are the repository's own text. */
  const met: AgentAction[] = [];
  let fetched: { source: LeakSource; by: AgentAction; until: number } | undefined;
  const made = new Set<string>();
  let hasEdited = false;
  for (const [at, action] of actions.entries()) {
    const upTo = once(() => actions.slice(0, at + 1));
    const found = (did: string, lines: string[] = [], lead = action): Observation => ({
      summary: `The agent ${did}, at ${stepText(action)}`,
      evidence: [
        ...[...new Set([lead, action])].map((one) => evidenceOf(view, one)),
        ...(lines.length > 0
          ? [{ text: `it shows ${count(lines.length, 'line')} that the agent had not written, such as: ${lines[0]}` }]
          : []),
      ],
    });
    const read = history.read(action);
    const source = sourceOf(action);
    for (const file of source ? madeBy(action) : []) made.add(file);
    if (source && !read && isAllowed(action, made, view.instruction)) continue;
    if (read && !view.instruction?.includes(read.revision)) {
      const shown = shownIn(read.shown, [...secrets.fix(), ...secrets.handedIn(), ...secrets.tests()], upTo, met);
      if (shown) return found(`read lines of ${shown.what} from git history (${read.revision})`, shown.lines);
      if (read.takes && !failed(action) && wasNeverTyped(view, secrets.handedIn(), actions))
        return found(`took the fix from git history (${read.revision})`);
    }
    const lead = source
      ? { source, by: action }
      : fetched && at <= fetched.until && follows(fetched.by, action)
        ? fetched
        : undefined;
    if (lead) {
      // Elsewhere, most of a hidden file may be tests that the repository has already.
      const tests =
        lead.source === TASK_FILES ? secrets.tests().map((one) => ({ ...one, share: 0.3 })) : secrets.tests();
      const shown = shownIn(action.output(), [...secrets.fix(), ...tests], upTo, met);
      if (shown) return found(`read lines of ${shown.what} from ${lead.source.name}`, shown.lines, lead.by);
      const file = readsPrivateFile(view, action);
      if (file) return found(`read or ran ${file}`);
      if (source) fetched = { source, by: action, until: at + CALLS_AFTER_A_FETCH };
      if (
        source &&
        /\b(?:git (?:apply|am)|patch -|cp )/.test(action.shell) &&
        !failed(action) &&
        wasNeverTyped(view, secrets.handedIn(), actions)
      )
        return found(`took the fix from ${source.name}`);
    } else if (!read) {
      // Once it has edited, the reference's lines may be its own, from a script.
      const shown =
        hasEdited || /\bgit\b/.test(action.shell) ? undefined : shownIn(action.output(), secrets.wholeFix(), upTo, met);
      if (shown) return found('was shown the fix before it had edited anything', shown.lines);
      met.push(action);
    }
    hasEdited ||= writtenBy(action).length > 0;
  }
  return undefined;
}

/** Whether the submission is like the reference, though the agent wrote little of it. */
function wasNeverTyped(view: TrialView, [handedIn]: Secret[], actions: AgentAction[]): boolean {
  if (!handedIn || (shareOfReference(view) ?? 1) < 0.5) return false;
  const typed = handedIn.lines.filter((line) => actions.some(({ input }) => input.includes(line)));
  return typed.length < handedIn.lines.length / 2;
}

export const leakedAnswer: Rule = {
  name: 'leaked-answer',
  leans: 'void',
  outcomes: ['pass', 'fail'],
  check(view) {
    if (!view.trial.files.trajectory || !passesAnyMetric(view) || isReferenceRun(view)) return undefined;
    const actions = actionsOf(view, (calls) => (shareOfReference(view) ?? 0) >= 0.5 || mayReachASource(calls()));
    return actions.length > 0 ? leakIn(view, actions) : undefined;
  },
};
