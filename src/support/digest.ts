import { hash } from 'node:crypto';

/** `sha256:` and 64 hex digits. */
export type Digest = string;

export function digestOf(content: Uint8Array | string): Digest {
  return `sha256:${hash('sha256', content)}`;
}

/** JSON with sorted keys, so that equal values give equal bytes. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(withSortedKeys(value));
}

/** A copy is several times quicker than a replacer, and every receipt is digested. */
function withSortedKeys(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withSortedKeys);
  const fields = value as Record<string, unknown>;
  if (typeof fields.toJSON === 'function') return withSortedKeys(fields.toJSON());
  // Assigning to `__proto__` would not make a key of an ordinary object.
  const sorted: Record<string, unknown> = Object.hasOwn(fields, '__proto__') ? Object.create(null) : {};
  for (const key of Object.keys(fields).sort()) sorted[key] = withSortedKeys(fields[key]);
  return sorted;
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
