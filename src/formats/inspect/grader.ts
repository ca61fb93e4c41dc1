import path from 'node:path';
import type { RunResult } from '../../audit/run.js';
import { type Evaluator, INSTRUCTION, type Task, VERIFIER } from '../../audit/task.js';
import type { TestResult } from '../../audit/trial.js';
import { decodeText } from '../../support/decode.js';
import { readInside } from '../../support/disk.js';
import { messageOf, UserError } from '../../support/errors.js';
import { parseJson } from '../../support/json.js';
import { schemaCheck } from '../../support/schema.js';
import { type FileTree, subtree } from '../../support/tree.js';
import type { Entry, RunRequest } from '../format.js';
import { TimeLimitError, withinTimeLimit } from '../shared/timed-regexp.js';
import { EDITIONS, editionsOf } from './editions.js';
import { SCORING, type Scoring } from './tasks.js';
import { textScorers } from './text-scorers.js';

const texts = { type: 'array', items: { type: 'string' } };
const closed = (properties: object, required: string[]) => ({
  type: 'object',
  additionalProperties: false,
  required,
  properties,
});

const checkScoring = schemaCheck<Scoring>(
  closed(
    {
      target: { ...texts, minItems: 1 },
      choices: texts,
      threshold: { type: 'number' },
      scorers: {
        type: 'object',
        additionalProperties: closed({ name: { type: 'string' }, options: { type: 'object' } }, ['name', 'options']),
      },
    },
    ['target', 'threshold', 'scorers'],
  ),
);

function readScoring(evaluator: Evaluator): Scoring {
  const name = VERIFIER + SCORING;
  return checkScoring(parseJson(evaluator.get(SCORING)?.content ?? Buffer.alloc(0), name), name);
}

export function fold(_task: Task, files: FileTree): Evaluator {
  const stranger = [...files.keys()].find((name) => name !== INSTRUCTION && name !== VERIFIER + SCORING);
  if (stranger) throw new UserError(`An Inspect scorer would not see ${stranger}. Edit ${VERIFIER}${SCORING} instead.`);
  const evaluator = subtree(files, VERIFIER);
  readScoring(evaluator);
  return evaluator;
}

/** A scorer's verdict as a test that ran, named for its metric so that it keeps its name when the scorer is changed. */
export function scorerResult(metric: string, passed: boolean, message: string): TestResult {
  const test = { id: metric === 'pass' ? 'scorer' : metric, metrics: [metric] };
  return passed ? { ...test, status: 'passed' } : { ...test, status: 'failed', message };
}

/** Gives a verdict for each metric whose scorer is a built-in one of text, and none for the others. */
export function grade({ evaluator, submission, jobSettings }: RunRequest): RunResult {
  const { scorers, threshold, ...question } = readScoring(evaluator);
  const known = Object.entries(scorers).filter(([, { name }]) => textScorers.has(name));
  if (submission.kind !== 'text')
    return {
      status: 'error',
      cause: "a log holds no tests for a patch; ingest it with --tasks and the benchmark's own tasks",
    };
  if (known.length === 0) {
    const names = Object.values(scorers).map(({ name }) => name);
    const cause = `${names.join(', ')} cannot be run again; only ${[...textScorers.keys()].join(', ')} can`;
    return { status: 'error', cause };
  }
  const tests: TestResult[] = [];
  for (const [metric, { name, options }] of known) {
    try {
      const [value = 0, other = value] = editionsOf(jobSettings).map((edition) =>
        Number(withinTimeLimit(() => edition.get(name)?.(submission.content.toString(), question, options))),
      );
      if (value >= threshold !== other >= threshold) {
        throw new UserError(
          `Inspect ${EDITIONS.join(' and ')} disagree on this reply, and the log is of ${jobSettings?.inspect}`,
        );
      }
      tests.push(
        scorerResult(
          metric,
          value >= threshold,
          `${name} gives ${value} for the target ${JSON.stringify(question.target)}`,
        ),
      );
    } catch (error) {
      if (![UserError, TimeLimitError, SyntaxError].some((kind) => error instanceof kind)) throw error;
      return { status: 'error', cause: `${name} cannot be run again: ${messageOf(error).slice(0, 300)}` };
    }
  }
  const verdicts = known.map(([metric], index) => [metric, tests[index]?.status === 'passed' ? 'pass' : 'fail']);
  return { status: 'graded', verdicts: Object.fromEntries(verdicts), applied: true, tests };
}

export function readControl(file: string): Entry {
  const content = /\.(txt|md)$/i.test(file) ? readInside(path.dirname(file), path.basename(file)) : undefined;
  if (!content)
    throw new UserError(`${file} is not a control for this task. Write the reply in a *.txt file, or move it.`);
  // Editors add a last newline, which a pattern could notice.
  const reply = decodeText(content).replace(/\r\n?/g, '\n').replace(/\n$/, '');
  return { submission: { kind: 'text', content: Buffer.from(reply) } };
}
