import fs from 'node:fs';
import path from 'node:path';
import { formats } from '../../formats/index.js';
import { guessMappings } from '../../formats/table/guess/index.js';
import { listingOf } from '../../formats/table/mapping/files.js';
import { groupBy } from '../../support/collections.js';
import { isLfsFile, LFS_ADVICE } from '../../support/lfs.js';
import { count, printableLine, sample, withCommas } from '../../support/text.js';
import { nearestFormat } from './nearest.js';
import { offerOf } from './offer.js';

const KINDS_SHOWN = 6;
const OUTLINE =
  "--option 'files=**/NAME.json' --option 'task={FIELD}' --option 'system={@folder}' --option 'outcome={FIELD}'";

/** Why no format reads a source: what is there, which format comes nearest, and a mapping that might read it. */
export async function refusalOf(root: string, shownAs: string): Promise<string> {
  if (isLfsFile(root)) return `${shownAs} ${LFS_ADVICE}`;
  const stats = fs.statSync(root);
  if (stats.isFile() && stats.size === 0) return `${shownAs} is empty. Export or download it again.`;
  const listing = listingOf(root, () => {});
  const lines = [
    `${shownAs} holds no trials in a known format (${formats.map(({ name }) => name).join(', ')}).`,
    `Seen: ${listing.files.length > 0 ? inventory(listing.files) : 'no files. Check the path'}.`,
  ];
  const [guess, ...others] = guessMappings(listing);
  const near = nearestFormat(root, listing);
  if (near) {
    const signs = `${count(near.signs.length, 'file')} such as ${near.signs[0]}`;
    lines.push(`Nearest format: ${near.format}, for ${signs}. It lacks ${near.lacks}.`);
  } else if (listing.files.length > 0) {
    lines.push('Nearest format: table. It lacks a spreadsheet at the top with the columns task, system and outcome.');
  }
  if (guess) lines.push(...(await offerOf(root, shownAs, guess)));
  else if (listing.files.length > 0) lines.push(`No file seems to hold outcomes. If some do, map them: ${OUTLINE}`);
  if (others.length > 0) {
    lines.push(
      `It leaves out other files with outcomes: ${sample(
        others.map(({ options }) => options.files ?? ''),
        4,
      )}.`,
    );
  }
  lines.push('A folder of tasks goes after --tasks. Mappings are described in docs/formats/table.md.');
  return lines.map(printableLine).join('\n');
}

/** Names that recur say the most about a layout. Other files are counted by their extension. */
function inventory(files: readonly string[]): string {
  const byName = groupBy(files, (file) => path.posix.basename(file));
  const kindOf = (file: string): string => {
    const { base, ext } = path.posix.parse(file);
    return files.length <= KINDS_SHOWN || (byName.get(base)?.length ?? 0) > 2 ? base : `*${ext}`;
  };
  const kinds = [...groupBy(files, kindOf)].sort(([, a], [, b]) => b.length - a.length);
  const counted = kinds.map(([kind, { length }]) => `${withCommas(length)} × ${kind}`);
  return `${count(files.length, 'file')}: ${sample(counted, KINDS_SHOWN)}`;
}
