import { codeOf, messageOf } from '../../support/errors.js';
import { isDowngrade, isUrl } from '../../support/url.js';

/** Why a file could not be had. */
export class FetchError extends Error {
  override name = 'FetchError';
  /** Whether asking again could help. */
  readonly transient: boolean;
  /** How long the server asked us to wait. */
  readonly waitMs: number | undefined;

  constructor(message: string, { transient = false, waitMs }: { transient?: boolean; waitMs?: number } = {}) {
    super(message);
    this.transient = transient;
    this.waitMs = waitMs;
  }
}

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 10;

/** `Retry-After` is seconds or a date. A date is measured from the server's own, since its clock may not be ours. */
export function retryAfterMs(headers: Headers, now = Date.now()): number | undefined {
  const value = headers.get('retry-after')?.trim() ?? '';
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value) * 1000;
  const wait = Date.parse(value) - (Date.parse(headers.get('date') ?? '') || now);
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** A plain GET. Resolves only to a response that holds the whole file. */
export async function get(url: string, signal: AbortSignal, redirects = 0): Promise<Response> {
  const response = await fetch(url, { signal, redirect: 'manual', headers: { 'user-agent': 'rescore' } });
  const { status, headers } = response;
  // A portal or a site's front page answers 200, and would be kept as somebody's patch.
  const isPage = headers.get('content-type')?.startsWith('text/html') && !/\.html?$/i.test(new URL(url).pathname);
  if (status === 200 && !isPage) return response;
  await response.body?.cancel().catch(() => {});
  if (status === 200) throw new FetchError('the server sent a web page in its place', { transient: true });

  const location = REDIRECTS.includes(status) ? headers.get('location') : null;
  if (location) {
    const next = URL.canParse(location, url) ? new URL(location, url).href : '';
    if (!isUrl(next) || isDowngrade(url, next)) throw new FetchError('it redirects to an insecure address');
    if (redirects === MOST_REDIRECTS) throw new FetchError('it redirects without end');
    return get(next, signal, redirects + 1);
  }
  const transient = status === 408 || status === 425 || status === 429 || status >= 500;
  throw new FetchError(`HTTP ${status}`, { transient, waitMs: transient ? retryAfterMs(headers) : undefined });
}

/** `fetch` reports every fault of the network as a `TypeError` with a cause. */
export function networkFault(error: unknown): FetchError | undefined {
  if (!(error instanceof TypeError) || !error.cause) return undefined;
  const code = codeOf(error.cause);
  const cut = ['UND_ERR_SOCKET', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH', 'ECONNRESET'].includes(code ?? '');
  return new FetchError(cut ? 'the connection was cut' : `no connection (${code ?? messageOf(error.cause)})`, {
    transient: true,
  });
}
