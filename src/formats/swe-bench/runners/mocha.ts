import { arrayAt, asText, parseJson, valueAt } from '../../../support/json.js';
import { oneLine } from '../../../support/text.js';
import { indentOf } from '../../../syntax/layout.js';
import { jestFiles } from './jest.js';
import { all, captures, type Statuses, SuiteNesting, withoutEscapes } from './lines.js';

/** The `spec` reporter. An id has the last indented line above the test, whatever that is. */
export function mochaLastSuite(log: string): Statuses {
  const statuses: Statuses = new Map();
  let suite = '';
  for (const line of log.split(/\n[ \t]*\d+ passing/, 1).flatMap((part) => part.split('\n'))) {
    const [, passed, title] = /^(?:([✓✔])|\d+\))(.*)/s.exec(line.trim()) ?? [];
    if (title !== undefined) statuses.set(suite + title.replace(/\(\d+ms\)/g, '').trim(), passed ? 'PASSED' : 'FAILED');
    else if (line.startsWith('  ')) suite = `${line.trim()}.`;
  }
  return statuses;
}

const LIGHTHOUSE_RUN = /running\s\d+\stest\sfiles/;
const LIGHTHOUSE_JSON = './node_modules/.bin/mocha --reporter json';

/** The `spec` reporter. An id has the titles of all the suites. */
function mochaSuites(log: string): Statuses {
  const statuses: Statuses = new Map();
  for (const run of log.split(LIGHTHOUSE_RUN).slice(1)) {
    const outline = new SuiteNesting();
    for (const line of (run.split(/\d+\spassing/)[0] as string).trim().split('\n')) {
      const [, passed, rest] = /^(?:(✔)|\d+\))\s(.*)/s.exec(line.trim()) ?? [];
      if (rest === undefined) outline.read(line);
      else {
        const title = /^(.*)\s\(\d+m+s\)/s.exec(rest)?.[1] ?? rest;
        statuses.set([...outline.titles, title].join(' - '), passed ? 'PASSED' : 'FAILED');
      }
    }
  }
  return statuses;
}

/** The `json` reporter, read as text. The harness takes the list of failures to end at the run's last `],`. */
function mochaJsonText(log: string): Statuses {
  const titles = (run: string, key: string, end: string): string[] => {
    const rest = run.split(`"${key}": [`).at(-1) as string;
    return captures(rest.includes(end) ? rest.slice(0, rest.lastIndexOf(end)) : rest, /"fullTitle":\s"(.*)",\n/g);
  };
  const runs = log.split(LIGHTHOUSE_JSON).slice(1);
  return new Map(
    runs.flatMap((run) => [
      ...all(titles(run, 'passes', ']'), 'PASSED'),
      ...all(titles(run, 'failures', '],'), 'FAILED'),
    ]),
  );
}

/** The harness chooses by the repository's version. The log says the same. */
export function mochaOrJest(log: string): Statuses {
  if (LIGHTHOUSE_RUN.test(log)) return mochaSuites(log);
  return log.includes(LIGHTHOUSE_JSON) ? mochaJsonText(log) : jestFiles(log);
}

/** The `json` reporter. */
export function mochaJson(log: string): Statuses {
  const runs = log.split('./node_modules/.bin/mocha tests/run.js --reporter json').slice(1);
  return new Map(
    runs.flatMap((run) => {
      const report = parseJson(Buffer.from(run.slice(run.indexOf('{'), run.lastIndexOf('}') + 1)), "Mocha's report");
      const titles = (key: string): string[] => arrayAt(report, key).map((test) => asText(valueAt(test, 'fullTitle')));
      return [...all(titles('failures'), 'FAILED'), ...all(titles('passes'), 'PASSED')];
    }),
  );
}

/** The numbered failures after a run. An id is all that comes before the line of the error. */
export function mochaFailures(log: string): Statuses {
  return new Map(all(captures(log, /\s{2}\d+\)([\s\S]*?)\s+.*Error/g).map(oneLine), 'FAILED'));
}

/** The numbered failures after a run. An id is the titles, each further indented than the last, joined by colons. */
export function mochaFailureTitles(log: string): Statuses {
  const text = withoutElements(withoutJson(withoutEscapes(log)));
  const headings = captures(text, /^\s*\d+\)([\s\S]{0,1000}?):/gm).map((heading) => heading.split('\n'));
  const nested = headings.filter((lines) => lines.every((line, at) => indentOf(line) > indentOf(lines[at - 1] ?? '')));
  const ids = nested.map((lines) => lines.map((line) => line.trim()).join(':'));
  return new Map(all(ids, 'FAILED'));
}

/** Tests print objects and markup in the middle of the report. */
function withoutJson(log: string): string {
  const awaited = new Set<string>();
  const isKept = (raw: string): boolean => {
    const line = raw.trimEnd();
    const closer = line.endsWith('{') ? '}' : line.endsWith('[') ? ']' : undefined;
    if (closer) awaited.add(closer);
    return !closer && !awaited.delete(line) && awaited.size === 0 && !/^(\{.*\}|\[.*\])$/s.test(line);
  };
  return log.split('\n').filter(isKept).join('\n');
}

function withoutElements(log: string): string {
  const shorter = (text: string): string =>
    text.replace(/<(\w+)>[\s\S]*?<\/\1>/, (element, name) => `<${name}>`.repeat(element.split(`<${name}>`).length - 2));
  let text = log;
  for (let next = shorter(text); next !== text; next = shorter(text)) text = next;
  return text;
}

/** Jasmine's numbered failures. */
export function jasmineFailures(log: string): Statuses {
  const ids = log.split('\n').flatMap((line) => /^\d+\)\s(.*)/s.exec(line)?.[1]?.trim() ?? []);
  return new Map(all(ids, 'FAILED'));
}
