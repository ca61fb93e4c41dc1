import type { Source } from '../audit/settings.js';
import { digestOfValue } from '../support/digest.js';

/** Changes with any edit of a source's entry in `audit.toml`, other than the format that ingest records. */
export function signatureOf(source: Source): string {
  return digestOfValue({ ...source, format: undefined });
}
