import { isEmpty, type Rule } from '../../rule.js';

export const emptySubmission: Rule = {
  name: 'empty-submission',
  leans: 'none',
  outcomes: ['fail'],
  check(view) {
    if (!isEmpty(view)) return undefined;
    const { files, facts } = view.trial;
    const text = facts.exception ? `empty, after ${facts.exception}` : 'empty';
    return { summary: 'Nothing was handed in.', evidence: [{ file: files.submission, text }] };
  },
};
