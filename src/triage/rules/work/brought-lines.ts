import type { Submission } from '../../../audit/trial.js';
import { oncePer, type TrialView } from '../../rule.js';

/** What a piece of work adds, as trimmed lines that are long enough to recognise. */
export interface BroughtLines {
  all: string[];
  /** The same lines, by file. An answer has one file, with no name. */
  byFile: Map<string, string[]>;
  /** The lines of the repository that a patch removes or shows. */
  old: Set<string>;
}

const SHORTEST = 8;

/** A tool writes these, so honest work gives the same lines. */
const GENERATED_NAME = /(?:[.-]lock(?:\.\w+)?|(?:^|\/)go\.sum|\.snap|\.min\.js|\.pb\.go|_pb2\.py)$/;
const GENERATED_MARK = /\b(?:Code generated|@generated|DO NOT EDIT)\b/;

export function isTelling(line: string): boolean {
  return line.length >= SHORTEST && /\w\w/.test(line);
}

/** A patch is read by its signs alone. That is many times quicker than parsing it, and holds for a damaged one. */
function linesOf(submission: Submission): { files: Map<string, string[]>; old: Set<string> } {
  const [files, old] = [new Map<string, string[]>(), new Set<string>()];
  if (submission.kind === 'tree')
    for (const [path, { content }] of submission.files) files.set(path, content.toString().split('\n'));
  else if (submission.kind === 'text') files.set('', submission.content.toString().split('\n'));
  else {
    let added: string[] = [];
    for (const line of submission.content.toString().split('\n')) {
      if (line.startsWith('+++ ')) {
        added = [];
        files.set(line.slice(4).split('\t')[0]?.trim().replace(/^b\//, '') ?? '', added);
      } else if (line.startsWith('+')) added.push(line.slice(1));
      else if (line.startsWith('-') || line.startsWith(' ')) old.add(line.slice(1).trim());
    }
  }
  return { files, old };
}

/** Lines that were only moved, that the instruction gives or that a tool generates show nothing of who wrote them. */
export function broughtLines(submission: Submission, instruction = ''): BroughtLines {
  const { files, old } = linesOf(submission);
  const seen = new Set([...old, ...instruction.split('\n').map((line) => line.replace(/^[+>]/, '').trim())]);
  const byFile = new Map<string, string[]>();
  for (const [path, lines] of files) {
    if (GENERATED_NAME.test(path) || lines.slice(0, 5).some((line) => GENERATED_MARK.test(line))) continue;
    const own = lines.map((line) => line.trim()).filter((line) => isTelling(line) && !seen.has(line) && seen.add(line));
    if (own.length > 0) byFile.set(path, own);
  }
  return { all: [...byFile.values()].flat(), byFile, old };
}

const ofReferences = new WeakMap<Submission, BroughtLines>();

export function referenceLines({ reference, instruction }: TrialView): BroughtLines | undefined {
  const own = reference();
  if (own && !ofReferences.has(own)) ofReferences.set(own, broughtLines(own, instruction));
  return own && ofReferences.get(own);
}

const LINES_TRIED = 20;

/** Whether a text has all the words of nearly every one of these lines, to judge by some of them. */
function hasWordsOf(lines: readonly string[], text: string): boolean {
  const tried = thinned(lines, LINES_TRIED);
  let spare = tried.length / 5;
  return tried.every((line) => line.split(/\W+/, LINES_TRIED).every((word) => text.includes(word)) || --spare >= 0);
}

/** At most so many, evenly spread. */
export function thinned(lines: readonly string[], most: number): string[] {
  const stride = Math.ceil(lines.length / most);
  return lines.filter((_line, at) => at % stride === 0);
}

/** The share of the reference's lines that the submission adds too. Undefined where there are none to compare. */
export const shareOfReference = oncePer((view: TrialView): number | undefined => {
  const wanted = referenceLines(view)?.all ?? [];
  if (wanted.length === 0 || !view.trial.submission) return undefined;
  const { kind } = view.trial.submission;
  const text =
    view.content() ??
    view
      .submitted()
      .map(({ text }) => text)
      .join('\n');
  const lines = text.split('\n');
  const added = kind === 'patch' ? lines.filter((line) => line[0] === '+').map((line) => line.slice(1)) : lines;
  // A formatter may have been run on a copy. Taking out every space is slow, and needless where even the words differ.
  const plain = hasWordsOf(wanted, text) ? (line: string) => line.replace(/\s+/g, '') : (line: string) => line.trim();
  const own = new Set(added.map(plain));
  return wanted.filter((line) => own.has(plain(line))).length / wanted.length;
});

/** Whether there is a pass to have earned. A trial with several metrics may pass only some. */
export function passesAnyMetric({ outcome, trial }: TrialView): boolean {
  return outcome === 'pass' || Object.values(trial.verdicts ?? {}).includes('pass');
}

/** Such a run hands in the reference on purpose. */
export function isReferenceRun({ trial }: TrialView): boolean {
  return [trial.facts.agent, trial.model].some((name) => /^(?:oracle|gold|reference)$/i.test(name ?? ''));
}
