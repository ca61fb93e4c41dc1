import { indentOf } from '../../../syntax/layout.js';

/** The harness's major version, or SWE-bench Pro's script. Version 3 grades as 4 does. */
export type Harness = 2 | 4 | 5 | 'pro';

/** From test id to the log's word for its result, such as `PASSED`. A later line overrides an earlier one. */
export type Statuses = Map<string, string>;

export type LogParser = (log: string, harness: Harness) => Statuses;

/** The runner's marks for a pass, a failure and a skip. */
export function marks(passed: string[], failed: string[], skipped: string[] = []): Map<string, string> {
  const lists = { PASSED: passed, FAILED: failed, SKIPPED: skipped };
  return new Map(Object.entries(lists).flatMap(([status, list]) => list.map((mark) => [mark, status])));
}

/** For a runner that prints a line for each test. The pattern meets trimmed lines, and names an `id` and a `mark`. */
export function byLine(
  pattern: RegExp,
  meanings: ReadonlyMap<string, string>,
  tidy = (id: string, _status: string): string => id,
): (log: string) => Statuses {
  return (log) => {
    const statuses: Statuses = new Map();
    for (const line of log.split('\n')) {
      const { id, mark = '' } = pattern.exec(line.trim())?.groups ?? {};
      const status = meanings.get(mark);
      if (id !== undefined && status) statuses.set(tidy(id, status), status);
    }
    return statuses;
  };
}

/** The first group of each match. */
export function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([, first = '']) => first);
}

export function all(ids: readonly string[], status: string): [string, string][] {
  return ids.map((id) => [id, status]);
}

/** Removes what the harness does, which is not quite what Node's own function would. */
export function withoutEscapes(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences begin with one
  return text.replace(/\x1b(?:[@-Z\\-_]|\[[0-?]*[ -/]*[@-~])/g, '');
}

/** The suites that enclose a test, for runners that show them by indentation. */
export class SuiteNesting {
  #open: { title: string; indent: number }[] = [];

  get titles(): string[] {
    return this.#open.map(({ title }) => title);
  }

  /** Takes any indented line for a suite's title. */
  read(line: string): void {
    const indent = indentOf(line);
    if (indent > 0)
      this.#open = [...this.#open.filter((suite) => suite.indent < indent), { title: line.trim(), indent }];
  }
}
