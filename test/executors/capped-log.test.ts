import assert from 'node:assert/strict';
import { CappedLog } from '../../src/executors/capped-log.js';

describe('a capped log', () => {
  it('keeps the same bytes however they were split', () => {
    const alphabet = 'abcdefghijklmnopqrstuvwxyz';
    for (let length = 0; length <= alphabet.length; length++) {
      const text = alphabet.slice(0, length);
      const expected = length <= 8 ? text : `abcd\n[rescore: ${length - 8} bytes left out]\n${text.slice(-4)}`;
      for (const size of [1, 3, 4, 9, 26]) {
        const log = new CappedLog(8);
        for (let at = 0; at < length; at += size) log.write(text.slice(at, at + size));
        assert.equal(log.content().toString(), expected);
      }
    }
  });
});
