import { type Finding, ownNameOf } from '../../../corrections/finding.js';
import type { FindingState } from '../../../planning/finding-states.js';
import { counts } from '../../../scoring/tally.js';
import { groupBy } from '../../../support/collections.js';
import { count, sample } from '../../../support/text.js';
import { CAUSE_TEXTS, type FindingReport } from '../../finding-report.js';
import type { Quote } from '../../quotes.js';
import { trialsIn } from '../caveats.js';
import type { ReportData } from '../data.js';
import { type Blocks, gridOf, heading, list, paragraph, table } from '../document.js';
import { findingAnchor, trialPage } from '../evidence/places.js';
import { clipped, NONE, sentence } from '../format.js';
import type { LinkedFinding } from '../part.js';
import { runLinksOf, textOfLinks } from './changes.js';

const occurrencesOf = ({ occurrences }: FindingReport): number => occurrences.flatMap(({ trials }) => trials).length;
const kindOf = ({ kind, direction, cause }: FindingState): string =>
  cause ? `${kind}, ${cause}` : direction === 'tighten' ? `${kind}, tightens` : kind;

export function findingsSection(data: ReportData): Blocks {
  const { findingReports, scores } = data;
  const overview = gridOf(
    findingReports,
    [
      ['Task', ({ about }) => about],
      ['Finding', ({ finding }) => finding.title],
      ['Kind', ({ state }) => kindOf(state)],
    ],
    [
      ['Trials', occurrencesOf],
      ['Changed', ({ changed }) => trialsIn(changed)],
    ],
  );
  // A finding for many tasks has a state for each.
  const alike = groupBy(
    scores.findings.filter((finding) => !counts(finding)),
    (finding) => `${ownNameOf(finding)} ${finding.state}`,
  );
  const uncounted = gridOf(
    [...alike.values()].map((copies) => ({ ...(copies[0] as FindingState), where: copies.map(({ task }) => task) })),
    [
      [
        'Finding',
        (finding) => `${ownNameOf(finding)}${finding.tasks ? ` (for ${sample(finding.where)})` : ''}: ${finding.title}`,
      ],
      ['State', ({ status, state }) => (status === 'draft' ? 'draft' : state)],
      [
        'Why',
        ({ status, problems }) => (status === 'draft' ? 'It has not been accepted.' : problems.slice(0, 3).join(' ')),
      ],
    ],
  );
  const anchors = findingReports.map(({ finding }) => `#${findingAnchor(finding)}`);
  return [
    heading(2, 'Findings'),
    findingReports.length === 0 && paragraph('No finding counts.'),
    table(overview, {
      name: 'findings',
      links: {
        Finding: anchors,
        Changed: findingReports.map(({ changed }, at) => (changed.length > 0 ? anchors[at] : undefined)),
      },
      stacks: true,
      caption: 'The findings that count, with the trials that each explains and the outcomes that it changed.',
    }),
    table(uncounted, { caption: 'These findings change no score and are not in the tally.' }),
    findingReports.map((findingReport) => findingSection(findingReport, data)),
  ];
}

function findingSection(findingReport: LinkedFinding, data: ReportData): Blocks {
  const { finding, about, tasks, instruction, assertion, observed, diff, state } = findingReport;
  const place = ({ file, line }: Quote): string => `${file}, line ${line}`;
  return [
    heading(3, `${about}: ${finding.title}`, findingAnchor(finding)),
    paragraph(
      statusOf(findingReport) +
        fitOf(finding) +
        (finding.drafted_by ? ` Drafted by a model (${finding.drafted_by}).` : ''),
      `${finding.kind === 'defect' ? 'Defect' : 'Ambiguity'} ${finding.id}.`,
    ),
    !!finding.source && paragraph(finding.source, 'Imported from:'),
    (finding.explanation ?? '').split(/\n\s*\n/).map((text) => text.trim() !== '' && paragraph(text.trim())),
    tasks.length > 1 &&
      paragraph(`${sample(tasks, 20)}. The quotations and controls are those of the first.`, 'Its tasks:'),
    !!finding.signature && [
      paragraph('', 'The signature in the logs'),
      { kind: 'code', language: 'text', text: clipped(data.portable(finding.signature)) },
    ],
    instruction && [
      paragraph(
        `(${place(instruction)}${instruction.chosen ? '' : '; the closest sentence, picked by shared words'}):`,
        'The instruction',
      ),
      { kind: 'quote', text: instruction.text },
    ],
    assertion && [
      paragraph(`(${place(assertion)}):`, assertion.chosen ? 'The assertion' : 'The evaluator'),
      { kind: 'code', language: 'text', text: clipped(assertion.text) },
    ],
    observed &&
      list([
        `Test: ${observed.test}`,
        `Expected: ${data.portable(observed.expected)}`,
        `Actual: ${data.portable(observed.actual)}`,
      ]),
    !!finding.clarification?.trim() && [
      paragraph('', 'The sentence to add'),
      { kind: 'quote', text: finding.clarification.trim() },
    ],
    diff !== '' && [
      paragraph(
        '',
        state.state === 'no-steps'
          ? 'The change'
          : finding.kind === 'defect'
            ? 'The correction'
            : 'The change that accepts both readings',
      ),
      { kind: 'code', language: 'diff', text: clipped(diff) },
    ],
    evidenceOf(findingReport, data),
    list(state.notes.map(sentence)),
  ];
}

