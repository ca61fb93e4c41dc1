import assert from 'node:assert/strict';
import fc from 'fast-check';
import { canonicalJson } from '../../src/support/digest.js';
import { check } from './check.js';

/** The form that stored digests were made from. */
const released = (value) =>
  JSON.stringify(value, (_key, item) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );

describe('canonical JSON', () => {
  it('has the bytes that released receipts were digested in', async () => {
    const key = fc.oneof(fc.string(), fc.constantFrom('__proto__', 'toJSON', 'constructor', '10', '9', '-1', 'é'));
    const value = fc.anything({ key, withDate: true, withSparseArray: true, withNullPrototype: true });
    await check(
      fc.property(value, (one) => assert.equal(canonicalJson(one), released(one))),
      2000,
    );
  });
});
