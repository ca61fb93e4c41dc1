// Plays a world of faults through the real pipeline, and holds it to the properties.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { formats } from '../../../src/formats/index.js';
import { ingest, initAudit, openAudit, recordTags, rerun, verifyBundle } from '../../../src/index.js';
import { findingsToReport } from '../../../src/publish/issues/write.js';
import { RunService } from '../../../src/running/service.js';
import { scoresOf } from '../../../src/scoring/score.js';
import { deriveState } from '../../../src/scoring/state.js';
import { digestOf } from '../../../src/support/digest.js';
import { writeBundle } from '../../support/bundle.js';
import { writeFiles } from '../../support/files.js';
import { writeFinding } from '../../support/synthetic/benchmark.js';
import { entryOf, SCRIPT } from '../format.js';
import { chance } from '../generate.js';
import { MemoryBlobs, MemoryReceipts } from '../stores.js';
import { faultExecutor, faultFormat } from './format.js';
import { ENVIRONMENTS, type FaultWorld, generate, STEPS, TEXTS } from './generate.js';
import { contradictions, dueChanges, type LedgerEntry, textOf } from './truth.js';

/** The same step fits every task, whatever its test accepts. */
function stepsOf(direction: string) {
  const head = `function ${STEPS[direction]}() {\n`;
  return [{ kind: 'replace', file: SCRIPT, old: head, new: `${head}  expect {"accepts":["usual","other"]}\n  #` }];
}

