import assert from 'node:assert/strict';
import { temporaryFolder } from '../support/files.js';
import { openFaultPlayer } from './faults/play.js';
import { openPlayer } from './play.js';

async function play(count: number, first: number, options = {}, open = openPlayer) {
  const player = await open(temporaryFolder(), options);
  try {
    for (let seed = first; seed < first + count; seed++) await player.play(seed);
    return player.counts;
  } finally {
    player.close();
  }
}

describe('generated worlds', () => {
  it('change nothing against the truth, verify nothing for lost evidence, and verify what is sound', async () => {
    const counts = await play(500, 0);
    for (const ending of [
      'sound, verified, with changes',
      'other, verified, with changes',
      'other, rejected',
      'other, unverified',
    ])
      assert.ok(counts[ending] >= 20, `only ${counts[ending]} worlds ended as "${ending}"`);
  });

  it('do the same with the stores on disk, and give bundles that verify', async () => {
    const counts = await play(30, 500, { onDisk: true });
    assert.ok(counts['sound, verified, with changes'] > 0);
  });
});

describe('generated worlds with faults outside the tests', () => {
  it('change nothing against the truth, and all that a sound finding should', async () => {
    const counts = await play(100, 0, {}, openFaultPlayer);
    for (const ending of ['changed by environment', 'changed by harness', 'changed by steps', 'a flaky test withheld'])
      assert.ok(counts[ending] >= 3, `only ${counts[ending]} worlds had "${ending}"`);
  });

  it('verify nothing by losing the log of a pass that a guard waits for', async () => {
    assert.deepEqual(await play(1, 3563, {}, openFaultPlayer), { 'harness unverified': 1 });
  });

  it('give bundles that verify', async () => {
    const counts = await play(10, 100, { onDisk: true }, openFaultPlayer);
    assert.ok(counts['changed by environment'] > 0);
  });
});
