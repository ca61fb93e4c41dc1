import type { GradedResult, Receipt, RunInputs, Setting, Subject } from '../audit/run.js';
import { groupBy } from '../support/collections.js';
import type { Digest } from '../support/digest.js';
import { inputsOf, keyOf } from './key.js';

export interface NeededRun {
  /** Equal for runs that can stand in for each other. */
  id: string;
  inputs: RunInputs;
  repeat: number;
  subject: Subject;
  state: 'done' | 'errored' | 'untried';
}

/** What the receipts hold on one set of inputs. */
export interface KnownRuns {
  /** Whether some of the repeats asked for were never tried. */
  pending: boolean;
  /** Why one of them has no result, if it was tried. */
  error?: string;
  /** Every result on these inputs, however many were asked for, so that none can be retried away. */
  results: GradedResult[];
  receipts: Receipt[];
  /** One for each repeat. */
  runs: NeededRun[];
}

export function gradedResults(receipts: readonly Receipt[]): GradedResult[] {
  return receipts.map(({ result }) => result).filter((result) => result.status === 'graded');
}

/** Finds receipts by their inputs. It lists the runs that were asked for, so the rules also make the plan. */
export class ReceiptLookup {
  readonly #byKey: Map<Digest, Receipt[]>;
  readonly #needed = new Map<string, NeededRun>();

  constructor(receipts: readonly Receipt[]) {
    this.#byKey = groupBy(receipts, (receipt) => keyOf(receipt.inputs));
  }

  /** Looks without asking for any run. */
  find(setting: Setting, evaluator: Digest, subject: Subject, repeats = 1): KnownRuns {
    const inputs = inputsOf(setting, evaluator, subject);
    const key = keyOf(inputs);
    const receipts = this.#byKey.get(key) ?? [];
    const known: KnownRuns = { pending: false, results: gradedResults(receipts), receipts, runs: [] };
    for (let repeat = 1; repeat <= repeats; repeat++) {
      const attempts = receipts.filter((receipt) => receipt.repeat === repeat).map((receipt) => receipt.result);
      const last = attempts.find((result) => result.status === 'graded') ?? attempts.at(-1);
      if (!last) known.pending = true;
      else if (last.status === 'error') known.error = last.cause;
      const state = !last ? 'untried' : last.status === 'error' ? 'errored' : 'done';
      known.runs.push({ id: `${key}#${repeat}`, inputs, repeat, subject, state });
    }
    return known;
  }

  /** As `find`, and lists the runs as needed. */
  need(setting: Setting, evaluator: Digest, subject: Subject, repeats = 1): KnownRuns {
    const known = this.find(setting, evaluator, subject, repeats);
    for (const run of known.runs) this.#needed.set(run.id, run);
    return known;
  }

  /** The runs listed since the last call. */
  takeNeeded(): NeededRun[] {
    const runs = [...this.#needed.values()];
    this.#needed.clear();
    return runs;
  }
}
