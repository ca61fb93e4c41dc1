import type { JudgementKind, TagRecord } from '../audit/tag.js';
import { INSTRUCTION } from '../audit/task.js';
import type { TrialSummary } from '../audit/trial.js';
import { type Judgement, rulingOver, settle, type VoidJudgement } from '../review/judgement.js';
import { keepingNotes, recordNote } from '../review/notes.js';
import { judgeTrial } from '../review/readings.js';
import type { TagBook } from '../review/tag-book.js';
import {
  recordTags,
  recordVoids,
  type TagRequest,
  undoRecords,
  undoTags,
  undoVoids,
  type VoidRequest,
} from '../review/tagging.js';
import { UserError } from '../support/errors.js';
import type { ServedAudit } from './served-audit.js';

export type Opinion = Omit<TagRecord, 'version' | 'trial' | 'submission' | 'undoes'>;

/** How a trial is tagged, as far as this reviewer may know. */
export interface Mark {
  trial: string;
  /** The judgement that counts for the score. In blind mode, the reviewer's own. */
  tag: Judgement;
  mine: Judgement;
  /** Oldest first, without those that their reviewer has since replaced. */
  opinions: Opinion[];
  /** The same three for whether it is void. Absent where nobody has said. */
  void?: { counted: VoidJudgement; mine: VoidJudgement; opinions: Opinion[] };
}

/** The marks that a write changed, and the revisions on either side of it. */
export interface Saved {
  from: string;
  to: string;
  marks: Mark[];
  /** The ids of the records that it added. */
  records: string[];
}

/** New details for the reviewer's latest tag on one trial. What is left out stays, and what is empty is cleared. */
export interface Annotation extends Pick<TagRequest, 'note' | 'quotes' | 'finding'> {
  trials: string[];
}

export interface Tagging extends Omit<TagRequest, 'trial'> {
  trials: string[];
}

export interface Voiding extends Omit<VoidRequest, 'trial'> {
  trials: string[];
}

export function allMarks(served: ServedAudit): Mark[] {
  const [book, trials] = [served.tags(), served.trials()];
  const tagged = book.judgedIds().flatMap((id) => trials.get(id) ?? []);
  return tagged.map((trial) => markOf(served, book, trial)).filter((mark) => mark.opinions.length > 0 || mark.void);
}

function markOf(served: ServedAudit, book: TagBook, trial: TrialSummary): Mark {
  const seen = (question: JudgementKind): { own: TagRecord[]; opinions: Opinion[] } => {
    const records = book.records(trial, question);
    const own = records.filter(({ reviewer }) => reviewer === served.reviewer.reviewer);
    const shown = served.blind ? own : records;
    const opinions = shown
      .filter((record, index) => !shown.slice(index + 1).some((later) => replaces(later, record)))
      // A tag outlives its finding, but a new tag could not name that.
      .map((record) => ({ ...record, finding: book.findingOf(trial, record) }))
      .map(({ version, trial, submission, undoes, ...opinion }) => opinion);
    return { own, opinions };
  };
  const [tags, voids] = [seen('tag'), seen('void')];
  const [mine, myVoid] = [judgeTrial(served.audit, trial, tags.own), settle(voids.own, 'void')];
  return {
    trial: trial.id,
    tag: served.blind ? mine : book.judgement(trial),
    mine,
    opinions: tags.opinions,
    ...(voids.opinions.length > 0 && {
      void: { counted: served.blind ? myVoid : book.voidOf(trial), mine: myVoid, opinions: voids.opinions },
    }),
  };
}

function replaces(later: TagRecord, earlier: TagRecord): boolean {
  if (later.reviewer !== earlier.reviewer || (earlier.ruling && !later.ruling)) return false;
  return !later.tests || (earlier.tests?.every((test) => later.tests?.includes(test)) ?? false);
}

export async function saveTags(served: ServedAudit, { trials, ...judgement }: Tagging): Promise<Saved> {
  if (served.blind && (judgement.ruling || judgement.finding)) {
    throw new UserError('Rulings and findings rest on what others said, which blind mode withholds.');
  }
  for (const trial of judgement.quotes?.length ? trials : []) await checkQuotes(served, trial, judgement.quotes);
  refuseIfRuled(served, trials, judgement, 'tag');
  const requests = trials.map((trial) => ({ trial, ...judgement }));
  // The first is the trial in view, whose own note the reviewer had in the box.
  return writing(served, (by) => {
    const rest = requests.length > 1 ? keepingNotes(served.audit, requests.slice(1), by) : [];
    return recordTags(served.audit, [...requests.slice(0, 1), ...rest], by);
  });
}

