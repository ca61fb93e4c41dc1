import { INSTRUCTION } from '../../audit/task.js';
import type { SuggestionEvidence } from '../../review/suggestion.js';
import { once } from '../../support/on-first-use.js';
import { locateTest } from '../../syntax/locate-test.js';
import { type Failure, oncePer, type TaskView, type TrialView } from '../rule.js';
import { type ChangeLine, changeLinesOf, linesOfFile } from './change.js';
import { type Declared, declarationsIn } from './declarations.js';
import { lex } from './lexer.js';
import { type Material, materialOf, productLines } from './material.js';
import { newNamesIn } from './names.js';

/** Something that a failing test needs and the submission lacks. */
export interface Gap {
  /** A `choice` is a container type, or whether to raise an exception. */
  kind: 'name' | 'wording' | 'choice';
  /** Such as "the field Policy.Cooldown". */
  needs: string;
  /** What the submission has in its place, as a clause. */
  instead?: string;
  /** The sentence of the instruction that settles it. Absent where nothing does. */
  stated?: string;
  evidence: SuggestionEvidence;
}

export type Shortfall = Pick<Gap, 'needs' | 'instead' | 'stated'>;

/** A failed trial beside its task. */
export interface FailedWork {
  view: TrialView;
  material: Material;
  /** Its failures, without those of tests that pass before the change: the repository settles what they need. */
  failures: Failure[];
  /** What the submission's lines declare, outside its own tests. */
  declared(): Declared[];
  /** The text that it adds there. */
  written(): string;
}

/** A suite that fails by the hundred has one cause. */
const MOST_FAILURES = 100;

const materialsOf = oncePer((_task: TaskView) => new Map<string | undefined, Material>());

export function attemptOf(view: TrialView): FailedWork {
  const lines = once(() => productLines(linesHandedIn(view)));
  const { required = [], regressionGroup } = view.task ?? {};
  const failures = view.failures.slice(0, MOST_FAILURES);
  const failed = new Set(failures.map(({ test }) => test));
  const old = new Set(
    (failed.size > 0 ? required : [])
      .filter(({ id, group }) => group === regressionGroup && failed.has(id))
      .map(({ id }) => id),
  );
  const material = materialFor(view);
  // Such a test passed before only by accident: a name that is missing raises an exception too.
  const usesNew = (test: string): boolean => {
    const source = view.task && locateTest(test, view.task.files);
    return !!source && newNamesIn(source.text, material).length > 0;
  };
  return {
    view,
    failures: failures.filter(({ test }) => !old.has(test) || usesNew(test)),
    material,
    declared: once(() => declarationsIn(lex(lines()))),
    written: once(() =>
      lines()
        .filter(({ state }) => state === 'added')
        .map(({ text }) => text)
        .join('\n'),
    ),
  };
}

function materialFor(view: TrialView): Material {
  const { task, trial } = view;
  const byPart = task && materialsOf(task);
  const known = byPart?.get(trial.part);
  if (known) return known;
  // A solver has also read the instructions of earlier parts.
  const all = trial.part === undefined ? undefined : task?.files.get(INSTRUCTION)?.content.toString();
  const material = materialOf({
    ...task,
    files: task?.files ?? new Map(),
    instruction: [view.instruction, all].filter(Boolean).join('\n\n'),
    reference() {
      const reference = view.reference();
      return reference ? changeLinesOf(reference) : [];
    },
  });
  byPart?.set(trial.part, material);
  return material;
}

function linesHandedIn({ trial, content, submitted }: TrialView): ChangeLine[] {
  const kind = trial.submission?.kind;
  if (kind === 'patch' || kind === 'text') return changeLinesOf({ kind, content: Buffer.from(content() ?? '') });
  return submitted().flatMap(({ path, text }) => linesOfFile(path, Buffer.from(text)));
}
