import { hash } from 'node:crypto';

/** `sha256:` and 64 hex digits. */
export type Digest = string;

export function digestOf(content: Uint8Array | string): Digest {
  return `sha256:${hash('sha256', content)}`;
}

/** JSON with sorted keys, so that equal values give equal bytes. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}

export function digestOfValue(value: unknown): Digest {
  return digestOf(canonicalJson(value));
}

export function hexOf(digest: Digest): string {
  return digest.slice(digest.indexOf(':') + 1);
}

export function shortDigest(digest: Digest): string {
  return hexOf(digest).slice(0, 12);
}
