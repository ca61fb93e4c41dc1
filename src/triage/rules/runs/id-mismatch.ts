import { count } from '../../../support/text.js';
import { missingIn, type Rule, remainderAfter, type TrialView } from '../../rule.js';
import { findTwins, type Twin } from '../../twins.js';
import { ownTestsOf } from './evidence/own-tests.js';

export async function twinsOf(view: TrialView): Promise<Twin[]> {
  const { task } = view;
  const missing = missingIn(view).map(({ id }) => id);
  if (!task || missing.length === 0) return [];
  const required = new Set(task.required.map(({ id }) => id));
  // unittest prints no result for a test whose subtests fail, so the next test's name and result land on its line.
  const spare = (await view.reported()).filter(({ id }) => !required.has(id) && !id.includes(') ... '));
  const twins = findTwins(missing, task.required, spare);
  if (twins.length === 0) return twins;

  // Crediting a test that the submission wrote would pass wrong work.
  const isOwn = ownTestsOf(view);
  return twins.filter(({ twin }) => !isOwn(twin));
}

export const idMismatch: Rule = {
  name: 'id-mismatch',
  leans: 'defect',
  outcomes: ['fail'],
  async check(view) {
    const twins = await twinsOf(view);
    if (twins.length === 0) return undefined;
    const under = twins.every(({ label }) => label)
      ? 'label'
      : twins.some(({ label, respelled }) => label || respelled)
        ? 'id'
        : 'index';
    const rest = remainderAfter(twins.length, view);
    return {
      summary: `${count(twins.length, 'required id')} gave no result, but passed under another ${under}.${rest}`,
      evidence: twins.map(({ id, twin }) => ({ test: id, expected: id, actual: twin })),
    };
  },
};
