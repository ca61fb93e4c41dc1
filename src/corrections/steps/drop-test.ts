import { UserError } from '../../support/errors.js';
import { checkRequired, defineStep, editTestList, idsOf, text, texts } from './step.js';

const keys = { type: 'object', properties: { id: text, ids: texts } } as const;

/** The test still runs, but its result no longer counts. */
export const dropTest = defineStep('drop-test', keys, (step, context) =>
  editTestList(context, (tests) => {
    const ids = idsOf(step);
    if (ids.length === 0) throw new UserError('give "id" or "ids".');
    for (const id of ids) checkRequired(tests, id);
    const kept = tests.filter((test) => !ids.includes(test.id));
    if (kept.length === 0) throw new UserError('no required test would be left.');
    return kept;
  }),
);
