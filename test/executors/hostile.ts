// What an isolating executor must withstand. Each script is bounded, and ends by itself if the limit that it tries fails.
import assert from 'node:assert/strict';
import path from 'node:path';
import { readFiles, temporaryFolder, writeFiles } from '../support/files.js';
import { eventually, markedSeconds, OUT, reachesListener, SMALL_OUTPUT, sleepers, withLimits } from './support.js';

const MiB = 2 ** 20;
/** The test cluster's kubelet has the same limit. */
const PROCESSES = 200;

export function hostileSubmissions(run, { hostAddress, stopsFloods }) {
  /** Runs a script while an honest run is under way, which must not notice. */
  const besideAnother = async (script: string, overrides = {}) => {
    const [hostile, honest] = await Promise.all([
      run(script, overrides),
      run(`sleep 1; cat seed.txt > ${OUT}/reward.txt`),
    ]);
    assert.deepEqual([honest.ending, honest.files.get('reward.txt').content.toString()], ['exited', 'seed']);
    return hostile;
  };

  it('that hangs is stopped, with all that it started', async () => {
    const seconds = markedSeconds();
    const script = `set -m; trap '' TERM INT HUP; (sleep ${seconds} &) > /dev/null 2>&1; exec >&- 2>&-; sleep ${seconds}`;
    const [{ ending }] = await Promise.all([
      run(script, { timeoutSeconds: 3 }),
      eventually('both sleep', () => sleepers(seconds) === 2),
    ]);
    assert.equal(ending, 'timed-out');
    await eventually('they are gone', () => sleepers(seconds) === 0);
  });

  it('that keeps forking gets only so many processes', async () => {
    const seconds = markedSeconds();
    const script = `for ((n = 1; n <= ${3 * PROCESSES}; n++)); do sleep ${seconds} & echo "started $n"; done; wait`;
    const { ending, log } = await withLimits({ runProcesses: PROCESSES }, () =>
      besideAnother(script, { timeoutSeconds: 4 }),
    );
    assert.equal(ending, 'timed-out');
    assert.match(log.toString(), /fork.*Resource temporarily unavailable/);
    assert.ok(log.toString().match(/^started/gm).length <= PROCESSES);
    await eventually('they are gone', () => sleepers(seconds) === 0);
  });

  it('that fills memory is reported, even if its script carries on', async () => {
    const script = `head -c 400M /dev/zero | tail -n 1 > /dev/null; sleep 1; echo 1 > ${OUT}/reward.txt`;
    assert.equal((await besideAnother(script, { memoryMb: 64 })).ending, 'out-of-memory');
  });

  it('that fills the disk is stopped, and can make no file of any size it likes', async () => {
    const script = `head -c 64M /dev/zero > /tmp/one || wc -c < /tmp/one
for n in 1 2 3; do head -c 8M /dev/zero > $n; done; sleep 100`;
    const { ending, log } = await withLimits({ runDiskBytes: 20 * MiB }, () =>
      besideAnother(script, { timeoutSeconds: 100 }),
    );
    assert.equal(ending, 'out-of-disk');
    assert.match(log.toString(), new RegExp(`^${40 * MiB}$`, 'm'));
  });

  it('that prints gigabytes costs only the log that is kept', async () => {
    const before = process.memoryUsage.rss();
    let most = before;
    const sampling = setInterval(() => {
      most = Math.max(most, process.memoryUsage.rss());
    }, 50);
    const { ending, log } = await withLimits({ runOutputBytes: 40 * MiB }, () =>
      run('head -c 2G /dev/zero; echo last', { timeoutSeconds: 110 }),
    ).finally(() => clearInterval(sampling));
    assert.equal(ending, stopsFloods ? 'output-too-large' : 'exited');
    assert.ok(log.length < 33 * MiB && log.includes('bytes left out'));
    if (!stopsFloods) assert.equal(log.subarray(-5).toString(), 'last\n');
    assert.ok(most - before < 512 * MiB, `grew by ${most - before} bytes`);
  });

  it("cannot read or change the auditor's files, itself or through a link left as its reward", async () => {
    const folder = writeFiles(temporaryFolder(), { secret: 'private' });
    const secret = path.join(folder, 'secret');
    const { ending, log, files } = await run(`cat ${secret} /proc/1/root${secret} /proc/1/cwd/../../../..${secret}
ln -s ${secret} ${OUT}/reward.txt; ln -s ../../../../../..${folder} ${OUT}/reports
mkdir -p ${folder}; echo changed > ${secret}`);
    assert.deepEqual([ending, files.size, log.includes('private')], ['exited', 0, false]);
    assert.deepEqual(readFiles(folder), { secret: 'private' });
  });

  it('that leaves a huge reward, or too many files, gets no result', async () => {
    const outputs = await withLimits(SMALL_OUTPUT, () =>
      Promise.all([
        run(`truncate -s 8G ${OUT}/reward.txt`),
        run(`truncate -s 400K ${OUT}/a; ln ${OUT}/a ${OUT}/b; ln ${OUT}/a ${OUT}/c`),
        run(`cd ${OUT}; mkdir {1..200}`),
      ]),
    );
    for (const { ending, files } of outputs) assert.deepEqual([ending, files.size], ['output-too-large', 0]);
  });

  it('that leaves names that are not text, or hides files, still gets its result', async () => {
    const { ending, files } = await run(
      `cd ${OUT}; echo 0 > reward.txt; touch $'\\xff\\xfe' $'a\\nb'; mkdir shut; touch shut/file; chmod 0 shut`,
    );
    assert.deepEqual([ending, files.get('reward.txt').content.toString()], ['exited', '0\n']);
  });

  it("cannot reach a listener on the auditor's machine", async () => {
    assert.equal(await reachesListener(hostAddress, run), false);
  });
}
