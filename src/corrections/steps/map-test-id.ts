import { unique } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { checkRequired, defineStep, editTestList, text, texts } from './step.js';

const keys = {
  type: 'object',
  properties: { id: text, alternatives: texts, old: text, new: { type: 'string' } },
} as const;

/** Lets one `id` be met by its `alternatives`, or each id that contains `old` by the same id with `new`. */
export const mapTestId = defineStep('map-test-id', keys, ({ id, alternatives, old, new: label }, context) =>
  editTestList(context, (tests) => {
    let alternativesOf: (required: string) => readonly string[];
    if (id !== undefined && alternatives && old === undefined && label === undefined) {
      checkRequired(tests, id);
      alternativesOf = (required) => (required === id ? alternatives : []);
    } else if (old !== undefined && label !== undefined && id === undefined && !alternatives) {
      if (!tests.some((test) => test.id.includes(old))) throw new UserError(`no required id contains "${old}".`);
      alternativesOf = (required) => (required.includes(old) ? [required.replace(old, () => label)] : []);
    } else {
      throw new UserError('give either "id" and "alternatives", or "old" and "new".');
    }
    return tests.map((test) => {
      const all = unique([...(test.alternatives ?? []), ...alternativesOf(test.id)]).filter(
        (other) => other !== test.id,
      );
      return all.length > 0 ? { ...test, alternatives: all } : test;
    });
  }),
);
