import type { GateTrial } from '../assessment/inputs.js';
import type { Receipt } from '../audit/run.js';
import { jobSettingsOf, outcomeOf, type Trial, type TrialSummary } from '../audit/trial.js';
import { formatNamed } from '../formats/index.js';
import type { TagBook } from '../review/tag-book.js';
import { digestOfRawResults } from '../running/key.js';
import type { Audit } from '../store/audit.js';
import { type Digest, digestOf } from '../support/digest.js';
import { UserError } from '../support/errors.js';
import type { LoadedTask } from '../tasks/loaded-task.js';

export interface Regrading {
  /** By trial. For one that is absent, its last regrade is taken to have read today's. */
  rawResults: Record<string, Digest | undefined>;
  receipts: readonly Receipt[];
}

type Judged = Pick<TrialSummary, 'id' | 'task' | 'part' | 'verdicts' | 'exclusion' | 'submission'>;

export function gateTrialsOf(
  audit: Audit,
  trials: readonly Trial[],
  tags: TagBook,
  regrading?: Regrading,
): GateTrial[] {
  const lastRead = new Map(regrading?.receipts.map(({ inputs }) => [inputs.trial, inputs.rawResults]));
  const required = audit.catalog.task(trials[0]?.task ?? '')?.requiredTests;
  return trials.map((trial) => {
    const regrader = regrading && formatNamed(trial.format).regrader;
    return Object.assign(gateTrialOf(audit, trial, tags), {
      failing: trial.failing?.map(({ id, metrics }) => ({ id, metrics })),
      rawResults: regrading?.rawResults[trial.id] ?? lastRead.get(trial.id),
      regradable: trial.regradable,
      facts: regrader?.factsOf(trial),
      jobSettings: jobSettingsOf(trial),
      isReference: regrader?.isReference?.(trial),
      otherTestsRequired: !!required && !!trial.requiredTests && trial.requiredTests !== required,
    });
  });
}

export function gateTrialOf(audit: Audit, trial: Judged, tags: TagBook): GateTrial {
  const { id, part, verdicts, submission } = trial;
  const byMetric = <T>(of: (metric: string) => T): Record<string, T> =>
    Object.fromEntries(Object.keys(verdicts).map((metric) => [metric, of(metric)]));
  return {
    id,
    part,
    verdicts,
    submission,
    outcome: outcomeOf(trial),
    intact: !!submission && audit.blobs.hasSubmission(submission),
    tags: byMetric((metric) => tags.judgement(trial, metric)),
    taggedTests: byMetric((metric) => tags.namedTests(trial, metric)),
  };
}

/** The digest of each trial's raw results, where the archive still has them. */
export async function rawResultsOf({ audit, format, trials }: LoadedTask): Promise<Regrading['rawResults']> {
  const digests: Regrading['rawResults'] = {};
  for (const trial of trials.filter(({ regradable }) => regradable)) {
    try {
      const files = [...((await format.regrader?.rawResults(audit.rootOf(trial), trial)) ?? [])];
      digests[trial.id] = digestOfRawResults(
        Object.fromEntries(files.map(([name, file]) => [name, digestOf(file.content)])),
      );
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }
  return digests;
}
