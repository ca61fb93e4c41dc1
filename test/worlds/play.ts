// Plays a world through the real pipeline, and holds it to the properties.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { formats } from '../../src/formats/index.js';
import { ingest, initAudit, openAudit, probe, recordTags, rerun, verifyBundle } from '../../src/index.js';
import { RunService } from '../../src/running/service.js';
import { scoresOf } from '../../src/scoring/score.js';
import { deriveState } from '../../src/scoring/state.js';
import { digestOf } from '../../src/support/digest.js';
import { UserError } from '../../src/support/errors.js';
import { writeBundle } from '../support/bundle.js';
import { writeFinding } from '../support/synthetic/benchmark.js';
import { SCRIPT, TASK, textOf, toyExecutor, toyFormat } from './format.js';
import { applied, chance, generate, type World, type WorldFinding } from './generate.js';
import { checkText, mishapText } from './model.js';
import { MemoryBlobs, MemoryReceipts } from './stores.js';
import { contradictions, dueChanges } from './truth.js';

function stepsOf({ original, findings }: World, finding: WorldFinding) {
  const { test, check, mishap, drop, undone, status } = finding;
  if (drop) return [{ kind: 'drop-test', id: test }];
  if (finding.require) return [{ kind: 'add-test', id: test, group: 'required' }];
  const before = (status === 'draft' ? applied(original, findings) : original).checks[test];
  const replace = (old: string, fresh: string) => ({ kind: 'replace', file: SCRIPT, old, new: fresh });
  const [old, fresh] = [checkText(test, before), checkText(test, { ...before, ...check })];
  return [
    replace(old, fresh),
    ...(mishap ? [replace(mishapText(), mishapText(mishap))] : []),
    ...(undone ? [replace(fresh, old)] : []),
  ];
}

/** Such a trial is no evidence against a correction: if it is lost, it only keeps its own outcome. */
function waitsOnlyForUnguarded({ faults, trials, controls, gate }): boolean {
  const waiting = trials.filter(({ state }) => state === 'not-tried');
  const loosens = gate.stages.some(({ direction }) => direction === 'loosen');
  return (
    faults.every(({ rule }) => rule === 'all-tried' || rule === 'same-inputs') &&
    controls.every(({ state }) => state !== 'not-tried') &&
    waiting.length > 0 &&
    waiting.every(({ tag, archived }) => tag !== 'none' && (archived === 'fail' || !loosens))
  );
}

