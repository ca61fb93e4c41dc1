import assert from 'node:assert/strict';
import { ingest } from '../ingest/ingest.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import type { TestHooks } from '../support/test-hooks.js';
import { manifestOf, readTree } from '../support/tree.js';
import { triage } from '../triage/index.js';
import type { Rule, TrialView } from '../triage/rule.js';
import { rules } from '../triage/rules/index.js';
import { TaskReader } from '../triage/views.js';
import { type ArchiveFixture, newAudit, newFolder } from './fixture.js';

export interface RuleFixture extends ArchiveFixture {
  /** The name of a built-in rule, or of one whose plug-in is loaded. */
  rule: string;
  /** The trials that it must flag. It must leave the others, of which it must look at one or more. */
  flags: string[];
}

/** A trial of an archive that keeps little but verdicts. */
const BARE: Partial<TrialView> = {
  task: undefined,
  instruction: undefined,
  failures: [],
  unrun: [],
  submitted: () => [],
  content: () => undefined,
  log: () => '',
  reported: async () => [],
  reportedFailures: async () => [],
  results: async () => undefined,
  regraded: async () => undefined,
  gradeAnswer: async () => undefined,
  trajectory: () => undefined,
  trajectoryBytes: () => undefined,
  trajectoryGlance: () => undefined,
  reference: () => undefined,
};

/** What every rule of triage must do. */
export function ruleConformance(fixture: RuleFixture, { describe, it, before, after }: TestHooks): void {
  describe(`${fixture.rule}: conformance`, () => {
    let rule: Rule, audit: Audit, folder: string, pristine: unknown;
    const views: TrialView[] = [];
    const suggested = async (fresh: boolean) =>
      (await triage(audit, { fresh })).suggestions.filter((one) => one.rule === fixture.rule);

    before(async () => {
      const named = rules.find(({ name }) => name === fixture.rule);
      assert.ok(named, `There is no rule "${fixture.rule}". Load its plug-in first.`);
      rule = named;
      folder = newFolder();
      const written = await fixture.write(folder);
      pristine = manifestOf(readTree(folder));
      audit = await newAudit(written);
      await ingest(audit, [written.archive], written);
      for (const task of unique(audit.catalog.summaries().map((trial) => trial.task))) {
        const reader = await TaskReader.open(audit, task, assert.fail);
        for (const trial of reader.trials()) views.push(await reader.view(trial));
      }
    });
    after(() => audit?.close());
    const lookedAt = (): TrialView[] => views.filter(({ outcome }) => rule.outcomes.includes(outcome));

    it('flags the trials that it should, and leaves the others', async () => {
      assert.ok(fixture.flags.length > 0, 'The fixture needs a trial to flag.');
      assert.ok(lookedAt().length > fixture.flags.length, 'The fixture needs a trial to leave.');
      assert.deepEqual((await suggested(true)).map(({ trial }) => trial).sort(), fixture.flags.toSorted());
    });

    it('gives evidence, and a summary of one line', async () => {
      for (const { trial, summary, evidence } of await suggested(false))
        assert.ok(evidence.length > 0 && /^.+$/.test(summary), trial);
    });

    it('finds the same in any order, and from the cache', async () => {
      assert.deepEqual(await suggested(false), await suggested(true));
      const [forwards, backwards]: [unknown[], unknown[]] = [[], []];
      for (const view of lookedAt()) forwards.push(await rule.check(view));
      for (const view of lookedAt().reverse()) backwards.unshift(await rule.check(view));
      assert.deepEqual(backwards, forwards);
    });

    it('never crashes on a trial whose task, submission or logs are not at hand', async () => {
      for (const view of lookedAt()) await assert.doesNotReject(async () => rule.check({ ...view, ...BARE }));
    });

    it('changes neither the trials nor the archive', () => {
      for (const { trial } of views) assert.deepEqual(trial, audit.trial(trial.id));
      assert.deepEqual(manifestOf(readTree(folder)), pristine);
    });
  });
}
