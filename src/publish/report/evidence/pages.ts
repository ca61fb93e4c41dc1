import { resultText } from '../../../overview/trial-detail.js';
import { reviewerCell } from '../../../review/sheet/row.js';
import { reasonTexts } from '../../../scoring/outcomes.js';
import { shortDigest } from '../../../support/digest.js';
import { sample } from '../../../support/text.js';
import {
  type Blocks,
  blocksOf,
  type Document,
  gridOf,
  heading,
  type Link,
  links,
  list,
  paragraph,
  table,
} from '../document.js';
import { clipped, NONE, sentence } from '../format.js';
import type { LabelledRun, LinkedEvidence, PublishedRun, PublishedTrial } from './gather.js';
import { CHANGES_ANCHOR, findingAnchor, runPage, trialPage } from './places.js';

type Portable = (text: string) => string;

const REPORT = 'report.html';

/** A receipt, by what it is. */
export function runLink({ receipt, label }: LabelledRun): Link {
  return { text: `${label} (${shortDigest(receipt.id)})`, to: runPage(receipt) };
}

/** One page for each trial behind a changed number, and one for each run that the report names, by their paths. */
export function evidencePages({ trials, runs }: LinkedEvidence, portable: Portable): Map<string, Document> {
  return new Map([
    ...[...trials].map(
      ([id, one]) => [trialPage(id), { title: id, blocks: blocksOf(trialBlocks(one, portable)) }] as const,
    ),
    ...[...runs.values()].map((run) => {
      const title = `Receipt ${shortDigest(run.receipt.id)}: ${run.label}`;
      return [runPage(run.receipt), { title, blocks: blocksOf(runBlocks(run, portable)) }] as const;
    }),
  ]);
}

function trialBlocks(published: PublishedTrial, portable: Portable): Blocks {
  const { trial, tags, metrics, findings, archivedLog, submission } = published;
  const tagGrid = gridOf(tags, [
    ['Reviewer', reviewerCell],
    ['Tag', ({ tag, ruling, tests }) => [tag, ruling && 'ruling', tests && sample(tests)].filter(Boolean).join(', ')],
    ['Note', ({ note }) => portable(note ?? NONE)],
  ]);
  return [
    links([{ text: 'Back to the report', to: `${REPORT}#${CHANGES_ANCHOR}` }]),
    paragraph(`A trial of ${trial.system} on ${trial.task}${trial.part ? `, ${trial.part}` : ''}.`),
    heading(2, 'Outcome'),
    metrics.map((one) => outcomeBlocks(one, portable)),
    table(tagGrid),
    findings.length > 0 && heading(2, 'Findings'),
    findings.map(({ finding, diff }) => [
      links([{ text: `${finding.id}: ${finding.title}`, to: `${REPORT}#${findingAnchor(finding)}` }]),
      diff !== '' && { kind: 'code', language: 'diff', text: clipped(diff) },
    ]),
    heading(2, 'Archived log'),
    archivedLog ? { kind: 'code', language: 'text', text: archivedLog } : paragraph('None is at hand.'),
    heading(2, 'Submission'),
    submission
      ? { kind: 'code', language: trial.submission?.kind === 'text' ? 'text' : 'diff', text: submission }
      : paragraph(submission === '' ? 'It is empty.' : 'None is at hand.'),
  ];
}

function outcomeBlocks({ metric, standing, runs }: PublishedTrial['metrics'][number], portable: Portable): Blocks {
  const { archived, corrected, hypothetical, testedHypothetical, reason } = standing;
  const grid = gridOf(runs, [
    ['Run and its log', (run) => runLink(run).text],
    ['Result', ({ receipt }) => portable(resultText(receipt, metric))],
  ]);
  const why =
    hypothetical === corrected
      ? sentence(reasonTexts[reason])
      : testedHypothetical === corrected
        ? 'It is tagged ambiguity, so it is a hypothetical pass. That is a judgement, and is untested.'
        : 'It is tagged ambiguity, and passes a rerun that accepts both readings, so it is a tested hypothetical pass.';
  const outcome = archived === corrected ? `stays a ${archived}` : `changes from ${archived} to ${corrected}`;
  return [
    paragraph(why, `${metric === 'pass' ? 'It' : `On ${metric}, it`} ${outcome}.`),
    table(grid, { links: { 'Run and its log': runs.map((run) => [runLink(run)]) } }),
  ];
}

function runBlocks({ receipt, file, logs }: PublishedRun, portable: Portable): Blocks {
  const { inputs, result, environment, subject, repeat } = receipt;
  const failing = result.status === 'graded' ? result.failing.map(({ id }) => id) : [];
  const what = inputs.kind === 'regrade' ? 'A regrade of archived results' : `Run ${repeat} of a submission`;
  return [
    links([
      { text: 'Back to the report', to: REPORT },
      { text: 'The receipt in the bundle', to: file.split('/').map(encodeURIComponent).join('/') },
    ]),
    paragraph(`${what} to ${inputs.task}${subject ? `, first made for ${subject.name}` : ''}.`),
    list([
      `Result: ${portable(resultText(receipt))}`,
      failing.length > 0 && `Failing: ${portable(sample(failing, 20))}`,
      `Evaluator: ${inputs.evaluator}`,
      `Submission: ${inputs.submission}`,
      environment &&
        `Environment: ${portable(environment.reference)}${environment.published ? '' : ', which is not the published one'}`,
    ]),
    logs.length === 0 && paragraph('It has no log.'),
    logs.map(({ name, text }) => [
      heading(2, name === 'log' ? 'Log' : name),
      text ? { kind: 'code', language: 'text', text } : paragraph(text === '' ? 'It is empty.' : 'It is missing.'),
    ]),
  ];
}
