import path from 'node:path';
import type { RunResult } from '../../audit/run.js';
import type { Task } from '../../audit/task.js';
import type { Submission, TestResult } from '../../audit/trial.js';
import { decodeText } from '../../support/decode.js';
import { readInside } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import { arrayAt, asText, parseJson, valueAt } from '../../support/json.js';
import { fileOf } from '../../support/tree.js';
import type { Entry, LocalGrader, SandboxGrader } from '../format.js';
import { definitionIn, obstacleTo, runsCode } from './definition.js';
import { verify } from './verifiers/index.js';
import { type Check, type Grade, share, unfence } from './verifiers/verifier.js';

const SECONDS_FOR_CODE = 10;

// The results are written last, so code that ends the process leaves none, and that is an error.
const RUNNER = `import json, sys

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)


def failure_of(source, scope):
    try:
        exec(source, scope)
    except Exception as error:
        return "%s: %s" % (type(error).__name__, error)


scope = {"__name__": "__main__"}
failure = failure_of(job["code"], scope) or (None if "solution" in scope else "the reply defines no solution")
results = [failure or failure_of(test, {"solution": scope["solution"]}) for test in job["tests"]]
with open(sys.argv[2], "w", encoding="utf-8") as file:
    json.dump(results, file)
`;

export function replyOf(text: string): Submission {
  return { kind: 'text', content: Buffer.from(text) };
}

function textOf(submission: Submission): string {
  if (submission.kind === 'tree') throw new UserError('A slopmark submission is a text.');
  return submission.content.toString();
}

export function testsOf(checks: readonly Check[]): TestResult[] {
  return checks.map(({ id, passed, message }) =>
    passed ? { id, status: 'passed' } : { id, status: 'failed', message },
  );
}

function resultOf({ passed, checks }: Grade): RunResult {
  return { status: 'graded', verdicts: { pass: passed ? 'pass' : 'fail' }, applied: true, tests: testsOf(checks) };
}

/** For any task whose verifier runs no code. */
export function gradeReply(reply: string, definition: unknown): Grade | { error: string } {
  const error = obstacleTo(definition);
  return error ? { error } : verify(reply, valueAt(definition, 'verifier'));
}

const textGrader: LocalGrader = {
  grade({ submission, evaluator }) {
    const grade = gradeReply(textOf(submission), definitionIn(evaluator));
    return 'error' in grade ? { status: 'error', cause: grade.error } : resultOf(grade);
  },
};

const codeGrader: SandboxGrader = {
  environment: { image: 'python:3.9-slim' },

  planRun({ submission, evaluator }) {
    const tests = arrayAt(definitionIn(evaluator), 'verifier', 'tests');
    const job = { code: unfence(textOf(submission), 'python', 'py'), tests };
    const root = '"$RESCORE_ROOT"';
    return {
      files: new Map([
        ['tests/runner.py', fileOf(RUNNER)],
        ['tests/job.json', fileOf(JSON.stringify(job))],
      ]),
      script: `python3 ${root}/tests/runner.py ${root}/tests/job.json ${root}/logs/verifier/results.json`,
      outputFolder: '/logs/verifier',
      env: {},
      network: false,
      cpus: 0.5,
      memoryMb: 128,
      timeoutSeconds: SECONDS_FOR_CODE,
    };
  },

  readResult({ files, exitCode }, { evaluator }) {
    const tests = arrayAt(definitionIn(evaluator), 'verifier', 'tests').map(asText);
    const content = files.get('results.json')?.content;
    const failures = content ? arrayAt(parseJson(content, 'results.json')) : [];
    if (tests.length === 0) return { status: 'error', cause: 'the verifier has no tests' };
    if (failures.length !== tests.length) {
      return { status: 'error', cause: `Python ended with status ${exitCode} before the tests had run` };
    }
    return resultOf(
      share(tests.map((id, at) => ({ id, passed: failures[at] === null, message: asText(failures[at]) }))),
    );
  },
};

export function grader({ detail }: Task): LocalGrader | SandboxGrader {
  return runsCode(detail) && !obstacleTo(detail) ? codeGrader : textGrader;
}

/**
 * Many verifiers only forbid things, and so pass an empty reply. The empty reply is a control only if the original
 * verifier fails it.
 */
export function empties({ detail }: Task): Entry[] {
  const grade = gradeReply('', detail);
  return valueAt(grade, 'passed') === true ? [] : [{ submission: replyOf('') }];
}

export function readControl(file: string): Entry {
  const content = /\.(txt|md)$/i.test(file) ? readInside(path.dirname(file), path.basename(file)) : undefined;
  if (!content)
    throw new UserError(`${file} is not a control for this task. Write the reply as a *.txt file, or move it.`);
  // Editors add line endings that the writer did not mean, and rules count lines and characters.
  return { submission: replyOf(decodeText(content).replaceAll('\r\n', '\n').replace(/\n$/, '')) };
}
