import { isKnownOnlyByHunks } from '../../audit/task.js';
import type { TestResult, Trial } from '../../audit/trial.js';
import { ranFirst } from '../../scoring/trial-detail.js';
import type { FileTree } from '../../support/tree.js';
import { locateTest, type TestSource } from '../../syntax/locate-test.js';
import { gistOf } from '../../triage/groups.js';
import type { Values } from '../../triage/messages/index.js';
import type { Failure } from '../../triage/rule.js';
import type { TaskReader } from '../../triage/views.js';
import { type FailingLines, failingLinesOf } from './failing-lines.js';
import { Passages, type Span } from './passages.js';

export type SourceView = TestSource & FailingLines;

export interface TestView extends Pick<TestResult, 'id' | 'status' | 'message'> {
  values: Values[];
  /** What the message says, where the values do not say it all. */
  gist?: string;
  source?: SourceView;
  /** Of the instruction, the most related first. */
  passages: Span[];
}

export interface TestPage {
  tests: TestView[];
  /** How many fit the search. */
  total: number;
}

const PAGE_TESTS = 40;
const MOST_VALUES = 4;

/** One page of a trial's failing tests. Only those on the page are looked into, since there may be tens of thousands. */
export function testPage(reader: TaskReader, trial: Trial, { from = 0, search = '' } = {}): TestPage {
  const wanted = search.toLowerCase();
  const fitting = (ranFirst(trial) ?? []).filter(
    ({ id, message }) => !wanted || `${id}\n${message ?? ''}`.toLowerCase().includes(wanted),
  );
  const page = fitting.slice(from, from + PAGE_TESTS);
  const { failures, instruction = '' } = reader.view({ ...trial, failing: page });
  const passages = new Passages(instruction);
  const views = page.map((test) => {
    const failure = failures.find((one) => one.test === test.id);
    return viewOf(test, failure, reader.bench?.files, passages);
  });
  // A Go test that fails only because a subtest does has nothing to show.
  return { tests: views.sort((a, b) => Number(!a.message) - Number(!b.message)), total: fitting.length };
}

function viewOf(
  test: TestResult,
  failure: Failure | undefined,
  files: FileTree | undefined,
  passages: Passages,
): TestView {
  const { message = '', values: all = [] } = failure ?? {};
  const values = all.slice(0, MOST_VALUES);
  const found = files && locateTest(test.id, files);
  const content = found && files.get(found.file)?.content;
  const source = found && content && { ...found, ...failingLinesOf(found, message, all, !isKnownOnlyByHunks(content)) };
  const plain = values.length > 0 && values.every(({ relation, abbreviated }) => relation === 'equal' && !abbreviated);
  const gist = failure && !plain ? gistOf({ ...failure, values: [] }) : undefined;
  const lines = source?.text.split('\n') ?? [];
  const assertion = source?.failingLines.flatMap((at) =>
    lines.slice(Math.max(0, at - source.line - 1), at - source.line + 1),
  );
  return {
    id: test.id,
    status: test.status,
    message: message ? test.message || message : undefined,
    values,
    gist,
    source,
    passages: passages.relatedTo([
      [test.id.replace(/^\S*\/\S*?(?:[:.](?=[ A-Z]))/, ''), 2],
      [[gist, ...values.flatMap(({ expected, actual }) => [expected, actual])].join(' '), 1.5],
      [assertion?.join('\n') ?? '', 2],
      [source?.text ?? '', 0.5],
    ]),
  };
}
