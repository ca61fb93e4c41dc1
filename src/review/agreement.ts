import type { ReviewerKind, Tag } from '../audit/tag.js';
import type { Audit } from '../store/audit.js';
import { groupBy } from '../support/collections.js';
import { compareText } from '../support/text.js';
import { cohensKappa, krippendorffsAlpha } from './coefficients.js';
import { judgeTrial, readingsOf, taggedTrials } from './readings.js';
import { TagBook } from './tag-book.js';

/** A coefficient is null where it is undefined: nothing was read twice, or every reading gave the same tag. */
export interface Agreement {
  /** By name, with how many trials each has tagged. */
  reviewers: { reviewer: string; kind: ReviewerKind; trials: number }[];
  /** Each two reviewers who have tagged a trial in common. */
  pairs: PairAgreement[];
  /** Over the trials that two or more people have tagged. */
  people: { reviewers: string[]; overlap: number; alpha: number | null };
  /** Each model against the tag that people settled on, over the trials that have both. */
  models: { reviewer: string; overlap: number; agreed: number; alpha: number | null }[];
}

export interface PairAgreement {
  reviewers: [string, string];
  kinds: [ReviewerKind, ReviewerKind];
  /** Trials that both have tagged. */
  overlap: number;
  /** Those on which they gave the same tag. */
  agreed: number;
  kappa: number | null;
}

interface Unit {
  /** By reviewer. */
  tags: Map<string, Tag>;
  /** What people made of it in the end, rulings included. Absent if they dispute it or have not read it. */
  settled?: Tag;
}

/** How far reviewers agree. A ruling is made in sight of the others' tags, so it is not its author's reading. */
export function agreement(audit: Audit, tags: TagBook = new TagBook(audit)): Agreement {
  const read = taggedTrials(audit, tags).map((trial) => {
    const records = tags.records(trial);
    const independent = records.filter((record) => !record.ruling);
    const byPeople = records.filter((record) => record.kind === 'human');
    return {
      readings: readingsOf(audit, trial, independent).flatMap(({ tag, ...by }) => (tag ? [{ ...by, tag }] : [])),
      settled: judgeTrial(audit, trial, byPeople),
    };
  });
  const units = read.map(
    ({ readings, settled }): Unit => ({
      tags: new Map(readings.map(({ reviewer, tag }) => [reviewer, tag])),
      settled: settled === 'disputed' || settled === null ? undefined : settled,
    }),
  );
  const everyReading = read.flatMap(({ readings }) => readings);
  const reviewers = [...groupBy(everyReading, ({ reviewer }) => reviewer)]
    .map(([reviewer, own]) => ({ reviewer, kind: own[0]?.kind ?? 'human', trials: own.length }))
    .sort((a, b) => compareText(a.reviewer, b.reviewer));
  const named = (wanted: ReviewerKind): string[] =>
    reviewers.filter(({ kind }) => kind === wanted).map(({ reviewer }) => reviewer);
  return {
    reviewers,
    pairs: reviewers
      .flatMap((first, index) => reviewers.slice(index + 1).map((second) => pairOf(units, first, second)))
      .filter(({ overlap }) => overlap > 0),
    people: amongPeople(units, named('human')),
    models: named('model').map((model) => againstPeople(units, model)),
  };
}

type Named = Agreement['reviewers'][number];

function pairOf(units: readonly Unit[], first: Named, second: Named): PairAgreement {
  const pairs = bothGiven(units.map(({ tags }) => [tags.get(first.reviewer), tags.get(second.reviewer)]));
  return {
    reviewers: [first.reviewer, second.reviewer],
    kinds: [first.kind, second.kind],
    ...countsOf(pairs),
    kappa: cohensKappa(pairs),
  };
}

function amongPeople(units: readonly Unit[], reviewers: string[]): Agreement['people'] {
  const given = units.map(({ tags }) => reviewers.flatMap((name) => tags.get(name) ?? []));
  return { reviewers, overlap: given.filter(({ length }) => length > 1).length, alpha: krippendorffsAlpha(given) };
}

// Pooling the model with every person would credit it with the people's agreement among themselves.
function againstPeople(units: readonly Unit[], reviewer: string): Agreement['models'][number] {
  const pairs = bothGiven(units.map(({ tags, settled }) => [tags.get(reviewer), settled]));
  return { reviewer, ...countsOf(pairs), alpha: krippendorffsAlpha(pairs) };
}

function bothGiven(pairs: readonly [Tag | undefined, Tag | undefined][]): [Tag, Tag][] {
  return pairs.filter((pair): pair is [Tag, Tag] => !pair.includes(undefined));
}

function countsOf(pairs: readonly [Tag, Tag][]): { overlap: number; agreed: number } {
  return { overlap: pairs.length, agreed: pairs.filter(([a, b]) => a === b).length };
}
