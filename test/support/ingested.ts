import { ingest, initAudit, openAudit } from '../../src/index.js';
import { temporaryFolder } from './files.js';

/** A new audit that has read one source. `told` lists its problems, one line each. */
export async function ingested(source: string, options = {}) {
  const audit = await openAudit({ workspace: initAudit(temporaryFolder()).paths.workspace });
  const report = await ingest(audit, [source], options);
  const told = report.problems.map(({ reason, place, detail }) => [reason, place, detail].filter(Boolean).join(': '));
  return { audit, report, told };
}
