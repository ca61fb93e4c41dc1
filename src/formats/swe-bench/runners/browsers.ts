import { oneLine } from '../../../support/text.js';
// Karma and Cypress.
import { all, captures, type Statuses, SuiteNesting, withoutEscapes } from './lines.js';

/** Karma's Mocha reporter. The harness keeps one title for each depth: the first, and none on the way back out. */
export function karma(log: string): Statuses {
  const statuses: Statuses = new Map();
  const suites: string[] = [];
  let [depth, started] = [-1, false];
  for (const line of log.split('\n')) {
    if (line.startsWith('SUMMARY:')) break;
    const isStart = line.includes('Starting browser');
    started ||= isStart;
    const [, indent = '', mark, title = ''] = (started && !isStart && /^(\s*)([✔✖])?\s(.*)$/s.exec(line)) || [];
    if (mark) statuses.set([...suites, title].join(' > '), mark === '✔' ? 'PASSED' : 'FAILED');
    else if (indent) {
      if (indent.length > depth) suites.push(title);
      if (indent.length < depth) suites.pop();
      depth = indent.length;
    }
  }
  return statuses;
}

function failuresBy(log: string, patterns: readonly RegExp[], tidy = (id: string): string => id): Statuses {
  return new Map(all(patterns.flatMap((pattern) => captures(log, pattern)).map(tidy), 'FAILED'));
}

// Karma's own reporters name only failures, after the browser. Each repository's pattern cuts ids in its own way.

export function karmaChrome(log: string): Statuses {
  return failuresBy(withoutEscapes(log), [/Chrome\s[\d.]+[^\S\r\n]\(.+?\)[^\S\r\n](.*)FAILED$/gm]);
}

export function karmaHeadless(log: string): Statuses {
  return failuresBy(log, [
    /2KPhantomJS\s[\d.]+\s\(Linux\s(?:[\d.]+|x86_64)\)\s(.*)FAILED\n/g,
    /Chrome\sHeadless\s.*\s\(Linux\sx86_64\)\s(.*)FAILED\n/g,
    /HeadlessChrome\s[\d.]+\s\(Linux\s[\d.]+\)\s(.*)FAILED\n/g,
  ]);
}

/** With Mocha's failures and those of rendering tests, which one script runs too. */
export function karmaAndRendering(log: string): Statuses {
  const patterns = [
    /Chrome\sHeadless\s[\d.]+\s\(Linux\s\S+\)\s(.*)\sFAILED\n/g,
    /Chrome\s[\d.]+\s\(Linux\s\S+\)\s(.*)FAILED\n/g,
    /^\s{2}\d+\)([\s\S]*?)Error:/gm,
    /^case\s(.*):\smismatch/gm,
  ];
  return failuresBy(log, patterns, oneLine);
}

/** Karma's `spec` reporter. */
function karmaSpec(log: string): Statuses {
  const statuses: Statuses = new Map();
  const outline = new SuiteNesting();
  const text = withoutEscapes(log).replace(/AssertionError:\s+#[\s\S]*?\n\n/g, '');
  for (const run of text.split(' xvfb-run ').slice(1)) {
    for (const line of (run.split('Starting browser Chrome').at(-1) as string).split('\n')) {
      if (line.startsWith('TOTAL')) break;
      if (/^\s*(ERROR|LOG|WARN|Check|in)/.test(line)) continue;
      const [failed, passed] = [/✗\s*(.*)/s, /✓\s*(.*)/s].map((mark) => mark.exec(line)?.[1]);
      const title = failed ?? passed;
      if (title === undefined) outline.read(line);
      else statuses.set([...outline.titles, title].join(' - '), failed === undefined ? 'PASSED' : 'FAILED');
    }
  }
  return statuses;
}

const CYPRESS_FILE = /Running:.*\)\n{3}\s{2}(.*)\n/;

function cypress(log: string): Statuses {
  const [, ...parts] = log.split(CYPRESS_FILE);
  const statuses: Statuses = new Map();
  for (let at = 0; at < parts.length; at += 2) {
    const ids = (pattern: RegExp): string[] =>
      captures(parts[at + 1] as string, pattern).map((title) => `${parts[at]}: ${title.trim()}`);
    for (const id of ids(/^\s{4}\d+\)\s(.*)/gm)) statuses.set(id, 'FAILED');
    for (const id of ids(/^\s{4}✓\s(.*)\(/gm)) statuses.set(id, 'PASSED');
  }
  return statuses;
}

/** The harness chooses by the repository's version. The log says the same. */
export function karmaOrCypress(log: string): Statuses {
  return CYPRESS_FILE.test(log) ? cypress(log) : karmaSpec(log);
}