function statusOf({ finding, state, changed, regraded, environment }: FindingReport): string {
  if (finding.kind === 'ambiguity') {
    const tried = state.state === 'no-steps' ? '' : ` The change that accepts both readings is ${state.state}.`;
    return `It counts only in the hypothetical figures.${tried}`;
  }
  if (state.state === 'no-steps') return 'It has no correction, so it was not tested and changes no outcome.';
  return (
    (finding.cause ? `${CAUSE_TEXTS[finding.cause]} It` : `Its correction ${finding.direction}s the evaluator,`) +
    ` is verified, and changes ${count(trialsIn(changed), 'trial')}.` +
    (regraded && !finding.cause ? ' It rests on regrading archived results.' : '') +
    (environment && !environment.published ? ' The environment was not the published one.' : '')
  );
}

/** Such a step is written from a trial's own answer, so that trial's pass is no evidence for it. */
function fitOf({ steps }: Finding): string {
  const fitted = steps.filter(({ kind }) => kind === 'accept-answer').length;
  if (fitted === 0) return '';
  return (
    ' It was fitted to the answer of the trial that it was drafted from, which passes it by construction.' +
    (fitted > 1
      ? ` It edits ${fitted} assertions, each on its own, and does not check that one reading is used throughout.`
      : '')
  );
}

function evidenceOf(findingReport: LinkedFinding, data: ReportData): Blocks {
  const { portable } = data;
  const { occurrences, controls, changed, tested, controlRuns } = findingReport;
  const occurrenceGrid = gridOf(
    occurrences,
    [
      ['System', (row) => row.system],
      ['Trials affected', (row) => sample(row.trials, 8) || NONE],
    ],
    [['Occurrences', (row) => `${row.trials.length} of ${row.of}`]],
  );
  const controlGrid = gridOf(controls, [
    ['Control', (row) => row.name],
    ['Result', (row) => portable(row.result)],
    [
      'As required',
      ({ state, detail }) =>
        `${state === 'held' ? 'yes' : state.replaceAll('-', ' ')}${detail ? `: ${portable(detail)}` : ''}`,
    ],
    ['Receipts', (row) => textOfLinks(controlRuns[controls.indexOf(row)] ?? [])],
  ]);
  const moved = [...changed, ...tested.map((pass) => ({ ...pass, from: 'fail', to: 'tested hypothetical pass' }))];
  const changeGrid = gridOf(moved, [
    ['Changed trial', (row) => row.trial],
    ['Outcome', ({ metric, from, to }) => `${from} to ${to}${metric === 'pass' ? '' : ` (${metric})`}`],
    ['Receipts', (row) => textOfLinks(runLinksOf(row, data))],
  ]);
  const changeLinks = {
    'Changed trial': moved.map(({ trial }) => trialPage(trial)),
    Receipts: moved.map((row) => runLinksOf(row, data)),
  };
  return [
    occurrencesOf(findingReport) > 0
      ? table(occurrenceGrid)
      : paragraph('No trial in the population is tagged with it.'),
    table(controlGrid, { links: { Receipts: controlRuns }, stacks: true }),
    table(changeGrid, { links: changeLinks, stacks: true }),
    refusedBy(findingReport, data),
  ];
}

function refusedBy({ refused }: LinkedFinding, { portable }: ReportData): Blocks {
  const grid = gridOf(refused, [
    [
      'Wrong work',
      ({ name, isControl, note }) => (isControl ? name : `${name}, tagged none${note ? `: ${portable(note)}` : ''}`),
    ],
    [
      'Refused by',
      ({ tests, byEditedTest }) =>
        `${portable(sample(tests)) || 'the evaluator'}${byEditedTest ? '' : ' (not a test that the finding edits)'}`,
    ],
    ['Receipts', ({ runs }) => textOfLinks(runs)],
  ]);
  return [
    refused.length > 0 && paragraph('', 'Wrong work that it still refuses'),
    table(grid, { links: { Receipts: refused.map(({ runs }) => runs) }, stacks: true }),
    refused.map(({ name, text, submission }) =>
      text
        ? [
            paragraph('', name),
            { kind: 'code', language: submission?.kind === 'text' ? 'text' : 'diff', text: clipped(text) },
          ]
        : [],
    ),
  ];
}
