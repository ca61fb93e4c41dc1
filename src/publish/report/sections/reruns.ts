import type { CorrectionSummary } from '../../../planning/corrections.js';
import { reasonTexts } from '../../../scoring/outcomes.js';
import { changedByRegrade, type TrialChange } from '../../../scoring/score.js';
import { groupBy, unique } from '../../../support/collections.js';
import { shortDigest } from '../../../support/digest.js';
import { count, sample } from '../../../support/text.js';
import { trialsIn } from '../caveats.js';
import type { ReportData } from '../data.js';
import { type Blocks, gridOf, heading, list, paragraph, table } from '../document.js';
import { sentence } from '../format.js';

export function rerunsSection({ state, scores, settings, replays, portable }: ReportData): Blocks {
  const corrections = state.corrections.filter(({ purpose }) => purpose !== 'draft');
  const faulty = replays.filter(({ state }) => state !== 'reproduced');
  const errors = faulty.filter(({ state }) => state === 'error').length;
  const onRegrades = changedByRegrade(state);
  const replayGrid = gridOf(faulty, [
    ['Trial', (replay) => replay.trial],
    ['Replay', (replay) => replay.state.replace('-', ' ')],
    ['Detail', (replay) => replay.detail ?? ''],
  ]);
  return [
    heading(3, 'Reruns'),
    paragraph(
      'An outcome changes only if its correction is verified by its controls, the unaltered submission gives the ' +
        'archived result under the original evaluator, it gives the other outcome in ' +
        `${settings.policy.repeats === 1 ? 'one run' : `each of ${settings.policy.repeats} runs`} under the corrected one, and ` +
        'the trial is tagged defect. Every ingested submission to a corrected task is rerun, passes too. No model scores anything.',
    ),
    scores.changed.some(({ cause }) => cause) &&
      paragraph(
        'That is the rule for a correction of tests. A finding with a cause edits no test, and changes only trials that are ' +
          'tagged defect. For the environment, every failure whose log holds its signature is rerun under the original ' +
          "evaluator, and must pass every repeat. For the harness, the trial's own log or answer is graded again, and the outcome " +
          'may move either way. Those trials are not counted among the replays.',
      ),
    paragraph(
      replays.length === 0
        ? 'No trial has been replayed under its original evaluator.'
        : `Of ${count(replays.length, 'trial')} replayed under the original evaluator, ${replays.length - faulty.length} ` +
            `reproduced the archive, ${faulty.length - errors} did not, and ${errors} ended in an error. ` +
            'The outcome of a trial that was not replayed is taken from the archive on trust.',
    ),
    table(replayGrid),
    list([
      onRegrades.length > 0 &&
        `${count(onRegrades.length, 'change rests', 'changes rest')} on regrading archived results, with no ` +
          `submission executed and no repeats: ${sample(onRegrades, 10)}.`,
      ...corrections
        .filter(({ flaky }) => flaky.length > 0)
        .map(({ task, flaky }) => `Flaky in ${task}: ${sample(flaky, 5)}.`),
    ]),
    environments(corrections, portable),
    unchanged([...scores.awaitingReview, ...scores.kept]),
  ];
}

function environments(corrections: readonly CorrectionSummary[], portable: ReportData['portable']): Blocks {
  const used = new Map(
    corrections.flatMap(({ task, environment }) => (environment ? [[task, environment] as const] : [])),
  );
  if (used.size === 0) return [];
  const substitutes = [...used].filter(([, { published }]) => !published);
  const executors = unique([...used.values()].map(({ executor }) => executor));
  const grid = gridOf(substitutes, [
    ['Task', ([task]) => task],
    ['Executor', ([, { executor }]) => executor],
    ['Environment used instead', ([, { reference }]) => portable(reference)],
    ['Digest', ([, { digest }]) => shortDigest(digest)],
  ]);
  return [
    heading(3, 'Environments'),
    paragraph(
      `The executor was ${executors.join(' or ')}. ` +
        (substitutes.length === 0
          ? 'Every environment was the published one.'
          : `For ${substitutes.length} of the ${count(used.size, 'task')} with corrections the environment was not the published one, so results there could differ.`),
    ),
    table(grid),
  ];
}

function unchanged(changes: readonly TrialChange[]): Blocks {
  if (changes.length === 0) return [];
  const grid = gridOf(
    [...groupBy(changes, ({ reason }) => reason)],
    [
      ['Why', ([reason]) => sentence(reasonTexts[reason])],
      ['Trials', ([, own]) => sample(unique(own.map(({ trial }) => trial)), 12)],
    ],
    [['Count', ([, own]) => trialsIn(own)]],
  );
  const caption =
    'Trials that would change, could not be judged, or are tagged defect, but keep their archived outcome. trials.csv has them all.';
  return [heading(3, 'Kept as archived'), table(grid, { caption })];
}
