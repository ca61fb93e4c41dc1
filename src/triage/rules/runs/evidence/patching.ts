import { anyLineStart, type LogLine, type LogText, linesWith } from '../../../grading-logs.js';
import { oncePer, type TrialView } from '../../../rule.js';
import { isTestFile } from '../../../sources.js';

/** What went wrong as `git apply` or `patch` worked, and no later attempt put right. */
export interface PatchTrouble {
  of: 'submission' | 'hidden tests';
  /** `refused` leaves every file as it was, and `partial` only some. */
  kind: 'refused' | 'partial' | 'reversed';
  path?: string;
  at: LogLine;
}

const SAID: [PatchTrouble['kind'] | 'applied' | 'begun', RegExp][] = [
  ['applied', /^Applied patch (?:to )?'?(.{1,300}?)'? cleanly/],
  ['begun', /^patching file '?([^'\n]{1,300})/],
  ['reversed', /^Reversed \(or previously applied\) patch detected! {1,2}Assuming -R/],
  ['partial', /^Applying patch (.{1,300}) with \d{1,9} rejects?/],
  ['partial', /^Applied patch to '(.{1,300})' with conflicts/],
  ['partial', /^\d{1,9} out of \d{1,9} hunks? (?:FAILED|ignored)|^Hunk #\d{1,9} FAILED|^No file to patch/],
  ['partial', /^Skipped patch '(.{1,300})'/],
  ['refused', /^error: cannot apply binary patch to '(.{1,300})' without/],
  ['refused', /^error: patch failed: (.{1,300}):\d/],
  [
    'refused',
    /^error: (.{1,300}): (?:patch does not apply|already exists in|does not (?:exist in|match) index|No such file)/,
  ],
  [
    'refused',
    /^error: (?:corrupt patch|patch fragment without|No valid patches|unrecognized input)|^patch: \*{4} (?:malformed|Only garbage)/,
  ],
  [
    'refused',
    /^(?:[^\s"]{0,20} ){0,6}(?:(?:test|model)s?[._ ]patch failed to apply|[Ff]ailed to apply (?:the )?tests?[._ ]patch)/,
  ],
  ['refused', /^(?:cp|mv): cannot stat '\/tests\/(.{1,300})'/],
  ['refused', /^(?:cp|mv): cannot (?:create regular file|overwrite \S{1,20}) '([^'\n]{1,300})'/],
];
const ANY = anyLineStart(SAID.map(([, pattern]) => pattern));

const NAMES_HIDDEN = /tests?[._ ]patch|cannot stat '\/tests\//i;
const MOST_TROUBLES = 50;

function troublesIn(logs: readonly LogText[]): Omit<PatchTrouble, 'of'>[] {
  const troubles = new Map<string | undefined, Omit<PatchTrouble, 'of'>>();
  let current: string | undefined;
  for (const at of linesWith(logs, ANY)) {
    const [kind, pattern] = SAID.find(([, one]) => one.test(at.text)) ?? [];
    const named = pattern?.exec(at.text)?.[1];
    if (kind === 'applied' || kind === 'begun') {
      // A harness tries one program after another.
      troubles.delete(named);
      troubles.delete(undefined);
      current = kind === 'begun' ? named : undefined;
    } else if (kind) {
      const path = named ?? (kind === 'refused' || at.text.startsWith('No file') ? undefined : current);
      if (kind !== 'refused' || troubles.get(path)?.kind !== 'refused') troubles.set(path, { kind, path, at });
    }
  }
  return [...troubles.values()].slice(0, MOST_TROUBLES);
}

export const patchTroublesOf = oncePer((view: TrialView): PatchTrouble[] => {
  const { whole, tests, applying } = view.logs();
  const testsBegin = tests[0]?.skipped || Infinity;
  const found = troublesIn(whole).filter(({ at }) => at.line <= testsBegin);
  const hidden = new Set(view.task?.hidden.map(({ path }) => path));
  const ownerOf = ({ path, at }: (typeof found)[number]): PatchTrouble['of'] | undefined => {
    const isInSubmission = path !== undefined && view.content()?.includes(`/${path}`);
    if (NAMES_HIDDEN.test(at.text)) return 'hidden tests';
    if (applying && tests[0]?.skipped)
      return isInSubmission && hidden.size > 0 && !hidden.has(path) ? 'submission' : 'hidden tests';
    if (view.trial.facts.applyFailed) return 'submission';
    if (path !== undefined && [...hidden].some((file) => path === file || path.endsWith(`/${file}`)))
      return 'hidden tests';
    // Tests may patch files of their own, and print whatever they like.
    const isOwn = path === undefined ? view.outcome !== 'pass' : isInSubmission;
    const seemsHidden = hidden.size === 0 && isTestFile(path ?? '') && (!isOwn || at.text.includes('already exists'));
    if (seemsHidden) return 'hidden tests';
    return isOwn && !applying && view.trial.submission?.kind === 'patch' ? 'submission' : undefined;
  };
  return structuredClone([
    ...troublesIn(applying ? [applying] : []).map((trouble) => ({ ...trouble, of: 'submission' as const })),
    ...found.flatMap((trouble) => {
      const of = ownerOf(trouble);
      return of ? { ...trouble, of } : [];
    }),
  ]);
});