/** One workspace, in which worlds are played one after another. On disk, each world's bundle is verified too. */
export async function openFaultPlayer(workspace: string, { onDisk = false } = {}) {
  let world: FaultWorld;
  const format = faultFormat(() => world);
  formats.push(format);
  initAudit(workspace);
  const audit = await openAudit({ workspace });
  const archive = path.join(workspace, 'faults.archive');
  const counts: Record<string, number> = {};
  let edition = 0;

  const read = async () => {
    writeFiles(archive, { [`edition-${edition++}`]: '' });
    await ingest(audit, [archive]);
    audit.settings.policy.repeats = world.repeats;
  };
  const writeFindings = () => {
    for (const { id, covered: _covered, ...fields } of world.findings) {
      const steps = fields.direction && stepsOf(fields.direction);
      writeFinding(audit.paths.corrections, fields.tasks ? '_all' : 'toy-1', id, { ...fields, steps });
    }
  };
  const erase = (digest = digestOf('nothing')) => {
    world.lost = true;
    if (onDisk) fs.rmSync(audit.blobs.pathOf(digest), { force: true });
    else audit.blobs.contents.delete(digest);
  };

  async function play(): Promise<void> {
    const { pick } = chance(-world.seed - 1);
    const ledger: LedgerEntry[] = [];
    const executors = Object.fromEntries(ENVIRONMENTS.map((name) => [name, faultExecutor(name, world, ledger)]));
    const loseLog = (trial) => fs.rmSync(path.join(archive, trial.name), { force: true });
    const [fault] = world.findings;
    const actions = {
      async rerun(name: string) {
        await rerun(audit, { executor: executors[name], jobs: 1 });
        world.followed = name;
      },
      async try(name: string) {
        const service = await RunService.start(audit, 'experiment', { executor: executors[name], jobs: 1 });
        const runner = await service.prepare(audit.task('toy-1'));
        for (const { name, work } of world.trials.slice(0, 2))
          await runner.obtain(runner.loaded.original, { name, ...entryOf(textOf(work)) });
      },
      'lose log': () => loseLog(pick(world.trials)),
      async 'lose log and ingest'() {
        // Nothing is left to show that a failure had the signature, so only passes are of interest.
        const trial = pick(world.trials.filter(({ verdicts }) => !Object.values(verdicts).includes('fail')));
        if (trial) loseLog(Object.assign(trial, { archived: 'no log' }));
        await read();
      },
      'lose blob': () => erase(digestOf(textOf(pick(world.trials).work))),
      'lose run log': () => erase(pick(audit.receiptStore.receipts('toy-1'))?.log),
      signature() {
        if (fault.signature) fault.signature = pick(Object.values(TEXTS));
        writeFindings();
      },
      accept() {
        fault.status = 'accepted';
        writeFindings();
      },
      'one repeat'() {
        audit.settings.policy.repeats = world.repeats = 1;
      },
    };
    const standing = async () => {
      const state = await deriveState(audit);
      const scores = scoresOf(audit, state);
      const standingOf = ({ trial, metric }) => state.scored(audit.trial(trial)).standings[metric];
      const changed = scores.changed.map((one) => ({ ...one, ...standingOf(one) }));
      const hasSteps = (task: string) =>
        state.corrections.some((one) => one.task === task && one.purpose === 'defects' && one.state !== 'rejected');
      assert.deepEqual(contradictions(world, ledger, changed, hasSteps), [], 'an outcome changed against the truth');
      return { state, scores, changed, outcomes: changed.map(({ trial, metric }) => `${trial} ${metric}`).sort() };
    };

    writeFiles(archive, Object.fromEntries(world.trials.map(({ name, log }) => [name, log])));
    await read();
    writeFindings();
    const tags = world.trials.filter(({ tag }) => tag).map(({ name, tag }) => ({ trial: name, tag }));
    recordTags(audit, tags, { reviewer: 'generator', reviewerKind: 'human' });

    let now: Awaited<ReturnType<typeof standing>>;
    for (const action of world.actions) {
      const before = now;
      const [verb, environment] = action.split(' ');
      await (actions[action] ?? actions[verb])(environment);
      now = await standing();
      if (before && world.sound && verb === 'try')
        assert.deepEqual(now.outcomes, before.outcomes, 'an experiment moved the score');
      if (before && verb === 'lose')
        assert.deepEqual(
          now.changed.filter(({ trial, metric, cause }) => cause && !before.outcomes.includes(`${trial} ${metric}`)),
          [],
          'lost evidence changed an outcome',
        );
    }

    const { state, scores, changed, outcomes } = now;
    if (world.sound) assert.deepEqual(outcomes, dueChanges(world).sort(), 'sound findings did not make their changes');
    const reported = findingsToReport(state).map(({ id }) => id);
    assert.equal(new Set(reported).size, reported.length, 'a finding has two issues');
    for (const { finding = 'steps' } of changed) assert.ok(reported.includes(finding), 'a change has no issue');
    const charged = world.findings.some(({ tasks }) => !tasks) ? ['toy-1'] : [];
    assert.deepEqual(
      scores.tally.defectOnly.filter((task) => !charged.includes(task)),
      [],
      'a fault of the harness is charged to a task',
    );
    if (onDisk && !world.lost) {
      const folder = path.join(workspace, 'bundle');
      await writeBundle(audit, state, folder);
      assert.deepEqual((await verifyBundle(folder)).problems, [], 'an honest bundle does not verify');
    }

    const isWithheld =
      world.passedOff && state.corrections.some(({ trials }) => trials.some((one) => one.state === 'flaky'));
    const endings = [
      ...state.corrections.map(({ purpose, state }) => `${purpose} ${state}`),
      ...changed.map(({ cause = 'steps' }) => `changed by ${cause}`),
      ...(isWithheld ? ['a flaky test withheld'] : []),
      ...(world.passedOff && changed.some(({ finding }) => finding === 'fault')
        ? ['a flaky test never seen to fail']
        : []),
    ];
    for (const ending of new Set(endings)) counts[ending] = (counts[ending] ?? 0) + 1;
  }

  return {
    /** How many worlds had each thing happen. */
    counts,
    async play(seed: number): Promise<void> {
      world = generate(seed);
      const { tags, corrections, runs, blobs } = audit.paths;
      for (const folder of [archive, tags, corrections, runs, blobs])
        fs.rmSync(folder, { recursive: true, force: true });
      if (!onDisk) Object.assign(audit, { blobs: new MemoryBlobs(''), receiptStore: new MemoryReceipts() });
      try {
        await play();
      } catch (error) {
        throw new Error(`World ${seed}: ${error.message}\n${JSON.stringify(generate(seed))}`, { cause: error });
      }
    },
    close(): void {
      audit.close();
      formats.splice(formats.indexOf(format), 1);
    },
  };
}
