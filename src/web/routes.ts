import { Hono } from 'hono';
import { findFinding, ownNameOf, readFindings } from '../corrections/finding.js';
import { previewEffect } from '../overview/finding-effect.js';
import { explain } from '../overview/trial-detail.js';
import { agreement } from '../review/agreement.js';
import { secondReadingSample } from '../review/sample.js';
import { deriveState } from '../scoring/state.js';
import { unique } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import { actionsOf } from './actions.js';
import { editableFile } from './editing.js';
import { effectOf } from './effect.js';
import { searchMessages } from './evidence/search.js';
import { testPage, testsLike } from './evidence/tests.js';
import {
  logOf,
  logOfRun,
  otherTrials,
  referenceOf,
  submissionOf,
  trajectoryOf,
  trialAtHand,
  trialView,
} from './evidence/trial.js';
import { changesSince, overviewOf } from './overview.js';
import { findingView, scoresView } from './repair.js';
import type { ServedAudit } from './served-audit.js';

type Params = Record<string, string | undefined>;

/** The page takes the types of its requests from these. */
export type Queries = ReturnType<typeof queriesOf>;
export type Actions = ReturnType<typeof actionsOf>;

/** All else is refused in blind mode, so a request that is added later leaks nothing by default. */
const OPEN_WHEN_BLIND: (keyof Queries | keyof Actions)[] = [
  ...(['overview', 'changes', 'sample', 'search', 'tag', 'annotate', 'void', 'undo'] as const),
  ...([
    'trial',
    'tests',
    'alike',
    'troubles',
    'submission',
    'reference',
    'log',
    'matches',
    'trajectory',
    'others',
  ] as const),
];

export function apiRoutes(served: ServedAudit): Hono {
  const api = new Hono();
  const allow = (name: string): void => {
    if (served.blind && !OPEN_WHEN_BLIND.some((open) => open === name))
      throw new UserError('Blind mode withholds this.');
  };
  for (const [name, answer] of Object.entries(queriesOf(served))) {
    api.get(`/${name}`, async (context) => {
      allow(name);
      return context.json<object>(await answer(context.req.query()));
    });
  }
  for (const [name, perform] of Object.entries(actionsOf(served))) {
    api.post(`/${name}`, async (context) => {
      allow(name);
      const body = parseJson(Buffer.from(await context.req.arrayBuffer()), 'The request');
      return context.json<object>(await perform(body));
    });
  }
  return api;
}

function wholeNumber(text: string | undefined): number | undefined {
  if (text !== undefined && !/^\d+$/.test(text)) throw new UserError(`"${text}" is not a whole number.`);
  return text === undefined ? undefined : Number(text);
}

function queriesOf(served: ServedAudit) {
  const { audit } = served;
  const trialIn = ({ trial = '' }: Params) => audit.trial(trial);
  const findingIn = ({ finding = '' }: Params) => findFinding(audit, finding);
  const logIn = (params: Params) =>
    params.run
      ? logOfRun(served, params.run)
      : logOf(served, trialIn(params), params.of === 'trajectory' ? 'trajectory' : 'log');
  return {
    overview: () => overviewOf(served),
    changes: ({ revision, findings, triaged }: Params) =>
      changesSince(served, { revision, findings, triaged: wholeNumber(triaged) ?? 0 }),
    sample: ({ size, seed = '1' }: Params) =>
      secondReadingSample(
        audit,
        { size: wholeNumber(size) ?? 0, seed, reviewer: served.reviewer.reviewer },
        served.tags(),
      ),
    search: ({ words = '' }: Params) => searchMessages(served, words),
    trial: ({ trial = '' }: Params) => trialView(served, trial),
    tests: async (params: Params) => {
      const { reader, trial } = await trialAtHand(served, params.trial ?? '');
      return testPage(reader, trial, { from: wholeNumber(params.from), search: params.search });
    },
    alike: async (params: Params) => {
      const { reader, trial } = await trialAtHand(served, params.trial ?? '');
      return testsLike(reader, trial, params.test ?? '');
    },
    troubles: (params: Params) => logIn(params)?.troubles() ?? [],
    submission: (params: Params) => ({ text: submissionOf(served, trialIn(params)) }),
    reference: async (params: Params) => ({ text: await referenceOf(served, trialIn(params)) }),
    log: (params: Params) => ({ page: logIn(params)?.page(wholeNumber(params.from)) }),
    matches: (params: Params) => logIn(params)?.search(params.search ?? '') ?? [],
    trajectory: (params: Params) => ({ steps: trajectoryOf(served, trialIn(params)) }),
    others: (params: Params) => otherTrials(served, trialIn(params)),
    suggestions: async (params: Params) => {
      const { id, task } = trialIn(params);
      const { suggestions, warnings } = await served.triage.of(task);
      return { suggestions: suggestions.filter(({ trial }) => trial === id), warnings };
    },
    standing: async (params: Params) => {
      const trial = trialIn(params);
      return explain(audit, await deriveState(audit, { task: trial.task }), trial);
    },
    findings: ({ task }: Params) =>
      readFindings(audit).flatMap(({ id, title, kind, ...rest }) => (rest.task === task ? { id, title, kind } : [])),
    finding: (params: Params) => findingView(audit, findingIn(params)),
    file: (params: Params) => editableFile(audit, findingIn(params), params.file, params.others === 'with'),
    effect: ({ finding = '' }: Params) => effectOf(served, finding),
    preview: (params: Params) =>
      previewEffect(
        audit,
        findingIn(params),
        params.of === 'delete' ? 'deleted' : { status: params.of === 'withdraw' ? 'draft' : 'accepted' },
      ),
    proposals: () =>
      unique(
        readFindings(audit)
          .filter((one) => one.drafted_by && one.status === 'draft')
          .map(ownNameOf),
      ),
    run: () => ({ status: served.runner.status }),
    scores: () => scoresView(audit, served.fresh()),
    agreement: () => agreement(audit, served.tags()),
  };
}
