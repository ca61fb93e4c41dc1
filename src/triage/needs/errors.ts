import { stripVTControlCharacters } from 'node:util';
import { errorTextOf } from '../messages/error-text.js';
import type { TrialView } from '../rule.js';

/** What an interpreter or compiler says that it could not find, or could not call. */
export interface LookupFailure {
  about: 'name' | 'module' | 'parameter' | 'signature';
  name: string;
  /** The type in which it looked. */
  owner?: string;
  /** The module in which it looked. */
  module?: string;
  text: string;
  test?: string;
}

const NAME = String.raw`(?<name>[\w$]{1,100})`;
const OWNER = String.raw`(?<owner>\w{1,100})`;
const MODULE = String.raw`(?<module>[^\s'"]{1,300})`;
const PATH = String.raw`(?<name>[^\s'"]{1,300})`;

const SOURCES: [LookupFailure['about'], string][] = [
  // Python
  ['name', `module '${MODULE}' has no attribute '${NAME}'`],
  ['name', `'${OWNER}' (?:object )?has no attribute '${NAME}'`],
  ['name', `does not have the attribute '${NAME}'`],
  ['name', `cannot import name '${NAME}'(?: from '${MODULE}')?`],
  ['name', `(?:name '|ReferenceError:? )${NAME}'? is not defined`],
  ['module', `No module named '${PATH}'`],
  ['parameter', `unexpected keyword argument '${NAME}'`],
  ['signature', String.raw`\b${NAME}\(\) (?:takes (?:from )?\d|missing \d+ required)`],
  // JavaScript and TypeScript
  ['name', String.raw`\b${NAME}\)? is not a (?:function|constructor)`],
  ['name', `${MODULE}['"]{1,2} (?:has no exported member|does not provide an export)(?: named)? '${NAME}'`],
  ['name', `'${NAME}' does not exist [io]n type '(?:typeof )?${OWNER}?`],
  ['name', `Cannot find name '${NAME}'`],
  ['module', `(?:Cannot find module|Module not found|Failed to (?:resolve import|load url)) ['"]?${PATH}`],
  // Go
  ['name', String.raw`: undefined: (?:\w+\.)?${NAME}`],
  ['name', String.raw`\b${OWNER} has no field or method ${NAME}`],
  ['name', String.raw`unknown field '?${NAME}'? in struct literal of type (?:\S+\.)?${OWNER}`],
  ['signature', String.raw`(?:not enough|too many) arguments in call to (?:\S+\.)?${NAME}`],
  // Rust
  [
    'name',
    `(?:cannot find [a-z, ]{1,40}|no (?:method|field|function or associated item|variant)[a-z ]{0,30}) \`${NAME}\``,
  ],
  ['name', String.raw`unresolved import \x60(?<module>[\w:]{1,300})::${NAME}\x60`],
];
const PATTERNS = SOURCES.map(([about, source]) => ({ about, pattern: new RegExp(source) }));

/** Finds the few lines worth trying the patterns on. */
const CUE =
  /has no |not have the attr|annot (?:import|find)|is not (?:a [fc]|def)|No module|keyword arg|\(\) (?:takes|missing)|not (?:provide|exist|found ")|Failed to (?:res|load)|: undefined: |unknown field|arguments in call|\]: (?:no |unresolved)/g;
const MOST_LINES = 200;
const LONGEST_LINE = 600;

/** From the failing tests' messages, and from the log where tests gave no result. */
export function lookupFailuresOf({ trial, failures, unrun, log }: TrialView): LookupFailure[] {
  const silent = (trial.failing ?? []).filter(({ status }) => status !== 'failed');
  const texts = [
    ...failures.map(({ test, message }) => ({ test, text: errorTextOf(message) })),
    ...silent.map(({ id, message = '' }) => ({ test: id, text: errorTextOf(message) })),
    ...(unrun.length > 0 || !trial.failing?.length ? [{ test: undefined, text: log() }] : []),
  ];
  const lines = new Map<string, string | undefined>();
  for (const { test, text } of texts) {
    let tried = 0;
    for (const { index } of text.matchAll(CUE)) {
      if (lines.size >= MOST_LINES || tried++ >= MOST_LINES) break;
      const before = text
        .slice(Math.max(0, index - LONGEST_LINE / 2), index)
        .split('\n')
        .at(-1);
      const line = stripVTControlCharacters(
        before + (text.slice(index, index + LONGEST_LINE / 2).split('\n')[0] ?? ''),
      ).trim();
      if (!lines.has(line)) lines.set(line, test);
    }
  }
  return [...lines].flatMap(([text, test]): LookupFailure[] => {
    for (const { about, pattern } of PATTERNS) {
      const { name, owner, module } = pattern.exec(text)?.groups ?? {};
      // A value that is missing altogether says nothing of names.
      if (name) return owner === 'NoneType' ? [] : [{ about, name, owner, module, text, test }];
    }
    return [];
  });
}
