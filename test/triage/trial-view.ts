// A trial as the rules see it, made from a few files and results.
import { failuresOf } from '../../src/triage/failures.js';
import { gradingLogsOf } from '../../src/triage/grading-logs.js';
import { triageTrial } from '../../src/triage/index.js';
import type { TrialView } from '../../src/triage/rule.js';
import { hiddenFiles, submittedFiles } from '../../src/triage/sources.js';
import { treeOf } from '../support/files.js';
import { patchOf } from '../support/synthetic/benchmark.js';

export interface Spec {
  hidden?: Record<string, string>;
  script?: string;
  instruction?: string;
  /** The repository before the submission. */
  repo?: Record<string, string>;
  /** The files that it writes, or its patch. */
  work?: Record<string, string> | string;
  passed?: string[];
  missing?: string[];
  /** Messages by test. */
  failed?: Record<string, string>;
  reported?: Record<string, string>;
  raw?: Record<string, string>;
  log?: string;
  trial?: object;
}

export async function viewOf(spec: Spec) {
  const { hidden = {}, script = '', instruction = 'Do it.', repo = {}, work = { 'a.txt': 'a\n' }, log = '' } = spec;
  const { passed = [], missing = [], failed = {}, reported = {}, raw = {} } = spec;
  const files = treeOf({
    'verifier/test.sh': script,
    ...Object.fromEntries(Object.entries(hidden).map(([name, text]) => [`hidden/${name}`, text])),
  });
  const patch = typeof work === 'string' ? work : patchOf(repo, work);
  const failing = [
    ...missing.map((id) => ({ id, status: 'missing' as const })),
    ...Object.entries(failed).map(([id, message]) => ({ id, status: 'failed' as const, message })),
  ];
  const trial = {
    ...{ id: 'trial', task: 'task', failing, files: { log: 'log.txt' }, facts: {} as Record<string, unknown> },
    submission: { kind: 'patch', bytes: patch.length },
    ...spec.trial,
  };
  const required = [...passed, ...failing.map(({ id }) => id)].map((id) => ({ id, group: 'f2p' }));
  const submitted = trial.facts.applyFailed ? [] : submittedFiles({ kind: 'patch', content: Buffer.from(patch) });
  const view = {
    trial,
    outcome: 'exclusion' in trial ? 'excluded' : failing.length > 0 ? 'fail' : 'pass',
    task: { files, hidden: hiddenFiles(files), required },
    instruction,
    failures: await failuresOf(failing, { log: () => log, rawResults: async () => treeOf(raw) }),
    unrun: missing,
    submitted: () => submitted,
    content: () => patch,
    reported: async () => Object.entries(reported).map(([id, status]) => ({ id, status })),
    reportedFailures: async () => (await view.reported()).filter(({ status }) => status === 'failed'),
    results: async () => (spec.reported ? view.reported() : undefined),
    log: () => log,
    logs: () => gradingLogsOf(trial, {}, (file) => (file === trial.files.log ? log : '')),
    regraded: async () => undefined,
    gradeAnswer: async () => undefined,
    isReference: () => false,
    trajectory: () => undefined,
    trajectoryBytes: () => undefined,
    trajectoryGlance: () => undefined,
    reference: () => undefined,
    peers: async () => peers,
  } as TrialView;
  const peers = [view];
  return view;
}

export const triaged = async (spec: Spec) => triageTrial(await viewOf(spec));

export const rulesFor = async (spec: Spec) => (await triaged(spec)).suggestions.map(({ rule }) => rule);

export const goFile = (body: string, { name = 'p', tag = '' } = {}) =>
  `${tag && `//go:build ${tag}\n\n`}package ${name}\n\n${body}\n`;

export const goTest = (name: string, body = '') => `func ${name}(t *testing.T) {${body}}\n`;
