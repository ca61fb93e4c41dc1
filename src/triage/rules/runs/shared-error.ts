import { groupBy, unique } from '../../../support/collections.js';
import { count, oneLine } from '../../../support/text.js';
import { gistOf, steady } from '../../explanation/complaints.js';
import { oncePer, type Rule, type TrialView } from '../../rule.js';
import { errorsOf, lastComplaintOf, type RaisedError } from './evidence/errors.js';
import { amongPeers, workOf } from './evidence/peers.js';
import { hasResults, summariesOf } from './evidence/summaries.js';
import { obstaclesOf } from './runner-not-started.js';

/** Of the trials that were graded. A few may get round a fault, as by installing what is missing. */
const LEAST_SHARE = 0.75;
const MOST_TESTS = 50;

/** Errors that come from what is installed, and not from what the code under test computes. */
const OF_THE_ENVIRONMENT =
  /ModuleNotFound|ImportError|Cannot find (?:module|package)|Warning: |module '[\w.]+' has no attribute|^fixture |VersionConflict|DistributionNotFound|Connection|URLError|SSL|Permission|command not found|shared (?:object|librar)|[Ee]xecutable (?:doesn't|not)|spawn \S+ ENOENT|is not installed/;

/**
 * `setting` is an error of the environment, or one that kept all tests from running. `regression` is in a test that
 * passed before. `task` is the rest, which the unsolved task could give to every system.
 */
type SeenError = RaisedError & { from: 'setting' | 'regression' | 'task' };

interface ErrorExtent {
  trials: number;
  systems: number;
  /** How many trials were graded, and how many of those passed. */
  of: number;
  passes: number;
  reference: boolean;
}

function originOfError(view: TrialView, error: string): SeenError['from'] | undefined {
  // What the instruction asks for is missing because nobody wrote it.
  const missing = /(?:named|import name|find module) '([^']{1,200})'/.exec(error)?.[1];
  if (missing && view.instruction?.split(/[^\w.]+|\.\B|\.py\b/).includes(missing)) return 'task';
  const ran = view.trial.failing ? hasResults(view) : summariesOf(view).some(({ at }) => /pass|fail/i.test(at.text));
  return !ran || OF_THE_ENVIRONMENT.test(error) ? 'setting' : undefined;
}

/** What stopped a trial, by its text without incidental details. */
const errorsSeenIn = oncePer((view: TrialView): Map<string, SeenError> => {
  const complaints = new Map<string, SeenError>();
  if (view.outcome !== 'fail') return complaints;
  const { failing = [] } = view.trial;
  const regressionGroup = view.task?.regressionGroup;
  const old = new Set(failing.flatMap(({ id, group }) => (group !== undefined && group === regressionGroup ? id : [])));
  const originOf = (test = ''): SeenError['from'] => (old.has(test) ? 'regression' : 'task');
  for (const { signature, mayBeOwn, ...at } of obstaclesOf(view))
    if (!mayBeOwn) complaints.set(signature, { ...at, text: signature, from: 'setting' });
  const errors = errorsOf(view);
  const last = complaints.size + errors.length === 0 && lastComplaintOf(view);
  if (last) complaints.set(steady(last.text), { ...last, from: 'setting' });
  for (const error of errors) {
    const key = steady(error.text);
    const from = originOfError(view, error.text) ?? originOf(error.test);
    if ((complaints.get(key)?.from ?? 'task') === 'task') complaints.set(key, { ...error, from });
  }
  for (const failure of view.failures.slice(0, MOST_TESTS)) {
    const [test, text] = [failure.test, gistOf(failure)];
    if (errors.some((error) => error.test === test)) continue;
    complaints.set(`${test}\n${text}`, {
      test,
      text: text ? `${test}: ${text}` : test,
      from: text ? originOf(test) : 'task',
    });
  }
  return structuredClone(complaints);
});

const sharedComplaints = amongPeers((peers) => {
  const graded = peers.filter((peer) => peer.outcome === 'pass' || hasResults(peer) || errorsSeenIn(peer).size > 0);
  const references = new Set(graded.filter((peer) => peer.isReference()));
  const passes = graded.filter(({ outcome }) => outcome === 'pass').length;
  const sightings = graded.flatMap((peer) => [...errorsSeenIn(peer)].map(([key, { from }]) => ({ key, from, peer })));
  const shared = new Map<string, ErrorExtent>();
  for (const [key, own] of groupBy(sightings, ({ key }) => key)) {
    const systems = unique(own.map(({ peer }) => peer.trial.system)).length;
    const reference = references.size > 0 && own.filter(({ peer }) => references.has(peer)).length === references.size;
    const isCommon =
      own.every(({ from }) => from !== 'task') &&
      systems > 1 &&
      unique(own.map(({ peer }) => workOf(peer))).length > 1 &&
      own.length >= (own[0]?.from === 'setting' ? LEAST_SHARE : 1) * graded.length;
    if (reference || isCommon) shared.set(key, { trials: own.length, systems, of: graded.length, reference, passes });
  }
  return shared;
});

/** The trial's errors that most others, or the reference, meet too. The commonest comes first. */
export async function sharedErrorsOf(view: TrialView): Promise<(ErrorExtent & { error: SeenError })[]> {
  const own = [...errorsSeenIn(view)];
  const shared = own.length > 0 ? await sharedComplaints(view) : undefined;
  return own
    .flatMap(([key, error]) => {
      const extent = shared?.get(key);
      return extent ? { error, ...extent } : [];
    })
    .sort((a, b) => b.trials - a.trials || Number(b.error.from === 'setting') - Number(a.error.from === 'setting'));
}

export const sharedError: Rule = {
  name: 'shared-error',
  leans: 'defect',
  outcomes: ['fail'],
  async check(view) {
    const errors = await sharedErrorsOf(view);
    const [first] = errors;
    if (!first) return undefined;
    const { trials, of, systems, reference, error } = first;
    const who = `${trials} of ${count(of, 'trial')}, from ${count(systems, 'system')}`;
    const said = oneLine(error.text);
    return {
      // Every system can break one old test in the same way.
      leans: reference || error.from === 'setting' ? 'defect' : 'none',
      summary:
        trials === 1
          ? `The reference itself fails: ${said}`
          : `${who}${reference ? ' and with the reference among them' : ''}, fail with ${said}`,
      evidence: errors.map((one) => one.error),
    };
  },
};
