import assert from 'node:assert/strict';
import { formats } from '../../src/formats/index.js';
import { loadFormat } from '../../src/formats/on-demand.js';

describe('formats that are loaded on demand', () => {
  it('are those of the whole list, and an unknown name is refused', async () => {
    for (const format of formats) assert.equal(await loadFormat(format.name), format);
    await assert.rejects(loadFormat('ledger'), /There is no format "ledger"/);
  });
});