/** One workspace, in which worlds are played one after another. On disk, each world's bundle is verified too. */
export async function openPlayer(workspace: string, { onDisk = false } = {}) {
  let world: World;
  const format = toyFormat(() => world);
  formats.push(format);
  initAudit(workspace);
  const audit = await openAudit({ workspace });
  const archive = path.join(workspace, 'toy.archive');
  const counts: Record<string, number> = {};
  let edition = 0;

  const erase = (digest: string) =>
    onDisk ? fs.rmSync(audit.blobs.pathOf(digest), { force: true }) : audit.blobs.contents.delete(digest);
  const read = async () => {
    fs.writeFileSync(archive, '.'.repeat(1 + (edition++ % 1000)));
    await ingest(audit, [archive]);
    Object.assign(audit.settings.policy, {
      repeats: world.repeats,
      allow_env: world.allowsVariable ? ['WORLD_VARIABLE'] : [],
    });
    // Ingest puts back what the archive has, and a lost blob is meant to stay lost.
    for (const digest of world.lost ?? []) erase(digest);
  };
  const write = (finding: WorldFinding) => {
    const { id, direction, status, mustFail } = finding;
    const files = mustFail ? { 'must-fail/wrong.txt': textOf(mustFail) } : {};
    writeFinding(audit.paths.corrections, TASK, id, { direction, status, steps: stepsOf(world, finding) }, files);
  };
  const forget = (digest: string) => {
    world.lost = [...(world.lost ?? []), digest];
    erase(digest);
  };
  const standing = async () => {
    const state = await deriveState(audit);
    const { changed } = scoresOf(audit, state);
    const correction = state.corrections.find(({ purpose }) => purpose === 'defects');
    const { gate, state: verdict, faults } = correction;
    const outcomes = changed.map(({ trial, metric }) => `${trial} ${metric}`).sort();
    return { state, correction, verdict, faults, changed, outcomes, regraded: gate?.setting.kind === 'regrade' };
  };

  async function play(): Promise<void> {
    const { pick } = chance(-world.seed - 1);
    const varied = new Set<string>();
    const [executor, another] = ['toy', 'another'].map((name) => toyExecutor(name, world, varied));
    const steady = Object.values(world.original.checks).every(({ flaky }) => !flaky);
    const receipts = () => audit.receiptStore.receipts(TASK);
    const whole = () => world.trials.filter(({ archived }) => archived === 'whole');
    const hasTwin = (trial) => world.trials.some((one) => one !== trial && textOf(one.work) === textOf(trial.work));
    const wasRun = ({ name }) => receipts().some(({ subject }) => subject.name === name);
    const remove = async (archived: string) => {
      const trial = pick(whole().filter((one) => !hasTwin(one) && textOf(one.work)));
      if (!trial || whole().length === 1) return false;
      const run = wasRun(trial) && !trial.excluded;
      Object.assign(trial, { archived, evidence: run || (!!trial.tag && archived !== 'removed') });
      await read();
      return run;
    };
    const withoutEngine = (error: unknown) => assert.ok(error instanceof UserError, error);

    // Each that takes evidence away returns whether the audit has a record of what was taken.
    const actions = {
      async rerun() {
        const { errors } = await rerun(audit, { executor, jobs: 1 });
        assert.deepEqual(
          errors.filter((error) => !error.includes('sketch')),
          [],
        );
        world.followedVariable = world.variable;
      },
      preview: () => rerun(audit, { executor: another, jobs: 1, preview: true }),
      probe: () => probe(audit, TASK, { executor: another, jobs: 1, limit: 1 }).catch(withoutEngine),
      async experiment() {
        const service = await RunService.start(audit, 'experiment', { executor: another, jobs: 1 });
        const runner = await service.prepare(audit.task(TASK)).catch(withoutEngine);
        const entry = {
          name: 'try',
          submission: { kind: 'text', content: Buffer.from(textOf(pick(world.trials).work)) },
        };
        for (const repeat of runner ? [1, 2] : []) await runner.obtain(runner.loaded.original, entry, { repeat });
      },
      async draft() {
        write(world.draft);
        await actions.rerun();
      },
      comment() {
        const finding = world.findings.find(({ check }) => check);
        if (!finding) return;
        finding.check.comment = (finding.check.comment ?? 0) + 1;
        write(finding);
      },
      variable() {
        world.variable = world.variable === 'strict' ? 'lenient' : 'strict';
        process.env.WORLD_VARIABLE = world.variable;
      },
      'lose blob': () => !forget(digestOf(textOf(pick(world.trials).work))),
      'lose results': () => !forget(pick(receipts())?.result.tests ?? digestOf('nothing')),
      'remove patch': () => remove('no submission'),
      'remove trial': () => remove('removed'),
      'remove reference'() {
        const run = receipts().some(({ subject }) => subject.name === 'reference');
        world.referenceRemoved = run;
        return run;
      },
      'lose receipt'() {
        // Nothing can tell that the only record of a flaky result, or of a former trial, is gone.
        if (onDisk || !steady || varied.size > 0 || whole().length < world.trials.length) return false;
        const { stored } = audit.receiptStore;
        return stored.splice(stored.indexOf(pick(stored)), 1).length > 0;
      },
    };

    process.env.WORLD_VARIABLE = world.variable;
    await read();
    for (const finding of world.findings) write(finding);
    const tags = world.trials.filter(({ tag }) => tag).map(({ name, tag }) => ({ trial: name, tag }));
    recordTags(audit, tags, { reviewer: 'generator', reviewerKind: 'human' });

    const checkTruth = ({ changed, regraded }) =>
      assert.deepEqual(contradictions(world, changed, varied, regraded), [], 'an outcome changed against the truth');
    let [now, settled] = [undefined, false];
    for (const action of world.actions) {
      const before = now;
      await actions[action]();
      // A variable's new value reaches the score with the next rerun.
      now = await standing();
      checkTruth(now);
      const experiment = ['preview', 'probe', 'experiment', 'draft'].includes(action);
      // An experiment may store a lost submission again.
      if (experiment && settled && steady && !world.lost)
        assert.deepEqual(now.outcomes, before.outcomes, 'an experiment moved the score');
      if (!experiment) settled = action === 'rerun';
    }
    now ??= await standing();
    const label = `${world.sound ? 'sound' : 'other'}, ${now.verdict}${now.outcomes.length > 0 ? ', with changes' : ''}`;
    counts[label] = (counts[label] ?? 0) + 1;

    if (world.sound) {
      assert.deepEqual(now.faults, [], 'a sound correction in a sound world was refused');
      assert.deepEqual(now.outcomes, dueChanges(world).sort(), 'a sound correction did not make its changes');
    }
    if (onDisk && !world.lost) {
      const folder = path.join(workspace, 'bundle');
      await writeBundle(audit, now.state, folder);
      assert.deepEqual((await verifyBundle(folder)).problems, [], 'an honest bundle does not verify');
    }
    if (now.verdict === 'verified' || waitsOnlyForUnguarded(now.correction)) return;
    const taken = pick([
      'lose blob',
      'lose blob',
      'lose results',
      'remove patch',
      'remove trial',
      'remove reference',
      'lose receipt',
    ]);
    if (!(await actions[taken]())) return;
    const after = await standing();
    // A trial that could not be regraded may have been all that kept a correction from being regraded.
    if (after.regraded === now.regraded) assert.notEqual(after.verdict, 'verified', `"${taken}" verified a correction`);
    checkTruth(after);
  }

  return {
    /** How many worlds ended in each way. */
    counts,
    async play(seed: number): Promise<void> {
      world = generate(seed);
      for (const folder of ['tags', 'corrections', 'runs', 'blobs'])
        fs.rmSync(audit.paths[folder], { recursive: true, force: true });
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
      delete process.env.WORLD_VARIABLE;
    },
  };
}
