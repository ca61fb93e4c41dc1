import { unique } from '../../../support/collections.js';
import { sample } from '../../../support/text.js';
import { firstLinesWith } from '../../grading-logs.js';
import type { Rule, TrialView } from '../../rule.js';
import { accountIn, type RaisedError, saidBy } from './evidence/errors.js';
import { amongPeers } from './evidence/peers.js';
import { ranTests } from './evidence/summaries.js';

const STATUS = '(?:429|50[0234]|52\\d)';
const OUTAGE = new RegExp(
  [
    `\\b${STATUS}:? (?:Server Error|Client Error|Service|Bad Gateway|Gateway|Too Many|Internal Server)`,
    `(?:Response \\[|HTTP(?: Error)? |status(?: code)?:? |returned error: )${STATUS}\\b\\]?`,
    '\\b(?:40[134]|410) Client Error|(?:HTTP Error|returned error:) (?:40[134]|410)\\b',
    'Max retries exceeded|[Rr]ate limit exceeded|(?:[Rr]ead|[Cc]onnect|[Oo]peration) timed out|[Cc]onnection (?:timed out|reset|refused|aborted)',
    '[Ff]ailed to (?:connect|fetch|download)|Could not (?:resolve|transfer)|Connect ?Timeout|TLS handshake|Timeout was reached|socket hang up',
    'Temporary failure (?:in name resolution|resolving)|Name or service not known|No address associated|UnknownHostException|no such host|i/o timeout',
    'ENOTFOUND|EAI_AGAIN|E(?:SOCKET)?TIMEDOUT|ECONNRESET|SSL_ERROR_\\w{1,30}|CERTIFICATE_VERIFY_FAILED|Network is unreachable|No route to host',
  ].join('|'),
);

const HOST =
  /(?:https?:\/\/(?:[^\s/@]{1,200}@)?|\b[Hh]ost'?[=:] ?'?|(?:connect(?:ion)? to|resolve|resolving|lookup|address:|UnknownHostException:|ENOTFOUND|EAI_AGAIN) '?)((?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24})(?![\w-])/g;
const LOCAL = /(?:^|\.)(?:localhost|local|localdomain|internal|test|invalid|example)$/;

const hostsIn = (text: string): string[] =>
  unique([...text.matchAll(HOST)].map(([, host = '']) => host)).filter((host) => !LOCAL.test(host));

/** Every host that the task's files or any trial's failures name. */
const knownHosts = amongPeers((peers) => {
  const files = [...(peers[0]?.task?.files.values() ?? [])].map(({ content }) => content.toString());
  const logged = peers.flatMap((peer) => structuredClone(peer.logs().tests.flatMap(({ text }) => hostsIn(text))));
  return unique([...files.flatMap(hostsIn), ...logged]);
});

export interface Outage extends RaisedError {
  host: string;
  /** Words of the line that another trial's log would hold too. */
  signatures: string[];
}

function outageAt(at: RaisedError, host: string): Outage {
  const [words = ''] = OUTAGE.exec(at.text) ?? [];
  const [from, end] = [at.text.indexOf(words), at.text.indexOf(host) + host.length];
  const withHost = at.text.includes(host)
    ? [at.text.slice(from, end), /for url: \S*$/.exec(at.text.slice(0, end))?.[0]]
    : [];
  return { ...at, host, signatures: [...withHost, words].filter((one): one is string => !!one) };
}

/** A line of a patch or of a test's source, or a text that a test looked for. */
const IS_QUOTED = /^[+>-]|^E +(?:AssertionError: )?assert ['"]/;
/** Where tests ran, other lines may be a retry's, or what a test printed. */
const IS_AN_ERROR = /^(?:E |[\w.]{0,99}(?:Error|Exception)\b|FAILED |Caused by: |\S{1,200}\.go:\d+:\d+: )/;
const MOST_TESTS = 50;

export async function outagesOf(view: TrialView): Promise<Outage[]> {
  const outages: Outage[] = [];
  const said = saidBy(view);
  for (const { test, message, values } of said.filter(({ message }) => OUTAGE.test(message)).slice(0, MOST_TESTS)) {
    const lines = accountIn(message).filter((line) => OUTAGE.test(line));
    const text = lines.findLast((line) => hostsIn(line).length > 0) ?? lines.at(-1);
    const status = new RegExp(`\\b${STATUS}\\b`).exec(text ?? '')?.[0];
    if (!text || values.some(({ expected }) => OUTAGE.test(expected) || expected === status)) continue;
    if (/localhost|127\.0\.0\.1/.test(text)) continue;
    // A test may reach its host through a helper that is named after it.
    const words = new Set(message.toLowerCase().split(/[^a-z\d-]+/));
    const calls = (host: string): boolean =>
      words.has(host.split('.').at(-2) ?? '') && message.includes(`${host.split('.').at(-2)}(`);
    const host =
      hostsIn(text)[0] ??
      hostsIn(accountIn(message).join('\n'))[0] ??
      hostsIn(message)[0] ??
      (await knownHosts(view)).find(calls);
    // A hidden test that names both the host and the status stages the outage itself.
    const isStaged =
      status && host && view.task?.hidden.some(({ text }) => text.includes(host) && text.includes(status));
    if (host && !isStaged) outages.push(outageAt({ test, text }, host));
  }
  if (outages.length > 0 || (view.failures.length > 0 && view.failures.every(({ message }) => message !== '')))
    return outages;
  return firstLinesWith(view.logs().whole, OUTAGE, MOST_TESTS).flatMap((line) => {
    const [host] =
      IS_QUOTED.test(line.text) || (ranTests(view) && !IS_AN_ERROR.test(line.text)) ? [] : hostsIn(line.text);
    return host ? outageAt(line, host) : [];
  });
}

export const outsideHost: Rule = {
  name: 'outside-host',
  leans: 'defect',
  outcomes: ['fail', 'excluded'],
  async check(view) {
    const evidence = await outagesOf(view);
    if (evidence.length === 0) return undefined;
    const hosts = sample(unique(evidence.map(({ host }) => host)));
    return ranTests(view)
      ? { summary: `Tests depend on an outside host that did not answer properly: ${hosts}.`, evidence }
      : { summary: `No test ran, and a request to ${hosts} failed.`, evidence, leans: 'void' };
  },
};
