import { readSettings } from '../audit/settings.js';
import { locateAudit } from '../audit/workspace.js';
import { isBuiltIn } from '../formats/built-in.js';
import { loadFormat } from '../formats/on-demand.js';
import { type OpenOptions, openAudit as openIndexed } from '../ingest/open-audit.js';
import type { Audit } from '../store/audit.js';
import { unique } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { requirePlugins } from './loaded.js';

/** Opens an audit, unless it needs a plug-in that is not loaded: without its format, a correction would stop counting. */
export async function openAudit(options: OpenOptions = {}): Promise<Audit> {
  const { settings: file } = locateAudit(options);
  const { plugins, sources } = readSettings(file);
  requirePlugins(file, plugins);
  await requireFormats(file, sources);
  const audit = await openIndexed(options);
  try {
    await requireFormats(file, audit.catalog.sources());
    // A table's tasks may be in any other format.
    if (audit.catalog.sources().some(({ format }) => format === 'table'))
      await requireFormats(file, audit.catalog.tasks());
    return audit;
  } catch (error) {
    audit.close();
    throw error;
  }
}

async function requireFormats(file: string, users: readonly { format?: string }[]): Promise<void> {
  for (const name of unique(users.flatMap(({ format }) => format || []))) {
    if (isBuiltIn(name)) continue;
    await loadFormat(name).catch((error) => {
      throw error instanceof UserError ? new UserError(`${file}: ${error.message}`) : error;
    });
  }
}
