import { groupBy, unique } from '../../../support/collections.js';
import { count, sample } from '../../../support/text.js';
import { missingIn, type Rule, remainderAfter, type TrialView } from '../../rule.js';
import { errorsOf } from './evidence/errors.js';
import { patchTroublesOf } from './evidence/patching.js';
import { amongPeers, workOf } from './evidence/peers.js';
import { printedResults } from './evidence/printed.js';
import { greenSummaryOf, hasResults, summariesOf } from './evidence/summaries.js';
import { twinsOf } from './id-mismatch.js';

/** If more than this are missing and they are a whole group, its tests did not load. */
const FEW = 3;

const missingIds = (view: TrialView): string[] => missingIn(view).map(({ id }) => id);

/** Whether the tests ran to their end in this trial, and nothing but these ids counts against it. */
async function lacksOnly(view: TrialView, ids: ReadonlySet<string>): Promise<boolean> {
  if (view.trial.failing?.length !== ids.size || patchTroublesOf(view).length > 0) return false;
  if (view.trial.failing.some(({ message }) => message) || (await twinsOf(view)).length > 0) return false;
  if ([...printedResults(view, ids).values()].some((lines) => lines.length > 0)) return false;
  const groups = [...groupBy(view.task?.required ?? [], ({ group }) => group).values()];
  if (groups.some((tests) => tests.length > FEW && tests.every(({ id }) => ids.has(id)))) return false;
  if (greenSummaryOf(view)) return true;
  // Tests that are not required may fail, so a few ids need only that nothing kept tests from loading.
  return ids.size <= FEW && (!!summariesOf(view).at(-1)?.passed || errorsOf(view).length === 0);
}

/** A submission that renames or deletes a test has only itself to blame. */
function removesAny(view: TrialView, ids: ReadonlySet<string>): boolean {
  const removed = view.content()?.match(/^-.*/gm)?.join('\n') ?? '';
  return [...ids].some((id) =>
    removed.includes(
      id
        .replace(/\[.*| \(.*/s, '')
        .split(/::|[./]/)
        .at(-1) ?? id,
    ),
  );
}

const absentIds = amongPeers(async (peers) => {
  const ran = peers.filter(hasResults);
  let ids = new Set(ran[0] && !peers.some(({ outcome }) => outcome === 'pass') ? missingIds(ran[0]) : []);
  for (const peer of ids.size > 0 ? ran : []) ids = new Set(missingIds(peer).filter((id) => ids.has(id)));
  const isAlone = unique(ran.map(workOf)).length < 2;
  for (const peer of ids.size > 0 ? ran : []) {
    const isTrusted = !isAlone || peer.isReference() || (greenSummaryOf(peer) && !removesAny(peer, ids));
    if (isTrusted && (await lacksOnly(peer, ids))) return { ids, trials: ran.length };
  }
  return undefined;
});

export const absentId: Rule = {
  name: 'absent-id',
  leans: 'defect',
  outcomes: ['fail'],
  async check(view) {
    const missing = hasResults(view) ? missingIds(view) : [];
    const absent = missing.length > 0 ? await absentIds(view) : undefined;
    const ids = missing.filter((id) => absent?.ids.has(id));
    if (!absent || ids.length === 0) return undefined;
    const rest = remainderAfter(ids.length, view);
    return {
      summary: `No trial has a result for ${count(ids.length, 'required id')}: ${sample(ids)}.${rest}`,
      evidence: ids.map((test) => ({ test, text: `absent from ${count(absent.trials, 'trial')} whose tests ran` })),
    };
  },
};
