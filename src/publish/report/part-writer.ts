import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Scores } from '../../scoring/score.js';
import type { ScoreState } from '../../scoring/state.js';
import type { Audit } from '../../store/audit.js';
import { digestOf } from '../../support/digest.js';
import { once } from '../../support/on-first-use.js';
import { stampOfFiles } from '../../support/reads.js';
import { BundleFolder } from '../bundle/folder.js';
import { type BundleOptions, bundlePartOf } from '../bundle/part.js';
import { bundledTasks, finishBundle, type WrittenBundle } from '../bundle/write.js';
import { issueMaker } from '../issues/write.js';
import { partsOf } from '../parts.js';
import { type ReportPart, reportPartOf } from './part.js';

/** A part, with the name under which the index says how its files stood when they were last written. */
type NamedPart = ReportPart & { key: string };

/** Writes the pages and the evidence of the tasks that have changed since the last report, or whose files there have. */
export class PartWriter {
  readonly #audit: Audit;
  readonly #state: ScoreState;
  readonly #options: BundleOptions;
  readonly #bundle: () => BundleFolder;
  readonly #made: NamedPart[] = [];

  constructor(audit: Audit, state: ScoreState, { includeTests = false, includeTrajectories = false }: BundleOptions) {
    this.#audit = audit;
    this.#state = state;
    this.#options = { includeTests, includeTrajectories };
    this.#bundle = once(() => new BundleFolder(path.join(audit.paths.reports, 'bundle')));
  }

  write({ hypothetical }: Scores, portable: (text: string) => string): Promise<ReportPart[]> {
    const [audit, options, bundled] = [this.#audit, this.#options, bundledTasks(this.#state)];
    // Opened now, so that no part takes its listing for an input.
    const bundle = this.#bundle();
    const issues = issueMaker(audit);
    const inBundle = (tasks: readonly string[]): string[] => tasks.filter((task) => bundled.has(task));
    return partsOf<NamedPart>(audit, this.#state, {
      name: 'report',
      tasks: [...audit.receiptStore.tasks(), ...hypothetical.map(({ task }) => task)],
      inputsOf: (tasks) => [options, inBundle(tasks)],
      holds: (part) => issues.holds(part.issues) && audit.catalog.memos.has(part.key, this.#stampOf(part)),
      make: async (state, tasks) => {
        const part = {
          ...(await reportPartOf(audit, state, portable)),
          bundle: bundlePartOf(audit, state, inBundle(tasks), bundle, options),
          issues: await issues.make(state, tasks),
          key: `written ${tasks[0]}`,
        };
        this.#made.push(part);
        return part;
      },
    });
  }

  finish(scores: Scores, parts: readonly ReportPart[]): WrittenBundle {
    const { memos } = this.#audit.catalog;
    const written = finishBundle(
      this.#audit,
      this.#state,
      scores,
      this.#bundle(),
      parts.map(({ bundle }) => bundle),
    );
    memos.ifWritable(() => {
      for (const part of this.#made) memos.put(part.key, this.#stampOf(part), {});
    });
    return written;
  }

  /** Of what the files should hold, and of how they stand. */
  #stampOf({ pages, bundle }: ReportPart): string {
    const { reports } = this.#audit.paths;
    const paths = [
      ...pages.map(([name]) => `${reports}/${name}`),
      ...bundle.files.map(([name]) => `${reports}/bundle/${name}`),
    ];
    return digestOf(JSON.stringify([pages, bundle.files, stampOfFiles(paths) ?? randomUUID()]));
  }
}
