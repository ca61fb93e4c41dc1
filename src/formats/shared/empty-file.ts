import fs from 'node:fs';
import type { ReadContext } from '../format.js';

/** Results that are known by their content would vanish unseen where a failed export or download left none. */
export function reportIfEmpty(report: ReadContext['report'], file: string, place: string): void {
  if (/\.jsonl?$/i.test(file) && fs.statSync(file).size === 0)
    report({ level: 'skipped', reason: 'empty file, which may have been meant to hold results', place });
}
