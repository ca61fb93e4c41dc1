import path from 'node:path';
import { nameOf } from '../../corrections/finding.js';
import type { AnswerDraft } from '../../experiments/accept/draft.js';
import { groupBy } from '../../support/collections.js';
import { count, printableLine, sample } from '../../support/text.js';

const SHOWN = { steps: 10, characters: 150 };
const VERBS = { pass: 'passes', fail: 'fails', error: 'could not be run', 'not-run': 'was not run' };

const short = (text: unknown): string => String(text).replace(new RegExp(`^(.{${SHOWN.characters}}).+`, 's'), '$1…');

function checks({ outcome, reference, control, unrun, steps }: AnswerDraft, workspace: string): (string | false)[] {
  const filed = control && path.relative(workspace, control.file);
  return [
    unrun
      ? 'A test stops at its first failed assertion, so the trial may still fail at a later one.'
      : `With these steps the trial ${VERBS[outcome]}, and the reference ${VERBS[reference]}.`,
    control
      ? `The control ${filed} must still fail. It is this submission, changed so that it ${control.proven ? 'gives' : 'should give'} a third answer. The first line that was changed is \`${short(control.before)}\`.`
      : 'No control with a third answer could be made from the trial. Add one under must-fail/.',
    steps.length > 1 && 'The steps do not check that one reading is used throughout.',
  ];
}

function nextSteps(draft: AnswerDraft): string[] {
  const create = `rescore finding new ${draft.task} NAME`;
  if (!draft.file && draft.outcome === 'pass')
    return [
      `Next: if the archived run's environment was broken, run "${create} --cause environment --signature TEXT".`,
    ];
  if (!draft.file) return [`Next: to write a repair yourself, run "${create}", then "rescore finding edit".`];
  return [
    `Next: read "rescore finding diff ${nameOf(draft)}", tag the trial if its answer is right, and run "rescore rerun".`,
    ...(draft.kind === 'ambiguity'
      ? [
          `An ambiguity corrects no score. If the test is at fault, run "rescore finding set ${nameOf(draft)} --kind defect".`,
        ]
      : []),
  ];
}

export function answerDraftView(draft: AnswerDraft, workspace: string): string[] {
  const { file, steps, left, unrun } = draft;
  const passesAlready = !file && draft.outcome === 'pass';
  const lines = [
    file
      ? `Wrote ${path.relative(workspace, file)}, a draft ${draft.kind} with ${count(steps.length, 'step')}.`
      : `Nothing was drafted: ${passesAlready ? 'the failing tests pass when they are run again' : `no assertion can accept what ${draft.trial} gave`}.`,
    ...steps
      .slice(0, SHOWN.steps)
      .flatMap((step) => [`  ${short(step.assertion)}`, `    also accepts ${short(step.answer ?? step.printed)}`]),
    steps.length > SHOWN.steps && `  … and ${steps.length - SHOWN.steps} more`,
    ...[...groupBy(left, ({ reason }) => reason)].map(
      ([reason, tests]) => `Left failing: ${sample(tests.map(({ test }) => short(test)))}, as ${reason}.`,
    ),
    !!unrun &&
      `Nothing was run, so this rests on the archive's messages alone: ${unrun.replace(/\s*\n\s*/g, ' ').replace(/\.?$/, '.')}`,
    ...(file ? checks(draft, workspace) : []),
    ...nextSteps(draft),
  ];
  return lines.flatMap((line) => (line ? printableLine(line) : []));
}