/** Changes no judgement. */
export async function annotate(
  served: ServedAudit,
  { trials: [trial = ''], finding, ...written }: Annotation,
): Promise<Saved> {
  if (written.quotes?.length) await checkQuotes(served, trial, written.quotes);
  if (finding === undefined) return writing(served, (by) => [recordNote(served.audit, { trial, ...written }, by)]);
  if (served.blind) throw new UserError('Findings rest on what others said, which blind mode withholds.');
  const records = served.tags().records(served.audit.trial(trial));
  const latest = records.findLast(({ reviewer }) => reviewer === served.reviewer.reviewer);
  if (!latest?.tag) throw new UserError(`You have no tag on ${trial}. Tag it first.`);
  const { tag, tests, note, quotes } = latest;
  const ruling = latest === records.findLast((record) => record.ruling);
  return writing(served, (by) =>
    recordTags(served.audit, [{ trial, tag, tests, note, quotes, ruling, finding, ...written }], by),
  );
}

/** A plain judgement under a ruling would count for nothing. A blind reader is not told that there is one. */
function refuseIfRuled(
  served: ServedAudit,
  trials: string[],
  { ruling, tests }: Pick<TagRecord, 'ruling' | 'tests'>,
  question: JudgementKind,
): void {
  if (ruling || served.blind) return;
  for (const trial of trials.flatMap((id) => served.trials().get(id) ?? [])) {
    const over = rulingOver({ tests } as TagRecord, served.tags().counted(trial, question));
    if (over)
      throw new UserError(
        `A ruling by ${over.reviewer} stands on ${trial.id}, so this would not count. Press r first to rule again.`,
      );
  }
}

export function saveVoids(served: ServedAudit, { trials, ...judgement }: Voiding): Saved {
  if (served.blind && judgement.ruling)
    throw new UserError('Rulings rest on what others said, which blind mode withholds.');
  refuseIfRuled(served, trials, judgement, 'void');
  const requests = trials.map((trial) => ({ trial, ...judgement }));
  return writing(served, (by) => recordVoids(served.audit, requests, by));
}

/** Withdraws the given records or, without any, the reviewer's latest on each trial. */
export function withdraw(
  served: ServedAudit,
  trials: string[],
  question: JudgementKind = 'tag',
  records?: string[],
): Saved {
  if (records) return writing(served, (by) => undoRecords(served.audit, records, by));
  return writing(served, (by) => (question === 'void' ? undoVoids : undoTags)(served.audit, trials, by));
}

function writing(served: ServedAudit, write: (by: Parameters<typeof undoTags>[2]) => TagRecord[]): Saved {
  const from = served.revision();
  const records = write({ reviewer: served.reviewer.reviewer, reviewerKind: served.reviewer.kind });
  const [to, book] = [served.revision(), served.tags()];
  return {
    from,
    to,
    records: records.map(({ id }) => id),
    marks: records.map(({ trial }) => markOf(served, book, served.audit.trial(trial))),
  };
}

/** Quotes are published as the task's own words. Browsers change the white space of a selection. */
async function checkQuotes(served: ServedAudit, trial: string, quotes: TagRequest['quotes'] = []): Promise<void> {
  const { task, facts } = served.audit.trial(trial);
  const files = (await served.task(task)).reader.opened?.files;
  // The page shows the prompt that was sent in place of the task's own.
  const textsOf = (file: string) => [files?.get(file)?.content.toString(), file === INSTRUCTION && facts.sentPrompt];
  const bare = (text: string): string => text.replace(/\s+/g, '');
  for (const { file, text } of quotes) {
    if (bare(text) === '' || !textsOf(file).some((whole) => whole && bare(whole).includes(bare(text)))) {
      const place = file === INSTRUCTION ? 'the instruction' : file;
      throw new UserError(`${JSON.stringify(text.slice(0, 60))} is not in ${place} of ${task}. Remove that quote.`);
    }
  }
}
