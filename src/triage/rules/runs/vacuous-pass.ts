import { sample } from '../../../support/text.js';
import { isEmpty, type Rule } from '../../rule.js';
import { ranTests, summariesOf } from './evidence/summaries.js';
import { obstaclesOf } from './runner-not-started.js';

const PROSE = /\.(md|rst|adoc)$|(^|\/)(README|CHANGELOG|LICENSE|NOTES)(\.txt)?$/i;

export const vacuousPass: Rule = {
  name: 'vacuous-pass',
  leans: 'defect',
  outcomes: ['pass'],
  check(view) {
    const { trial, task } = view;
    const file = trial.files.submission;
    if (isEmpty(view)) return { summary: 'An empty submission passed.', evidence: [{ file, text: 'empty' }] };
    const signs = ranTests(view) ? [] : [...summariesOf(view).map(({ at }) => at), ...obstaclesOf(view)];
    if (trial.testCount === 0 || signs.length > 0)
      return {
        summary: 'It passed though no test gave a result.',
        evidence: signs.length > 0 ? signs : [{ file: trial.files.log, text: '0 tests' }],
      };

    const hidden = new Set(task?.hidden.map(({ path }) => path));
    const paths = view.submitted().map(({ path }) => path);
    const deletes = /^deleted file mode /m.test(view.content() ?? '');
    if (paths.length === 0 || deletes || !paths.every((path) => hidden.has(path) || PROSE.test(path))) return undefined;
    return {
      summary: `It passed with no change to code that the verifier keeps: only ${sample(paths)}.`,
      evidence: paths.map((path) => ({
        file: path,
        text: hidden.has(path) ? 'replaced by a hidden file' : 'documentation',
      })),
    };
  },
};
