import type { SuggestionEvidence } from '../../../review/suggestion.js';
import { firstLinesWith } from '../../grading-logs.js';
import { errorTextOf } from '../../messages/error-text.js';
import { mayNotHaveLoaded, type Rule, type TrialView } from '../../rule.js';
import { CUT_OFF } from '../work/truncated.js';

/** Faults of the machine, which a submission can hardly cause. */
const FAULT =
  /no space left on device|disk quota exceeded|fork: (?:retry: )?resource temporarily unavailable|detected dubious ownership|index\.lock': file exists|\bENOSPC\b|read-only file system|\bEROFS\b|cannot allocate memory|\bOOMKilled\b|cannot connect to the docker daemon|temporary failure in name resolution|could not resolve host|\bEAI_AGAIN\b|network is unreachable|too many open files|exec format error|: line \d{1,9}: \S{1,200}: command not found/i;

/** Each with the words that name the fault. */
export function machineFaultsOf(view: TrialView): (SuggestionEvidence & { signature: string })[] {
  // Tests provoke such errors on purpose and quote them in their source, so the log counts only where results are lacking.
  const inMessages = view.failures.flatMap(({ test, message, values }) => {
    const said = values.length > 0 ? values.map(({ actual }) => actual) : errorTextOf(message).split('\n', 1);
    const text = said.find((line) => FAULT.test(line));
    return text && !values.some(({ expected }) => FAULT.test(expected)) ? { test, text } : [];
  });
  const inLog = inMessages.length === 0 && mayNotHaveLoaded(view);
  // A harness may print the submission's patch before its tests, and that is no error.
  const lines = inLog ? firstLinesWith(view.logs().whole, FAULT).filter(({ text }) => !/^[+-]/.test(text)) : inMessages;
  return lines.map((at) => ({ ...at, signature: FAULT.exec(at.text)?.[0].replace(/^: line \d+: /, '') ?? '' }));
}

export const infrastructure: Rule = {
  name: 'infrastructure',
  leans: 'void',
  outcomes: ['pass', 'fail', 'excluded'],
  check(view) {
    const { exclusion, facts } = view.trial;
    if (facts.infraFailure || facts.infrastructureFailure) {
      const text = facts.infraFailure ?? `the runner's exit code was ${facts.abnormalExit ?? 'abnormal'}`;
      return { summary: `The harness flags an infrastructure failure: ${text}`, evidence: [{ text }] };
    }
    if (view.outcome === 'pass') return undefined;
    if (exclusion !== undefined)
      return { summary: 'The archive has no verdict for it.', evidence: [{ text: exclusion }] };
    if (facts.exception && !CUT_OFF.test(facts.exception) && !facts.applyFailed)
      return { summary: 'The harness recorded an error.', evidence: [{ text: facts.exception }] };
    const { submission } = view.trial;
    if (typeof facts.unrun === 'string' && submission?.bytes && !facts.applyFailed && view.logs().whole.length === 0)
      return { summary: `It counts as a failure, but ${facts.unrun}.`, evidence: [{ text: 'no log of any test' }] };

    const evidence = machineFaultsOf(view);
    return evidence[0] && { summary: `The environment seems to be at fault: ${evidence[0].signature}.`, evidence };
  },
};
