import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { RULES_VERSION } from '../../assessment/inputs.js';
import { initAudit } from '../../audit/workspace.js';
import { Audit } from '../../store/audit.js';
import type { Digest } from '../../support/digest.js';
import { readInside, readRegular } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import { parseJson } from '../../support/json.js';
import { schemaCheck } from '../../support/schema.js';
import type { CheckedFiles } from './files.js';
import { auditSchema, type BundledAudit, type BundledTrial, blobPath, maskedPath, trialSchema } from './format.js';

const checkAudit = schemaCheck<BundledAudit>(auditSchema);
const checkTrial = schemaCheck<BundledTrial>(trialSchema);

export interface LoadedBundle {
  folder: string;
  summary: BundledAudit;
  /** Whether its claims were made under an earlier version of the rules. */
  olderRules: boolean;
  /** Reads the bundle's tags, findings, receipts and blobs in place, and must not be written to. */
  audit: Audit;
  /** A log or result, or its masked copy. */
  evidence(digest: Digest): Buffer | undefined;
  hasEvidence(digest: Digest): boolean;
}

/**
 * Opens a bundle as an audit, so that the code that made its claims is the code that checks them. Its files must have
 * been found as the manifest gives them.
 */
export async function loadBundle(
  folder: string,
  { names, receipts }: CheckedFiles,
  scratch: string,
  { inMemory }: { inMemory: boolean },
): Promise<LoadedBundle> {
  const read = (name: string): Buffer => {
    const content = readInside(folder, name);
    if (!content) throw new UserError(`${name} is missing`);
    return content;
  };
  const summary = checkAudit(parseJson(read('audit.json'), 'audit.json'), 'audit.json');
  const { rules = 1 } = summary;
  if (rules > RULES_VERSION)
    throw new UserError(
      `its claims were made under version ${rules} of the rules, and this rescore has version ${RULES_VERSION}. Upgrade rescore.`,
    );
  const { paths } = initAudit(scratch);
  // Only what is named here is taken: a bundle may not choose an executor, a host folder or variables to read.
  const { repeats, model_tags, regrade } = summary.policy;
  const environments = Object.entries(summary.environments).map(([task, { image, workdir, platform }]) => [
    task,
    { image, workdir, platform },
  ]);
  const settings = {
    population: summary.population,
    policy: { repeats, model_tags, regrade },
    environments: Object.fromEntries(environments),
  };
  fs.writeFileSync(paths.settings, stringify(settings));

  const inBundle = (name: string): string => path.join(folder, name);
  const audit = new Audit({
    ...paths,
    database: inMemory ? ':memory:' : paths.database,
    tags: inBundle('tags'),
    corrections: inBundle('findings'),
    runs: inBundle('receipts'),
    blobs: inBundle('blobs'),
  });
  audit.blobs.isChecked = (digest) => digest.startsWith('sha256:') && names.has(blobPath(digest));
  audit.receiptStore.contentAtHand = (file) => receipts.get(file);
  try {
    await audit.catalog.transaction(async () => {
      audit.catalog.putSource({ name: 'bundle', position: 0, signature: '', format: '', root: scratch, problems: [] });
      for (const task of new Map(summary.tasks.map((one) => [one.id, one])).values())
        audit.catalog.addTask('bundle', { ...task, path: scratch });
      for (const [index, line] of read('trials.jsonl').toString().split('\n').entries()) {
        if (line === '') continue;
        const place = `trials.jsonl:${index + 1}`;
        const trial = checkTrial(parseJson(line, place), place);
        if (!audit.catalog.addTrial({ ...trial, location: '', files: {} }, trial.id, undefined))
          throw new UserError(`${place} repeats the trial ${trial.id}`);
      }
    });
  } catch (error) {
    audit.close();
    throw error;
  }
  const nameOf = (digest: Digest): string | undefined =>
    [blobPath(digest), maskedPath(digest)].find((name) => names.has(name));
  const evidence = (digest: Digest): Buffer | undefined => {
    const name = nameOf(digest);
    return name === undefined ? undefined : readRegular(inBundle(name));
  };
  const olderRules = rules < RULES_VERSION;
  return { folder, summary, olderRules, audit, evidence, hasEvidence: (digest) => nameOf(digest) !== undefined };
}
